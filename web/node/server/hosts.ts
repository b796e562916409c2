// Each workstream is decided with what its own record says, so any thread can take any of them.
import type { ChildQuery, HostTraits, Policy } from "../../../pkg/types.js";
import { type Callbacks, Decider, type Outfit } from "../../host/decider.ts";
import type { ChildRow, TaskRow } from "../../host/outstanding.ts";
import { projectFacts } from "../../host/project.ts";
import { type Contents, contentsIn } from "../../host/views.ts";
import { type LocalProject, localProject } from "../checks/local-project.ts";
import { type Launch, readTasks, thisProcess } from "../runtime/agent.ts";
import { pinned } from "../runtime/pinning.ts";
import { placesOf, type ServerContext } from "./context.ts";

export interface Lists {
  tasks?: TaskRow[];
  children?: ChildRow[];
}

type Stored<Traits> = Contents<{ phase: unknown }, Traits> | undefined;

const projects = new Map<string, LocalProject>();

/** One for each folder, since it remembers the hashes of files that have not changed. */
export function projectAt(dir: string): LocalProject {
  const project = projects.get(dir) ?? localProject(dir);
  projects.set(dir, project);
  return project;
}

/** The core need only hear that it is on offer. A worker's performer does the work. */
const postTask = (): void => {};

const deciderAt = <Traits>(
  context: ServerContext,
  place: string,
  outfit: (stored: Stored<Traits>) => Outfit,
) =>
  Decider.create(
    {
      kind: "workstream",
      callbacks: {},
      outfit: (state) => outfit(state === undefined ? undefined : contentsIn(state)),
    },
    { place, clock: context.clock },
  );

/**
 * For a harness's workstreams. Their lists are part of the record's setup, which is committed with
 * a decision or not at all, so an event that is refused or repeated leaves them as they were.
 */
export function harnessDecider(
  context: ServerContext,
  { gated, posted, repin }: { gated: boolean; posted?: Lists; repin?: boolean },
): Promise<Decider> {
  const place = placesOf(context)[gated ? "gated" : "harness"];
  return deciderAt<HostTraits & Lists>(context, place, (stored) => {
    const { host, policy } = stored?.setup ?? {};
    const { tasks = host?.tasks, children = host?.children } = posted ?? {};
    const callbacks: Callbacks = {
      ...(gated && projectFacts(projectAt(context.dir))),
      tasks: tasks && (() => tasks),
      children: children && ((query: ChildQuery) => matching(children, query)),
      postTask,
    };
    const isFresh = !stored || repin || stored.state.phase === "done";
    const traits = { acknowledges: true, cwd: gated ? context.dir : undefined, tasks, children };
    return { callbacks, traits, policy: isFresh ? context.policy : pinned(context.policy, policy) };
  });
}

const matching = (children: ChildRow[], { states, kind, limit }: ChildQuery): ChildRow[] =>
  children
    .filter((child) => states.some((state) => state === child.state))
    .filter((child) => !kind || !child.kind || child.kind === kind)
    .slice(0, limit);

/** For workstreams whose `run` has exited. They keep their launch, and by default their policy. */
export function adoptedDecider(context: ServerContext, policy?: Policy): Promise<Decider> {
  const driver = thisProcess();
  return deciderAt<Launch>(context, placesOf(context).adopted, (stored) => {
    const launch = stored?.setup.host;
    // Some other record, which an event is only being sent to.
    if (!launch?.command) return { callbacks: {} };
    const tasks = launch.task_file === undefined ? undefined : () => readTasks(launch);
    return {
      callbacks: { ...projectFacts(projectAt(launch.cwd)), tasks, postTask },
      traits: { ...launch, driver } as Launch,
      policy: policy ?? stored?.setup.policy,
    };
  });
}
