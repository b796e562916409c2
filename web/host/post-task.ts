import type {
  Checkpoint,
  DecisionAnswer,
  FinishedTask,
  MemoryParts,
  ModelResult,
  PostTaskEvent,
  PostTaskOutput,
  PostTaskState,
  PostTaskWork,
  StageResult,
  WaitDecision,
} from "../../pkg/types.js";
import { reading } from "./bounds.ts";
import { type Callbacks, Decider } from "./decider.ts";
import type { Decision } from "./decision.ts";
import { Driver, type DriverOptions, type Execution, type Performers } from "./driver.ts";
import { AfterturnError } from "./errors.ts";
import type { Part } from "./part.ts";
import { providerErrorOf } from "./provider-error.ts";
import type { Awaitable, Store } from "./store.ts";
import { summaryOf, viewOf } from "./views.ts";

const PREFIX = "post_task/";

export type PostTaskDecision = Decision<Checkpoint | "not_required", PostTaskOutput>;

export type PostTaskArgs<Type> = Omit<Extract<PostTaskWork, { type: Type }>, "type"> & Execution;
export type PostTaskCallback<Type, Returned = unknown> = (
  args: PostTaskArgs<Type>,
) => Awaitable<Returned>;
export type InProject = { id: string; project?: string | null };
export type Memory = MemoryParts & Record<string, unknown>;

export interface PostTaskCallbacks {
  /** Send it exactly once, with the client's retries off. Throw the client's error as it is. */
  callModel?: PostTaskCallback<"call_model", ModelResult>;
  /** Whether the model is available. It must cost nothing. */
  probeModel?: PostTaskCallback<"probe_model", boolean>;
  /** Your own, by the names that they have in `post_task.stages`. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a stage with no return statement fits
  stages?: Record<string, PostTaskCallback<"run_stage", StageResult | undefined | void>>;
  /** Up to `limit` entries, after the first `offset`. */
  chat?(args: InProject & { offset: number; limit: number }): Awaitable<string[]>;
  /** For the reflection. A model chose the path. */
  readFile?(args: InProject & { path: string }): Awaitable<string | null>;
  readBacklog?(args: { id: string }): Awaitable<string | null>;
  /** Replaces the backlog if it is still `expected`, and says whether it is `text` now. */
  writeBacklog?: PostTaskCallback<"write_backlog", boolean>;
  /** This and the rest are free, and can be called again after a crash. */
  propose?: PostTaskCallback<"propose">;
  deliverAnswer?: PostTaskCallback<"deliver_answer">;
  recordFacts?: PostTaskCallback<"record_facts">;
  persistRole?: PostTaskCallback<"persist_role">;
  taskDone?: PostTaskCallback<"task_done">;
  deleteMailbox?: PostTaskCallback<"delete_mailbox">;
}

export interface PostTaskOptions extends DriverOptions<PostTaskDecision>, PostTaskCallbacks {}

/** `finished_at` is the clock's time unless you give one. */
export type PostTaskInput =
  | Exclude<PostTaskEvent, { type: "task_finished" }>
  | ({ type: "task_finished"; finished_at?: string } & Omit<FinishedTask, "finished_at">);

export interface PostTasks extends Omit<Part<PostTaskInput, PostTaskDecision>, "decide"> {
  /** Resolves once the task's checkpoint has closed. */
  settled(id: string): Promise<PostTaskState>;
  state(id: string): Promise<PostTaskState | undefined>;
  /** What has been learnt, by part. */
  memory(scope: "global" | { project: string }): Promise<Memory>;
  /** Answers as HTTP would: 202 if the decision is accepted. */
  decideWait(id: string, decision: WaitDecision): Promise<DecisionAnswer>;
  /** When to call `tick()` next, for a host that sets an alarm. Undefined while nothing is pending. */
  nextDue(): Promise<number | undefined>;
}

export const postTaskKey = (id: string): string => `${PREFIX}${typeof id === "string" ? id : ""}`;

/** Apart from the other parts' at the same place, since this driver takes records of any kind. */
export const postTaskPlace = (place = "caller"): string => `${place}:post_task`;

export const taskIdOf = (key: string): string => key.slice(PREFIX.length);

export const postTaskState = async (store: Store, id: string) =>
  (await viewOf(store, "post_task", postTaskKey(id)))?.state;

export const reflectionOf = (state: PostTaskState): string | undefined =>
  state.reflection?.reflection;

/** Why the work is incomplete, if it is. */
export async function shortfallOf(store: Store, id: string): Promise<string | undefined> {
  const { reasons = [] } = (await summaryOf(store, postTaskKey(id), 0)) ?? {};
  return reasons.find(({ code }) => code === "post_task_degraded")?.message;
}

/**
 * Post-task work alone. It looks for due work until `close` is called.
 *
 * @example
 * const post_task = { model: "my-model" };
 * const postTasks = await createPostTasks({ policy: { post_task }, callModel: openaiModel(post_task) });
 * await postTasks.send("t1", { type: "task_finished", status: "failed", task: "Fix it.", answer: "No." });
 * const { reflection } = await postTasks.settled("t1");
 * await postTasks.close();
 */
