import type {
  HostTraits,
  Summary,
  Turn,
  TurnEnd,
  WorkstreamEvent,
  WorkstreamOutput,
  WorkstreamStatus,
} from "../../pkg/types.js";
import { checkPerformers } from "./checks.ts";
import { type Callbacks, Decider } from "./decider.ts";
import type { Decision } from "./decision.ts";
import { Driver, type DriverOptions, type Execution, type Performers } from "./driver.ts";
import { AfterturnError, hasCode } from "./errors.ts";
import { defaultNotify, hasNotification, type Notify, openNotifier } from "./notifier.ts";
import { type OutstandingCallbacks, taskFact } from "./outstanding.ts";
import { type Part, partOf } from "./part.ts";
import type { PostTasks } from "./post-task.ts";
import { type ProjectCallbacks, projectFacts } from "./project.ts";
import type { Awaitable } from "./store.ts";
import { summaryOf } from "./views.ts";

export type WorkstreamDecision = Decision<
  WorkstreamStatus,
  Omit<WorkstreamOutput, "last_run" | "background">
>;
export type WorkstreamSummary = Summary & { status: WorkstreamStatus };

export interface WorkstreamOptions
  extends DriverOptions<WorkstreamDecision>,
    ProjectCallbacks,
    OutstandingCallbacks {
  /**
   * Gives the agent a message. Return how the turn ended, or return nothing at once and send
   * `turn_ended` later. Throwing counts as a crash.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a callback with no return statement fits
  turn(turn: Turn & Execution): Awaitable<TurnEnd | undefined | void>;
  agent?: Pick<HostTraits, "forgetful" | "cwd">;
  /** Gets each task that is done or has failed, if the policy has `post_task.model`. */
  postTasks?: Pick<PostTasks, "send">;
  /** For the policy's `notify`. In Node, commands and URLs work without it. */
  notify?: Notify;
}

export interface Workstreams extends Part<WorkstreamEvent, WorkstreamDecision> {
  summary(id: string): Promise<WorkstreamSummary | undefined>;
  /** Resolves once the workstream is done, has failed, is cancelled or needs a person. */
  settled(id: string): Promise<WorkstreamSummary>;
}

/** A turn or checks that were running when a pause came are left to finish. */
export const isSettled = ({ status, due_at }: WorkstreamSummary): boolean =>
  status === "paused"
    ? due_at === null
    : ["done", "failed", "needs_human", "cancelled"].includes(status);

/** Drives agents until their work is done. It looks for due work until `close` is called. */
export async function createWorkstreams(options: WorkstreamOptions): Promise<Workstreams> {
  const { children, postTasks } = options;
  const postTask: Performers["post_task"] =
    postTasks &&
    (async ({ task_id, task }) => {
      await postTasks.send(task_id, { type: "task_finished", ...task }, { eventId: "finished" });
    });
  const callbacks = {
    ...projectFacts(options),
    tasks: taskFact(options),
    children,
    postTask: postTask as Callbacks[string],
  };
  const notifierPlace = options.policy?.notify?.length && `${options.place ?? "caller"}:notify`;
  const traits = notifierPlace ? { ...options.agent, notifier: notifierPlace } : options.agent;
  const config = { kind: "workstream", callbacks, traits };
  const decider = await Decider.create(config, options);
  const driver = new Driver<WorkstreamDecision>(decider, options, {
    ...checkPerformers(options),
    turn: ({ type, ...turn }, execution) => options.turn({ ...turn, ...execution }),
    post_task: postTask,
  });
  const notifier = notifierPlace ? await notifierOf(driver, notifierPlace, options) : undefined;
  driver.watch();

  const summary = async (id: string) =>
    (await summaryOf(driver.store, decider.keyOf(id), decider.clock.now())) as
      | WorkstreamSummary
      | undefined;

  return {
    ...partOf<WorkstreamEvent, WorkstreamDecision>(driver),
    summary,
    settled: (id) => settled(driver, id),
    async tick() {
      await driver.tick();
      await notifier?.tick();
    },
    async idle() {
      await driver.idle();
      await notifier?.idle();
    },
    async close() {
      await driver.close();
      // A program often closes as soon as its work has settled, which is when there is news.
      await notifier?.tick().catch(() => {});
      await notifier?.idle();
      await notifier?.close();
    },
  };
}

async function notifierOf(
  driver: Driver<WorkstreamDecision>,
  place: string,
  { notify = defaultNotify(), clock, onError }: WorkstreamOptions,
) {
  if (!notify) {
    const hint = "outside Node, this needs a notify callback";
    throw new AfterturnError({ code: "invalid_policy", path: "notify", hint });
  }
  const notifier = await openNotifier(place, notify, { store: driver.store, clock, onError });
  // A tick that fails is made again by the next poll, which reports it.
  driver.listen((decision) => hasNotification(decision) && notifier.tick().catch(() => {}));
  notifier.watch();
  return notifier;
}

/** Waits for a workstream to settle, through any outage of the store. The driver must be watching. */
export async function settled<D extends Decision>(
  driver: Driver<D>,
  id: string,
): Promise<WorkstreamSummary> {
  const { store, decider } = driver;
  const refusal = (hint: string) => new AfterturnError({ code: "refused", path: "id", hint });
  const summaryAt = async (now: number) =>
    (await summaryOf(store, decider.keyOf(id), now)) as WorkstreamSummary | undefined;
  for (;;) {
    const change = driver.nextChange(id);
    try {
      // Overdue work reads as "its driver has gone", which is false if that driver is this one.
      // Nothing is overdue at time 0.
      let summary = await summaryAt(0);
      if (summary?.place !== decider.place) summary = await summaryAt(decider.clock.now());
      if (!summary) throw refusal("there is no such workstream");
      if (isSettled(summary)) return summary;
    } catch (error) {
      if (!hasCode(error, "store_failed")) throw error;
    }
    if (!(await change)) throw refusal("closed before it settled");
  }
}
