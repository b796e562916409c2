import type { Input, Need, Outcome, Policy, Reply, Setup, StepResult } from "../../pkg/types.js";
import { checkText, plain } from "./bounds.ts";
import { type Clock, systemClock, within } from "./clock.ts";
import { core, Handle, loadCore } from "./core.ts";
import { messageOf } from "./errors.ts";
import type { Awaitable } from "./store.ts";

/** Callbacks by name. Each takes one object, which holds the record's `id`. */
export type Callbacks = Record<string, ((args: never) => unknown) | undefined>;

export interface DeciderOptions {
  /** The same object as `afterturn.yaml` holds. */
  policy?: Policy;
  clock?: Clock;
  /** Hosts that share a store and a place share its work. */
  place?: string;
  /** A callback that has not answered a read by then has failed. 60,000 by default. */
  readTimeoutMs?: number;
}

/** What one record is decided with. */
export interface RecordConfig {
  callbacks: Callbacks;
  /** Stored with the record, so it may also hold what a later process needs to take over. */
  traits?: Setup["host"];
  policy?: Policy;
  /**
   * The policy is in a file that the agent could edit, so the core decides when a change to it
   * applies. In place of `policy`, a `currentPolicy` callback can read the file when it is wanted.
   */
  pinned?: boolean;
}

/** What makes one host's decisions differ from another's. */
export interface HostConfig extends Omit<RecordConfig, "policy"> {
  kind: string;
  /** For a host whose records differ, or that outlives its policy. Asked before each decision. */
  configure?(key: string, state: string | undefined): Awaitable<RecordConfig>;
}

/** A decision in the making, inside the module. */
interface Step<Decided> {
  run(replies: Reply[]): StepResult<Decided>;
  free(): void;
}

const failure = (error: unknown): Reply => ({ failure: messageOf(error) });

const answer = (value: unknown): Reply => ({ value: plain(value, "read_failed") });

const isReady = (reply: Awaitable<Reply>): reply is Reply => !(reply instanceof Promise);

function setupOf({ callbacks, traits, policy, pinned }: RecordConfig): Setup {
  const offers = Object.keys(callbacks).filter((name) => callbacks[name]);
  return plain({ policy, offers, host: traits, pinned }, "invalid_policy");
}

/** Makes one decision from a stored state, reading the facts that the core asks for. */
export class Decider {
  readonly clock: Clock;
  readonly place: string;
  /** For a host that has no `configure`. */
  readonly setup: Setup;
  readonly #readTimeoutMs: number;

  static async create(config: HostConfig, options: DeciderOptions): Promise<Decider> {
    await checkPolicy(options.policy);
    return new Decider(config, options);
  }

  private constructor(
    private readonly config: HostConfig,
    options: DeciderOptions,
  ) {
    this.clock = options.clock ?? systemClock;
    this.place = options.place ?? `caller:${config.kind}`;
    this.setup = setupOf({ ...config, policy: options.policy });
    this.#readTimeoutMs = options.readTimeoutMs ?? 60_000;
  }

  keyOf(id: string): string {
    const { kind } = this.config;
    // A host with no kind of its own drives several, and names each record by its whole key.
    return `${kind && `${kind}/`}${typeof id === "string" ? id : ""}`;
  }

  async decide(id: string, state: string | undefined, given: Input): Promise<Outcome> {
    checkText(state ?? "", "invalid_event", "state");
    const [key, input] = [this.keyOf(id), plain(given, "invalid_event")];
    const own = await this.config.configure?.(key, state);
    const [setup, now] = [own ? setupOf(own) : this.setup, this.clock.now()];
    const step = new Handle(({ Step }) => new Step(key, this.place, setup, state, input, now));
    try {
      const outcome = await this.run(id, step, (open) => open.run([]), own?.callbacks);
      // Another call trapped meanwhile, which must not cost this one its input.
      return outcome ?? (await this.decide(id, state, input));
    } finally {
      step.release();
    }
  }

  /**
   * Reads what a decision needs until it is made. Gives nothing if a trap takes its handle away.
   * While every callback answers at once, so does this.
   */
  run<Decided, S extends Step<Decided>>(
    id: string,
    step: Handle<S>,
    first: (open: S) => StepResult<Decided>,
    callbacks = this.config.callbacks,
  ): Awaitable<Decided | undefined> {
    for (let next = first; !step.lost; ) {
      const result = step.use(next);
      if (result.type === "decided") return result.outcome;
      const replies = result.needs.map((need) => this.#read(id, need, callbacks));
      if (!replies.every(isReady)) {
        return Promise.all(replies).then((all) =>
          this.run(id, step, (open) => open.run(all), callbacks),
        );
      }
      next = (open) => open.run(replies);
    }
    return undefined;
  }

  #read(id: string, { fact, args }: Need, callbacks: Callbacks): Awaitable<Reply> {
    try {
      const read = callbacks[fact]?.({ id, ...JSON.parse(args) } as never);
      return isThenable(read) ? this.#inTime(read).then(answer).catch(failure) : answer(read);
    } catch (error) {
      return failure(error);
    }
  }

  #inTime(read: PromiseLike<unknown>): Promise<unknown> {
    const late = () => Promise.reject(new Error(`no answer within ${this.#readTimeoutMs} ms`));
    return within(this.clock, this.#readTimeoutMs, undefined, { work: () => read, late });
  }
}

/** Throws if the policy has an unknown key or a wrong value. */
export async function checkPolicy(policy: unknown): Promise<void> {
  await loadCore();
  if (policy === undefined) return;
  const data = plain(policy, "invalid_policy", spellNonFinite);
  core(({ check_policy }) => check_policy(data));
}

// JSON writes NaN and Infinity as null, which would silently mean the default.
const spellNonFinite = (_: string, value: unknown): unknown =>
  typeof value === "number" && !Number.isFinite(value) ? String(value) : value;

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
