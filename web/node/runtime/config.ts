// What a host brings to a workstream, and the decider that follows from it.

import type { HostTraits, LastRun, Policy, TurnEnd } from "../../../pkg/types.js";
import type { Clock } from "../../host/clock.ts";
import { Decider, type Outfit } from "../../host/decider.ts";
import { type OutstandingCallbacks, taskFact } from "../../host/outstanding.ts";
import { type ProjectCallbacks, projectFacts } from "../../host/project.ts";
import type { Awaitable, Store } from "../../host/store.ts";
import { type Contents, contentsIn } from "../../host/views.ts";
import type { LiveTurn } from "../agents/process.ts";
import { registerModelKey } from "../processes/secrets.ts";

/** The policy, the traits and the names of the callbacks are stored with the record, as its setup. */
export interface WorkstreamConfig extends OutstandingCallbacks {
  policy?: Policy;
  traits?: HostTraits;
  project?: ProjectCallbacks;
  /** The project's last recorded checks, for a host that cannot run a baseline first. */
  lastRun?(): Awaitable<LastRun | undefined>;
  /** Whether finished tasks are handed to post-task work. */
  postTask?: boolean;
  /** Returns how the turn ended, or nothing if its end will arrive as an event. */
  turn?(turn: LiveTurn): Awaitable<TurnEnd | undefined>;
}

export type StoredWorkstream<Traits = HostTraits> = Contents<{ phase: unknown }, Traits>;

/** Whoever submits inputs to workstreams. Its config counts only for records at its `place`. */
export interface Submitter<Traits extends HostTraits = HostTraits> {
  store: Store;
  place: string;
  clock?: Clock;
  /** A host of many different workstreams gives a function, which is asked at each use. */
  config: WorkstreamConfig | ((stored: StoredWorkstream<Traits> | undefined) => WorkstreamConfig);
}

export function workstreamDecider<Traits extends HostTraits>({
  place,
  clock,
  config,
}: Submitter<Traits>): Promise<Decider> {
  const kind = "workstream";
  if (typeof config !== "function") {
    const { policy, ...rest } = deciderConfig(config);
    return Decider.create({ kind, ...rest }, { place, clock, policy });
  }
  const outfit = (state: string | undefined) =>
    deciderConfig(config(state === undefined ? undefined : contentsIn(state)));
  return Decider.create({ kind, callbacks: {}, outfit }, { place, clock });
}

function deciderConfig(config: WorkstreamConfig): Outfit {
  const { policy, traits, project = {}, children, lastRun } = config;
  // Any host may run this workstream's checks, whose output must not give the key away.
  registerModelKey(policy?.post_task);
  // The core never calls `postTask`. Its name in the setup tells the core to emit that effect.
  const postTask = config.postTask ? () => {} : undefined;
  const callbacks = {
    ...projectFacts(project),
    tasks: taskFact(config),
    children,
    lastRun,
    postTask,
  };
  return { policy, traits, callbacks };
}
