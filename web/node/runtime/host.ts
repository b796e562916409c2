// The runtime: the one way to open a workstream host on this machine. `run` and `resume`, hooks,
// the board's cards and the server differ only in the `HostOptions` that they pass.
//
// It needs a store (store.ts), a place, and a `WorkstreamConfig` (config.ts): a policy (policy.ts),
// a project (project.ts) and an agent (agent.ts). A process that only reports an event,
// and leaves its effects to others, uses commit.ts instead. What a person asks for goes through
// steering.ts.
//
// What always holds:
// - A decision is committed before any of its effects starts.
// - A host performs only the effects of records at its own place.
// - Processes that a killed host left behind are ended before their work is tried again.
// - Nothing here prints, handles a signal or exits. That is for the commands.

import type {
  ProcessGroup,
  SteeringEvent,
  WorkstreamEvent,
  WorkstreamOutput,
} from "../../../pkg/types.js";
import { runChecks } from "../../host/checks.ts";
import { Driver, type Execution, type Performers } from "../../host/driver.ts";
import type { PostTasks } from "../../host/post-task.ts";
import type { Awaitable } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import {
  settled,
  type WorkstreamDecision,
  type WorkstreamSummary,
} from "../../host/workstreams.ts";
import { type Submitter, type WorkstreamConfig, workstreamDecider } from "./config.ts";
import { retryInOutage } from "./outage.ts";
import { keyOf } from "./store.ts";

export interface HostOptions extends Submitter {
  /** The post-task part that takes a workstream's finished task, if its config has `postTask`. */
  postTasks?(config: WorkstreamConfig): Awaitable<Pick<PostTasks, "send">>;
  /** It performs only the checks that a hook has left for the background. */
  inBackground?: boolean;
  onDecision?(decision: HostDecision): void;
  onError?(error: unknown, id?: string): void;
}

export type HostDecision = WorkstreamDecision & Pick<WorkstreamOutput, "last_run" | "background">;

export type Host = Driver<HostDecision>;

/** The host looks for due work while one of its effects runs, and after `watch()` until `close()`. */
export async function openHost(options: HostOptions): Promise<Host> {
  const { store, config, postTasks, onDecision, onError } = options;

  async function configOf({ id, signal }: Execution): Promise<WorkstreamConfig> {
    if (typeof config !== "function") return config;
    const read = () => viewOf(store, "workstream", keyOf(id));
    return config(await retryInOutage(read, signal));
  }

  const performers: Performers = {
    async run_checks(work, execution) {
      const { runCheck, ...project } = (await configOf(execution)).project ?? {};
      return runChecks(work, { ...project, runCheck: required(runCheck, "checks") }, execution);
    },
    turn: async ({ type, ...turn }, execution) =>
      required((await configOf(execution)).turn, "turns")({ ...turn, ...execution }),
    async post_task({ task_id, task }, execution) {
      const part = await required(postTasks, "post-task work")(await configOf(execution));
      await part.send(task_id, { type: "task_finished", ...task }, { eventId: "finished" });
    },
  };
  const decider = await workstreamDecider(options);
  return new Driver(
    decider,
    { store, endProcess, onDecision, onError, trustsCallbacks: true },
    performers,
    options.inBackground,
  );
}

/** Takes a workstream over, sends it `events`, and drives it until it settles. */
export async function driveUntilSettled(
  host: Host,
  id: string,
  events: (WorkstreamEvent | SteeringEvent)[],
  eventId?: string,
): Promise<WorkstreamSummary> {
  host.watch();
  // Queued together, so that no turn starts between them.
  await Promise.all(
    events.map((event, index) =>
      host.send(id, event, { adopt: true, eventId: eventId && `${eventId}-${index}` }),
    ),
  );
  return settled(host, id);
}

function required<T>(callback: T | undefined, work: string): T {
  if (!callback) throw new Error(`this host does not perform ${work}`);
  return callback;
}

/** Loaded on first use, since most of a hook's stops start no process. */
const endProcess = async (group: ProcessGroup): Promise<void> =>
  (await import("../processes/group.ts")).endProcessGroup(group);
