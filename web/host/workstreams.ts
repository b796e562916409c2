import type {
  HostTraits,
  ReasonCode,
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
import { type HistoryEntry, historyOf } from "./journal.ts";
import { defaultNotify, hasNotification, type Notify, openNotifier } from "./notifier.ts";
import { openTurns } from "./open-turns.ts";
import { type OutstandingCallbacks, taskFact } from "./outstanding.ts";
import { type Part, partOf } from "./part.ts";
import type { PostTasks } from "./post-task.ts";
import { type ProjectCallbacks, projectFacts } from "./project.ts";
import type { Awaitable } from "./store.ts";
import { subscribe } from "./subscription.ts";
import { type TurnResult, turnEndOf } from "./turn-result.ts";
import { summariesOf, summaryOf } from "./views.ts";

export type WorkstreamDecision = Decision<
  WorkstreamStatus,
  Omit<WorkstreamOutput, "last_run" | "background">
>;
export type WorkstreamSummary = Summary & { id: string; status: WorkstreamStatus };

/** What `turn` gets. */
export type TurnRequest = Turn & Execution & { retry: boolean };

/** Reasons that only a change to the host's code can mend. */
const HOST_MISTAKES: ReasonCode[] = ["task_status_unknown", "usage_not_counted"];
/** They tell of work that was done, which a closed host must not lose. */
const REPORTS: WorkstreamEvent["type"][] = ["turn_ended", "tool_used"];

export interface WorkstreamOptions
  extends DriverOptions<WorkstreamDecision>,
    ProjectCallbacks,
    OutstandingCallbacks {
  /**
   * Gives the agent a message. Return how the turn ended, or return nothing at once and send
   * `turn_ended` later. Throwing counts as a crash.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a callback with no return statement fits
  turn(turn: TurnRequest): Awaitable<TurnResult | string | undefined | void>;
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
  /** Every workstream in the store, in order of id, or those whose id starts with `prefix`. */
  list(query?: { prefix?: string; status?: WorkstreamStatus }): Promise<WorkstreamSummary[]>;
  /**
   * Calls back with each workstream as it stands, and again whenever one changes. A change by another
   * host of the store is heard at the next tick. It gives the function that unsubscribes.
   */
  subscribe(listener: (summary: WorkstreamSummary) => unknown): () => void;
  /** The decisions that its journal still holds, oldest first. */
  history(id: string): Promise<HistoryEntry<WorkstreamDecision, WorkstreamEvent>[]>;
  /** When to call `tick()` next, for a host that sets an alarm. Undefined while nothing is pending. */
  nextDue(): Promise<number | undefined>;
}

/** A turn or checks that were running when a pause came are left to finish. */
export const isSettled = ({ status, due_at }: WorkstreamSummary): boolean =>
  status === "paused"
    ? due_at === null
    : ["done", "failed", "needs_human", "cancelled"].includes(status);

/**
 * Drives agents until their work is done. It looks for due work until `close` is called.
 *
 * @example
 * const workstreams = await createWorkstreams({
 *   ...localProject("."),
 *   turn: async ({ message, signal }) => ({ text: await myAgent(message, signal) }),
 * });
 * await workstreams.send("job-1", { type: "human_message", text: "Fix the failing tests." });
 * const { status } = await workstreams.settled("job-1");
 * await workstreams.close();
 */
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
    turn: ({ type, ...turn }, execution) => runTurn(turn, execution),
    post_task: postTask,
  });
  const turns = openTurns(driver);
  if (options.policy?.checks?.length && !options.runCheck) {
    const hint = "there is no runCheck callback, so these will not run";
    driver.report(new AfterturnError({ code: "invalid_policy", path: "checks", hint }));
  }

  async function runTurn(turn: Turn, execution: Execution): Promise<TurnEnd | undefined> {
    const { id, signal } = execution;
    const own = new AbortController();
    const follow = () => own.abort(signal.reason);
    signal.addEventListener("abort", follow);
    const result = await options.turn({ retry: false, ...turn, ...execution, signal: own.signal });
    signal.throwIfAborted();
    if (result !== undefined && result !== null)
      return turnEndOf(result, (error) => driver.report(error, id));
    signal.removeEventListener("abort", follow);
    turns.keep(id, turn.turn, own);
    return undefined;
  }

  driver.listen(({ id, reasons }) => {
    for (const { code, message: hint } of reasons) {
      if (HOST_MISTAKES.includes(code))
        driver.report(new AfterturnError({ code: "invalid_event", path: "", hint }), id);
    }
  });
  const notifier = notifierPlace ? await notifierOf(driver, notifierPlace, options) : undefined;
  driver.watch();

  const summary = async (id: string) =>
    (await summaryOf(driver.store, decider.keyOf(id), decider.clock.now())) as
      | WorkstreamSummary
      | undefined;

  return {
    ...partOf<WorkstreamEvent, WorkstreamDecision>(driver),
    async send(id, event, sendOptions) {
      if (!driver.isClosed || REPORTS.includes(event?.type))
        return driver.send(id, event, sendOptions);
      const hint = "these workstreams have been closed, so nothing would act on the event";
      throw new AfterturnError({ code: "refused", path: "", hint });
    },
    summary,
    settled: (id) => settled(driver, id),
    async list({ prefix = "", status } = {}) {
      const found: WorkstreamSummary[] = [];
      for await (const one of summariesOf(
        driver.store,
        decider.keyOf(prefix),
        decider.clock.now(),
      )) {
        if (!status || one.status === status) found.push(one as WorkstreamSummary);
      }
      return found;
    },
    subscribe: (listener) => subscribe(driver, listener),
    async history(id) {
      const entries: HistoryEntry<WorkstreamDecision, WorkstreamEvent>[] = [];
      for await (const entry of historyOf<WorkstreamDecision, WorkstreamEvent>(
        driver.store,
        decider.keyOf(id),
      ))
        entries.push(entry);
      return entries;
    },
    async nextDue() {
      const times = [await driver.nextDue(), await notifier?.nextDue()].filter(
        (at) => at !== undefined,
      );
      return times.length > 0 ? Math.min(...times) : undefined;
    },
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
