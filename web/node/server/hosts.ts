// The three kinds of workstream that a server drives. Each is decided with what its own record says,
// so any thread can take any of them.

import type { ChildQuery, HostTraits, Policy } from "../../../pkg/types.js";
import type { ChildRow, TaskRow } from "../../host/outstanding.ts";
import { type Launch, launchConfig } from "../runtime/agent.ts";
import type { Submitter } from "../runtime/config.ts";
import { harnessPolicy } from "../runtime/pinning.ts";
import { projectAt } from "../runtime/project.ts";
import { placesOf, type ServerContext } from "./context.ts";

export interface Lists {
  tasks?: TaskRow[];
  children?: ChildRow[];
}

/**
 * For a harness's workstreams, with or without the gate. Their lists are part of the record's setup,
 * which is committed with a decision or not at all, so an event that is refused or repeated leaves
 * them as they were.
 */
export function harnessHost(
  context: ServerContext,
  { gated, posted, repin }: { gated: boolean; posted?: Lists; repin?: boolean },
): Submitter<HostTraits & Lists> {
  const { store, clock, dir, policy } = context;
  return {
    store,
    clock,
    place: placesOf(context)[gated ? "gated" : "harness"],
    config(stored) {
      const host = stored?.setup.host;
      const { tasks = host?.tasks, children = host?.children } = posted ?? {};
      const traits = { acknowledges: true, cwd: gated ? dir : undefined, tasks, children };
      return {
        policy: harnessPolicy(policy, stored, repin),
        traits,
        project: gated ? projectAt(dir) : undefined,
        tasks: tasks && (() => tasks),
        children: children && ((query) => matching(children, query)),
        postTask: true,
        // The harness runs the turn. It stays in the record, where the stream of wakes finds it.
        turn: () => undefined,
      };
    },
  };
}

type Query = Omit<ChildQuery, "states"> & { states: Readonly<ChildQuery["states"]> };

const matching = (children: ChildRow[], { states, kind, limit }: Query): ChildRow[] =>
  children
    .filter((child) => states.some((state) => state === child.state))
    .filter((child) => !kind || !child.kind || child.kind === kind)
    .slice(0, limit);

/** For workstreams whose `run` has exited. They keep their launch, and by default their policy. */
export function adoptedHost(context: ServerContext, policy?: Policy): Submitter<Launch> {
  const { store, clock } = context;
  return {
    store,
    clock,
    place: placesOf(context).adopted,
    config(stored) {
      const launch = stored?.setup.host;
      // A parent or child that belongs to another host, and is only being sent an event.
      if (!launch?.command) return {};
      return { ...launchConfig(launch, policy ?? stored?.setup.policy), postTask: true };
    },
  };
}