export async function createPostTasks(options: PostTaskOptions = {}): Promise<PostTasks> {
  const { onDecision, onError } = options;
  const memoryAt = async (key: string): Promise<Memory> =>
    (await viewOf(driver.store, "memory", key))?.parts ?? {};
  const { performers, offers } = performersOf(options);
  const callbacks: Callbacks = {
    ...offers,
    chat: withTaskId(options.chat),
    readFile: withTaskId(options.readFile),
    readBacklog: withTaskId(options.readBacklog),
    memory: async ({ key, part }: { key: string; part: string }) => (await memoryAt(key))[part],
  };
  const place = postTaskPlace(options.place);
  const decider = await Decider.create({ kind: "", callbacks }, { ...options, place });
  const forCaller = (decision: PostTaskDecision) => ({ ...decision, id: taskIdOf(decision.id) });
  const driver: Driver<PostTaskDecision> = new Driver<PostTaskDecision>(
    decider,
    {
      store: options.store,
      endProcess: options.endProcess,
      onDecision: (decision) => decision.id.startsWith(PREFIX) && onDecision?.(forCaller(decision)),
      onError: onError && ((error, key) => onError(error, key && taskIdOf(key))),
    },
    performers,
  );
  driver.watch();

  const state = (id: string) => postTaskState(driver.store, id);

  const send: PostTasks["send"] = async (id, event, sendOptions) => {
    const dated = reading("invalid_event", () =>
      event?.type === "task_finished" && !event.finished_at
        ? { ...event, finished_at: new Date(decider.clock.now()).toISOString() }
        : event,
    );
    return forCaller(await driver.send(postTaskKey(id), dated, sendOptions));
  };

  async function settled(id: string): Promise<PostTaskState> {
    for (;;) {
      const change = driver.nextChange(postTaskKey(id));
      const now = await state(id);
      if (now?.delivery_id && now.phase !== "finalizing") {
        // Its last steps are free, such as giving up the memory's lock.
        await driver.idle(postTaskKey(id));
        return now;
      }
      if (!now?.delivery_id || !(await change)) {
        const hint = now?.delivery_id ? "closed before it settled" : "there is no such task";
        throw new AfterturnError({ code: "refused", path: "id", hint });
      }
    }
  }

  return {
    send,
    settled,
    state,
    async memory(scope) {
      const key = `memory/${await nameOf(scope)}`;
      return { ...(await memoryAt(key)), ...(await memoryAt(`${key}.chat`)) };
    },
    decideWait: async (id, decision) =>
      (await send(id, { type: "wait_decision", decision })).answer as DecisionAnswer,
    nextDue: () => driver.nextDue(),
    tick: () => driver.tick(),
    idle: () => driver.idle(),
    close: () => driver.close(),
  };
}

/** The core names a project's memory by the first 8 bytes of its SHA-256. */
async function nameOf(scope: string | { project: string }): Promise<string> {
  if (typeof scope === "string") return scope;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(scope.project));
  return `project-${new DataView(digest).getBigUint64(0).toString(16).padStart(16, "0")}`;
}

const withTaskId = <A extends { id: string }>(callback: ((args: A) => unknown) | undefined) =>
  callback && ((args: A) => callback({ ...args, id: taskIdOf(args.id) }));

/** The core must hear what was thrown, since that tells whether the call may have been billed. */
const reporting =
  <A>(callback: (args: A) => unknown) =>
  async (args: A) => {
    try {
      return await callback(args);
    } catch (error) {
      return { error: providerErrorOf(error) };
    }
  };

/** What it returns is no part of the record. */
const unanswered = <A>(callback: ((args: A) => unknown) | undefined) =>
  callback && (async (args: A) => void (await callback(args)));

function performersOf(options: PostTaskCallbacks): { performers: Performers; offers: Callbacks } {
  const { callModel, stages } = options;
  const runStage = (args: PostTaskArgs<"run_stage">) => {
    const stage = stages && Object.hasOwn(stages, args.stage) && stages[args.stage];
    if (!stage) throw new Error("the host has no such stage");
    return stage(args);
  };
  const offers = {
    callModel: callModel && reporting(callModel),
    runStage: stages && reporting(runStage),
    probeModel: options.probeModel,
    writeBacklog: options.writeBacklog,
    propose: unanswered(options.propose),
    deliverAnswer: unanswered(options.deliverAnswer),
    recordFacts: unanswered(options.recordFacts),
    persistRole: unanswered(options.persistRole),
    taskDone: unanswered(options.taskDone),
    deleteMailbox: unanswered(options.deleteMailbox),
  };
  const performers = Object.entries(offers).map(([name, callback]) => [
    name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    callback &&
      (({ type, ...work }: PostTaskWork, execution: Execution) =>
        callback({ ...work, ...execution, id: taskIdOf(execution.id) } as never)),
  ]);
  return { performers: Object.fromEntries(performers), offers };
}
