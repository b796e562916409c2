export type {
  Action,
  Card,
  Check,
  CheckSpec,
  Delivery,
  ErrorCode,
  Evidence,
  FileChange,
  GateEvent,
  GateState,
  KanbanPolicy,
  ModelResult,
  NewCard,
  Note,
  NoteCode,
  NudgeEvent,
  Policy,
  PostTaskState,
  PromotionRequest,
  QueueEntry,
  Reading,
  Reason,
  ReasonCode,
  Replayed,
  StageResult,
  Turn,
  TurnEnd,
  TurnSummary,
  Verdict,
  WaitDecision,
  WorkstreamEvent,
} from "../../pkg/types.js";
export { type CheckResult, type CheckRun, readCheck } from "./checks.ts";
export type { Clock } from "./clock.ts";
export { supplyModule } from "./core.ts";
export { AfterturnError } from "./errors.ts";
export { createGate, type Gate, type GateDecision, type GateOptions } from "./gate.ts";
export { exportJournal, replay } from "./journal.ts";
export {
  createNudges,
  type NudgeDecision,
  type NudgeOptions,
  type Nudges,
  type WakeResult,
} from "./nudges.ts";
export type { ChildRow, TaskRow } from "./outstanding.ts";
export {
  createPostTasks,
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
export type { Boards } from "./supervisor/boards.ts";
export { type Plan as BoardPlan, type PlanBoardOptions, planBoard } from "./supervisor/plan.ts";
export {
  createSupervisor,
  type Supervisor,
  type SupervisorOptions,
} from "./supervisor/supervisor.ts";
export {
  createWorkstreams,
  type WorkstreamDecision,
  type WorkstreamOptions,
  type WorkstreamSummary,
  type Workstreams,
} from "./workstreams.ts";
