// The three kinds of workstream that a server drives. Each is decided with what its own record says,
// so any thread can take any of them.

import type { ChildQuery, Policy, PostedChild, PostedLists } from "../../../pkg/types.js";
import { launchConfig } from "../runtime/agent.ts";
import type { Submitter } from "../runtime/config.ts";
import { notifierPlace } from "../runtime/machine.ts";
import { projectAt } from "../runtime/project.ts";
import { placesOf, type ServerContext } from "./context.ts";

/**
 * For a harness's workstreams, with or without the gate. Their lists are part of the record's setup,
 * which is committed with a decision or not at all, so an event that is refused or repeated leaves
 * them as they were.
 */
export function harnessHost(
  context: ServerContext,
  { gated, posted }: { gated: boolean; posted?: PostedLists },
): Submitter {
  const { store, clock, dir } = context;
  return {
    store,
    clock,
    place: placesOf(context)[gated ? "gated" : "harness"],
    config(stored) {
      const lists = stored?.lists;
      const { tasks = lists?.tasks, children = lists?.children } = posted ?? {};
      const { policy } = context;
      const notifier = (stored?.policy.notify ?? policy.notify) && notifierPlace(dir);
      const traits = {
        acknowledges: true,
        cwd: gated ? dir : undefined,
        tasks,
        children,
        notifier,
      };
      return {
        policy,
        pinned: true,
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

const matching = (children: PostedChild[], { states, limit }: ChildQuery): PostedChild[] =>
  children.filter((child) => states.some((state) => state === child.state)).slice(0, limit);

/** For workstreams whose `run` has exited. They keep their launch, and by default their policy. */
export function adoptedHost(context: ServerContext, policy?: Policy): Submitter {
  const { store, clock } = context;
  return {
    store,
    clock,
    place: placesOf(context).adopted,
    config(stored) {
      const launch = stored?.launch;
      // A parent or child that belongs to another host, and is only being sent an event.
      if (!launch) return {};
      return { ...launchConfig(launch, policy ?? stored?.policy, context.dir), postTask: true };
    },
  };
}
