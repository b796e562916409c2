import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelWait, Policy, ReasonCode } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import {
  type PostTaskDecision,
  type PostTasks,
  postTaskKey,
  postTaskPlace,
  taskIdOf,
} from "../../host/post-task.ts";
import type { Store } from "../../host/store.ts";
import { damageOf } from "../../host/views.ts";
import { placeOf } from "../runtime/board/chains.ts";
import { retryInOutage } from "../runtime/outage.ts";
import { handOverStranded, openPostTasks, requireModel } from "../runtime/post-task.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { printable, printJson, warn } from "../terminal/output.ts";
import { sentences } from "../terminal/wording.ts";

const PRINTED: ReasonCode[] = [
  "stage_ended",
  "model_wait",
  "post_task_completed",
  "post_task_degraded",
];
const POLL_MS = 250;

interface ForegroundOptions {
  store: Store;
  cwd: string;
  policy: Policy;
  json: boolean | undefined;
}

/** Undefined unless the policy names a model. */
export const foregroundPostTasks = ({
  policy,
  ...settings
}: Omit<ForegroundOptions, "policy"> & { policy?: Policy }) =>
  policy?.post_task?.model ? new ForegroundPostTasks({ ...settings, policy }) : undefined;

/** For a person's `resume` that has no workstream to drive. */
export async function finishLeftovers(settings: ForegroundOptions): Promise<void> {
  const postTasks = foregroundPostTasks(settings);
  if (!postTasks) return;
  process.exitCode = EXIT.ok;
  onInterrupt(() => postTasks.stop());
  await postTasks.finish({ retryWaits: true }).finally(() => postTasks.close());
}

/** A folder's post-task work, which is held back until the command has given its outcome. */
class ForegroundPostTasks {
  readonly #part: Promise<PostTasks>;
  readonly #startedAt = Date.now();
  #begin = (): void => {};
  #stopped = false;
  readonly #closing = new AbortController();
  #handedOver = false;
  #working: string[] = [];

  constructor(private readonly settings: ForegroundOptions) {
    requireModel(settings.policy);
    this.#part = new Promise<void>((begin) => {
      this.#begin = begin;
    }).then(() => this.#open());
  }

  readonly send: PostTasks["send"] = async (...args) => {
    this.#handedOver = true;
    return (await this.#part).send(...args);
  };

  /** Starts no further model call. One that has been sent is left to finish. */
  stop(): void {
    this.#stopped = true;
    if (this.#working.length > 0) {
      console.error("Stopping. A call that has been sent may finish; Ctrl-C again leaves at once.");
    }
    for (const id of this.#working) this.send(id, { type: "stop" }).catch(warn);
  }

  /** Does all the folder's open work. `handOver` waits for this command's own task to arrive. */
  async finish(options: { handOver?(): Promise<void>; retryWaits?: boolean }): Promise<void> {
    this.#begin();
    await options.handOver?.();
    if (this.#stopped && !this.#handedOver) return;
    const part = await this.#part;
    const { store, cwd } = this.settings;
    await handOverStranded({ store, dir: cwd, onError: warn }, this, () => this.#stopped);
    this.#working = await this.#openTasks();
    if (this.#stopped) this.stop();
    else for (const id of this.#working) await this.#retryOldWait(part, id, options.retryWaits);
    await part.tick();
    const ended = (id: string) => Promise.race([part.settled(id), this.#keyRefused(part, id)]);
    const { signal } = this.#closing;
    await Promise.all(this.#working.map((id) => retryInOutage(() => ended(id), signal)));
    await part.idle();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#begin();
    await (await this.#part).close();
  }

  /** Retries a wait from an earlier command, since this one may have another key or model. */
  async #retryOldWait(part: PostTasks, id: string, retry?: boolean): Promise<void> {
    const wait = await waitOf(part, id);
    if (!wait || wait.since >= this.#startedAt) return;
    if (!retry && wait.next_at) return adviseOn(wait);
    const { decision_id, revision } = wait;
    await part.decideWait(id, { request_id: randomUUID(), decision_id, revision, action: "retry" });
  }

  /** Resolves if the provider refuses the key. Only a later command can bring another. */
  async #keyRefused(part: PostTasks, id: string): Promise<void> {
    while (!this.#closing.signal.aborted) {
      const wait = await waitOf(part, id);
      if (wait && !wait.next_at && wait.since >= this.#startedAt) return;
      await sleep(POLL_MS, undefined, { ref: false });
    }
  }

  #open(): Promise<PostTasks> {
    const { store, cwd, policy, json } = this.settings;
    return openPostTasks({
      store,
      dir: cwd,
      policy,
      onProposal({ id, card, objective }) {
        if (json) return printJson({ post_task: id, card, objective });
        console.log(`  Proposed card ${card}:`);
        console.log(printable(objective).replace(/^/gm, "    | "));
        console.log(`  To accept it: afterturn resume ${card}`);
      },
      onDecision(decision) {
        (json ? printAsJson : print)(decision);
        if (decision.wait && !decision.wait.resolution) adviseOn(decision.wait);
      },
      onError: warn,
    });
  }

  async #openTasks(): Promise<string[]> {
    const place = postTaskPlace(placeOf(this.settings.cwd));
    const due = await this.settings.store.due([place], Number.MAX_SAFE_INTEGER, 1_000);
    const ids: string[] = [];
    for (const { key } of due.filter(({ key }) => key.startsWith(postTaskKey("")))) {
      const damage = await damageOf(this.settings.store, key);
      if (damage) warn(`skipping ${key}: ${messageOf(damage)}`);
      else ids.push(taskIdOf(key));
    }
    return ids;
  }
}

function print({ reasons }: PostTaskDecision): void {
  for (const reason of reasons.filter(({ code }) => PRINTED.includes(code))) {
    console.log(`${reason.code === "stage_ended" ? "  " : ""}${sentences([reason])}`);
  }
}

const waitOf = async (part: PostTasks, id: string) =>
  (await part.state(id))?.waits.find(({ resolution }) => !resolution);

function adviseOn({ next_at, reason }: ModelWait): void {
  const cause =
    reason === "unknown_model"
      ? "The provider has no such model: see to the model's name and base_url under post_task."
      : "The provider refused the key.";
  console.error(
    next_at
      ? `The model is tried again at ${new Date(next_at).toLocaleString("sv")}. Ctrl-C skips the rest.`
      : `${cause} The next run or resume in this folder tries again.`,
  );
}

function printAsJson({ id, status, reasons }: PostTaskDecision): void {
  const printed = reasons.filter(({ code }) => PRINTED.includes(code));
  if (printed.length > 0) printJson({ post_task: id, status, reasons: printed });
}
