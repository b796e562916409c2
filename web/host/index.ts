export {
  type CheckResult,
  type CheckRun,
  type RememberPasses,
  type RunCheck,
  readCheck,
  type Scratch,
  type ScratchTree,
  type Write,
} from "./checks.ts";
export type { Clock } from "./clock.ts";
export { type ModuleSource, supplyModule } from "./core.ts";
export type * from "./core-types.ts";
export type { DeciderOptions } from "./decider.ts";
export type { Decision } from "./decision.ts";
export type { DriverOptions, Execution, SendOptions } from "./driver.ts";
export { AfterturnError } from "./errors.ts";
export { createGate, type Gate, type GateDecision, type GateOptions } from "./gate.ts";
export { exportJournal, type HistoryEntry, replay } from "./journal.ts";
export { type ManualClock, manualClock } from "./manual-clock.ts";
export type { Notify } from "./notifier.ts";
export {
  createNudges,
  type NudgeDecision,
  type NudgeOptions,
  type Nudges,
  type WakeResult,
} from "./nudges.ts";
export type { ChildRow, OutstandingCallbacks, TaskRow } from "./outstanding.ts";
export type { Part, PartInput, Proposal } from "./part.ts";
export {
  createPostTasks,
  type InProject,
  type Memory,
  type PostTaskArgs,
  type PostTaskCallback,
  type PostTaskCallbacks,
  type PostTaskDecision,
  type PostTaskInput,
  type PostTaskOptions,
  type PostTasks,
} from "./post-task.ts";
export type { ProjectCallbacks } from "./project.ts";
export type * from "./store.ts";
export { indexedDbStore } from "./stores/indexeddb.ts";
export { memoryStore } from "./stores/memory.ts";
export type { BoardName, Boards } from "./supervisor/boards.ts";
export type { Log } from "./supervisor/log.ts";
export { type Plan as BoardPlan, type PlanBoardOptions, planBoard } from "./supervisor/plan.ts";
export {
  createSupervisor,
  type RunOptions,
  type Supervisor,
  type SupervisorOptions,
} from "./supervisor/supervisor.ts";
export type { TurnResult } from "./turn-result.ts";
export {
  createWorkstreams,
  type TurnRequest,
  type WorkstreamDecision,
  type WorkstreamOptions,
  type WorkstreamSummary,
  type Workstreams,
} from "./workstreams.ts";
