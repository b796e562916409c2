import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelWait, Policy, ReasonCode, Summary } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import {
  createPostTasks,
  type PostTaskDecision,
  type PostTasks,
  postTaskKey,
  postTaskPlace,
  taskIdOf,
} from "../../host/post-task.ts";
import type { Store } from "../../host/store.ts";
import { damageOf, summariesOf, summaryOf } from "../../host/views.ts";
import { createWorkstreams } from "../../host/workstreams.ts";
import { openaiModel } from "../models/openai.ts";
import { isRunning, setupOf } from "../runtime/agent.ts";
import { placeOf } from "../runtime/board/chains.ts";
import { proposeCard } from "../runtime/board/proposal.ts";
import { projectCallbacks } from "../runtime/post-task.ts";
import { keyOf } from "../runtime/summaries.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { printable, printJson, warn } from "../terminal/output.ts";
import { sentences } from "../terminal/wording.ts";

const SAID: ReasonCode[] = [
  "stage_ended",
  "model_wait",
  "post_task_completed",
  "post_task_degraded",
];
const POLL_MS = 250;

interface Setting {
  store: Store;
  cwd: string;
  policy: Policy;
  json: boolean | undefined;
}

/** Nothing unless the policy names a model. */
export const afterwardsFor = ({
  policy,
  ...setting
}: Omit<Setting, "policy"> & { policy?: Policy }) =>
  policy?.post_task?.model ? new Afterwards({ ...setting, policy }) : undefined;

/** For a person's `resume` that has no workstream to drive. */
export async function finishLeftovers(setting: Setting): Promise<void> {
  const afterwards = afterwardsFor(setting);
  if (!afterwards) return;
  process.exitCode = EXIT.ok;
  onInterrupt(() => afterwards.stop());
  await afterwards.finish({ retryWaits: true }).finally(() => afterwards.close());
}

/** A folder's post-task work, which is held back until the command has given its outcome. */
class Afterwards {
  readonly #callModel;
  readonly #place: string;
  readonly #part: Promise<PostTasks>;
  readonly #startedAt = Date.now();
  #begin = (): void => {};
  #stopped = false;
  #closed = false;
  #handedOver = false;
  #working: string[] = [];

