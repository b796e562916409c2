import type { Input, Outcome } from "../../pkg/types.js";
import type { Decider } from "./decider.ts";
import { hasCode, wrap } from "./errors.ts";
import type { Awaitable, Store } from "./store.ts";

export async function fromStore<T>(call: () => Awaitable<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw wrap("store_failed", error);
  }
}

/** Runs the tasks of one id one after another. */
class Queues {
  readonly #tails = new Map<string, Promise<unknown>>();

  run<T>(id: string, task: () => Promise<T>): Promise<T> {
    const result = this.#tails.get(id)?.then(task) ?? task();
    const leave = () => this.#tails.get(id) === tail && this.#tails.delete(id);
    const tail: Promise<unknown> = result.then(leave, leave);
    this.#tails.set(id, tail);
    return result;
  }
}

/** Sees a decision before it is committed, and throws to drop it. */
export type Vet = (outcome: Outcome) => void;

/** Renewals that were committed while a decision was being made, by the version that each replaced. */
type Renewals = Map<number, Input>;

/**
 * Loads, decides and commits, one input at a time for each record.
 *
 * Only the renewal of a lease may overtake a decision, because a decision's reads can take longer
 * than a lease lasts. The decision is not made again for that, or it might never win. Instead, the
 * renewals are applied to its result: they read no fact and are not journalled, so order is immaterial.
 */
export class Records {
  readonly #decisions = new Queues();
  /** Keeps a renewal from coming between the steps of a decision's load or commit. */
  readonly #access = new Queues();
  readonly #overtaking = new Map<string, Renewals>();

  constructor(
    readonly store: Store,
    readonly decider: Decider,
  ) {}

  submit(id: string, input: Input, vet?: Vet): Promise<Outcome> {
    if (input.type === "renew") return this.#access.run(id, () => this.#renew(id, input));
    return this.#decisions.run(id, () => this.#decide(id, input, vet));
  }

  async #decide(id: string, input: Input, vet?: Vet): Promise<Outcome> {
    const renewals: Renewals = new Map();
    this.#overtaking.set(id, renewals);
    try {
      // Each lost race is someone else's commit, so the record as a whole always moves on.
      for (;;) {
        const { version, state } = await this.#access.run(id, () => this.#load(id));
        const outcome = await this.decider.decide(id, state, input);
        if (!outcome.state) return outcome;
        vet?.(outcome);
        const commit = () => this.#commitOver(renewals, id, version, outcome);
        if (await this.#access.run(id, commit)) return outcome;
      }
    } finally {
      this.#overtaking.delete(id);
    }
  }

  async #renew(id: string, input: Input): Promise<Outcome> {
    for (;;) {
      const { version, state } = await this.#load(id);
      const outcome = await this.decider.decide(id, state, input);
      if (!outcome.state) return outcome;
      if (await this.#commit(id, version, outcome)) {
        this.#overtaking.get(id)?.set(version, input);
        return outcome;
      }
    }
  }

  /** Commits a decision that was made on version `loaded`, unless more than `renewals` came since. */
  async #commitOver(renewals: Renewals, id: string, loaded: number, outcome: Outcome) {
    let version = loaded;
    let latest = outcome;
    for (let renewal = renewals.get(version); renewal; renewal = renewals.get(++version)) {
      try {
        latest = await this.decider.decide(id, latest.state ?? undefined, renewal);
      } catch (error) {
        // The decision has ended the effect whose lease this was.
        if (!hasCode(error, "stale")) throw error;
      }
    }
    return this.#commit(id, version, outcome, latest);
  }

  async #load(id: string): Promise<{ version: number; state?: string }> {
    const stored = await fromStore(() => this.store.load(this.decider.keyOf(id)));
    // Not every store can delete, so a blank state stands for no record.
    return { version: stored?.version ?? 0, state: stored?.state || undefined };
  }

  /** Writes the journal entry of `decided`, and the record as `latest` leaves it. */
  #commit(id: string, version: number, decided: Outcome, latest = decided): Promise<boolean> {
    const { seq, entry, prune_before } = decided;
    const { state, status, summary, due } = latest;
    const change = {
      record: { state: state ?? "", status, summary, due },
      entry: entry ? { seq, text: entry } : undefined,
      pruneBefore: prune_before ?? undefined,
    };
    return fromStore(() => this.store.commit(this.decider.keyOf(id), version, change));
  }
}
