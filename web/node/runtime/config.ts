// What a host brings to a workstream, and the decider that follows from it.

import type { LastRun, Policy, StoredWorkstream, TurnEnd } from "../../../pkg/types.js";
import type { Clock } from "../../host/clock.ts";
import { Decider, type RecordConfig } from "../../host/decider.ts";
import { type OutstandingCallbacks, taskFact } from "../../host/outstanding.ts";
import { type ProjectCallbacks, projectFacts } from "../../host/project.ts";
import type { Awaitable, Store } from "../../host/store.ts";
import { viewIn } from "../../host/views.ts";
import type { LiveTurn } from "../agents/process.ts";
import { registerModelKey } from "../processes/secrets.ts";

/** The policy, the traits and the names of the callbacks are stored with the record, as its setup. */
export interface WorkstreamConfig extends OutstandingCallbacks, Omit<RecordConfig, "callbacks"> {
  /** Reads the policy file, for a pinned host that gives no `policy`. */
  currentPolicy?(): Promise<Policy>;
  project?: ProjectCallbacks;
  /** The project's last recorded checks, for a host that cannot run a baseline first. */
  lastRun?(): Awaitable<LastRun | undefined>;
  /** Whether another unfinished conversation in the same folder has edited files since then. */
  othersEditing?(args: { since: number }): Awaitable<boolean>;
  /** Whether finished tasks are handed to post-task work. */
  postTask?: boolean;
  /** Returns how the turn ended, or nothing if its end will arrive as an event. */
  turn?(turn: LiveTurn): Awaitable<TurnEnd | undefined>;
}

/** Whoever submits inputs to workstreams. Its config counts only for records at its `place`. */
export interface Submitter {
  store: Store;
  place: string;
  clock?: Clock;
  /** A host of many different workstreams gives a function, which is asked at each use. */
  config: WorkstreamConfig | ((stored: StoredWorkstream | undefined) => WorkstreamConfig);
}

export function workstreamDecider({ place, clock, config }: Submitter): Promise<Decider> {
  const kind = "workstream";
  if (typeof config !== "function") {
    const { policy, ...rest } = deciderConfig(config);
    return Decider.create({ kind, ...rest }, { place, clock, policy });
  }
  const configure = (key: string, state: string | undefined) =>
    deciderConfig(config(state === undefined ? undefined : viewIn(kind, key, state)));
  return Decider.create({ kind, callbacks: {}, configure }, { place, clock });
}

function deciderConfig(config: WorkstreamConfig): RecordConfig {
  const { policy, pinned, traits, project = {}, children, lastRun, currentPolicy } = config;
  // Any host may run this workstream's checks, whose output must not give the key away.
  registerModelKey(policy?.post_task);
  // The core never calls `postTask`. Its name in the setup tells the core to emit that effect.
  const postTask = config.postTask ? () => {} : undefined;
  const callbacks = {
    ...projectFacts(project),
    tasks: taskFact(config),
    children,
    lastRun,
    othersEditing: config.othersEditing,
    currentPolicy,
    postTask,
  };
  return { policy, pinned, traits, callbacks };
}