  constructor(private readonly setting: Setting) {
    const { cwd, policy } = setting;
    this.#callModel = openaiModel(policy.post_task);
    // A folder's commands share one place, so each takes up what another has left.
    this.#place = placeOf(cwd);
    this.#part = new Promise<void>((begin) => {
      this.#begin = begin;
    }).then(() => this.#open());
  }

  readonly send: PostTasks["send"] = async (...args) => {
    this.#handedOver = true;
    return (await this.#part).send(...args);
  };

  /** Buys nothing more. A call that has been sent is left to finish. */
  stop(): void {
    this.#stopped = true;
    if (this.#working.length > 0) {
      console.error("Stopping. A call that has been sent may finish; Ctrl-C again leaves at once.");
    }
    for (const id of this.#working) this.send(id, { type: "stop" }).catch(warn);
  }

  /** Does all that is open here. `handOver` waits for this command's own task to arrive. */
  async finish(options: { handOver?(): Promise<void>; retryWaits?: boolean }): Promise<void> {
    this.#begin();
    await options.handOver?.();
    if (this.#stopped && !this.#handedOver) return;
    const part = await this.#part;
    await this.#collectStranded();
    this.#working = await this.#openTasks();
    if (this.#stopped) this.stop();
    else for (const id of this.#working) await this.#takeUpWait(part, id, options.retryWaits);
    await part.tick();
    const ended = (id: string) => Promise.race([part.settled(id), this.#keyRefused(part, id)]);
    await Promise.all(this.#working.map(ended));
    await part.idle();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#begin();
    await (await this.#part).close();
  }

  /** A wait for a person ends with their next command, which may bring another key or model. */
  async #takeUpWait(part: PostTasks, id: string, retry?: boolean): Promise<void> {
    const wait = await waitOf(part, id);
    if (!wait || wait.since >= this.#startedAt) return;
    if (!retry && wait.next_at) return adviseOn(wait);
    const { decision_id, revision } = wait;
    await part.decideWait(id, { request_id: randomUUID(), decision_id, revision, action: "retry" });
  }

  /** This process can get no other key, so it leaves such a wait to the next command. */
  async #keyRefused(part: PostTasks, id: string): Promise<void> {
    while (!this.#closed) {
      const wait = await waitOf(part, id);
      if (wait && !wait.next_at && wait.since >= this.#startedAt) return;
      await sleep(POLL_MS, undefined, { ref: false });
    }
  }

  #open(): Promise<PostTasks> {
    const { store, cwd, policy, json } = this.setting;
    return createPostTasks({
      ...projectCallbacks(store, cwd),
      async propose({ id, request }) {
        const card = await proposeCard(store, cwd, policy, request);
        if (json) return printJson({ post_task: id, card, objective: request.objective });
        console.log(`  Proposed card ${card}:`);
        console.log(printable(request.objective).replace(/^/gm, "    | "));
        console.log(`  To accept it: afterturn resume ${card}`);
      },
      callModel: this.#callModel,
      store,
      policy,
      place: this.#place,
      onDecision(decision) {
        (json ? printAsJson : print)(decision);
        if (decision.wait && !decision.wait.resolution) adviseOn(decision.wait);
      },
      onError: warn,
    });
  }

  async #openTasks(): Promise<string[]> {
    const place = postTaskPlace(this.#place);
    const due = await this.setting.store.due([place], Number.MAX_SAFE_INTEGER, 1_000);
    const ids: string[] = [];
    for (const { key } of due.filter(({ key }) => key.startsWith(postTaskKey("")))) {
      const damage = await damageOf(this.setting.store, key);
      if (damage) warn(`skipping ${key}: ${messageOf(damage)}`);
      else ids.push(taskIdOf(key));
    }
    return ids;
  }

  /** Tasks whose command was killed after their end, but before it had handed them over. */
  async #collectStranded(): Promise<void> {
    const { store, cwd } = this.setting;
    const owesWork = (summary: Summary | undefined) =>
      ["done", "failed"].includes(summary?.status ?? "") && typeof summary?.due_at === "number";
    for await (const summary of summariesOf(store, keyOf(""), Date.now())) {
      if (summary.dir !== cwd || !owesWork(summary) || (await damageOf(store, summary.key)))
        continue;
      const { host, policy } = await setupOf(store, summary.key);
      if (!host?.driver || isRunning(host.driver)) continue;
      const standIn = await createWorkstreams({
        store,
        policy,
        place: summary.place,
        agent: host,
        postTasks: this,
        turn: () => Promise.reject(new Error("the command that drove it has gone")),
        onError: warn,
      });
      // A dead command's claim on the hand-over must run out first.
      while (!this.#stopped && owesWork(await summaryOf(store, summary.key, Date.now()))) {
        await standIn.tick();
        await sleep(POLL_MS);
      }
      await standIn.close();
    }
  }
}

function print({ reasons }: PostTaskDecision): void {
  for (const reason of reasons.filter(({ code }) => SAID.includes(code))) {
    console.log(`${reason.code === "stage_ended" ? "  " : ""}${sentences([reason])}`);
  }
}

const waitOf = async (part: PostTasks, id: string) =>
  (await part.state(id))?.waits.find(({ resolution }) => !resolution);

function adviseOn({ next_at }: ModelWait): void {
  console.error(
    next_at
      ? `The model is tried again at ${new Date(next_at).toLocaleString("sv")}. Ctrl-C skips the rest.`
      : "The provider refused the key. The next run or resume in this folder tries again.",
  );
}

function printAsJson({ id, status, reasons }: PostTaskDecision): void {
  const said = reasons.filter(({ code }) => SAID.includes(code));
  if (said.length > 0) printJson({ post_task: id, status, reasons: said });
}
