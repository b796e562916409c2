import type { LedgerEvent } from "../../../pkg/types.js";
import { hasCode, messageOf } from "../errors.ts";
import { fromStore, type Records } from "../records.ts";
import { Lease } from "./lease.ts";
import type { Log } from "./log.ts";
import { planWithLedger } from "./plan.ts";

/** One board's ledger record, and what could not be stored in it yet. */
export class Ledger {
  readonly unsaved: LedgerEvent[] = [];
  readonly #key: string;
  /** The last state that was read and found sound. */
  #sound?: string;

  constructor(
    private readonly records: Records,
    private readonly id: string,
    private readonly log: Log,
    private readonly readOnly = false,
  ) {
    this.#key = records.decider.keyOf(id);
  }

  /** The stored state, or nothing if it is missing or damaged. */
  async read(): Promise<string | undefined> {
    const stored = await fromStore(() => this.records.store.load(this.#key));
    const state = stored?.state || undefined;
    if (!stored || state === this.#sound) return state;
    try {
      await planWithLedger([], { ledger: state });
      this.#sound = state;
      return state;
    } catch (error) {
      if (!hasCode(error, "damaged_record")) throw error;
      const damage = `${this.#key} is damaged (${messageOf(error)})`;
      if (!this.readOnly) return this.#setAside(stored, damage);
      this.log(`${damage}, so it counts as empty`, "notice");
      return undefined;
    }
  }

  /** Stores the event after any that are still owed. It never throws. */
  async note(event?: LedgerEvent): Promise<void> {
    if (event) this.unsaved.push(event);
    try {
      while (this.unsaved.length > 0) {
        await this.records.submit(this.id, { type: "event", event: this.unsaved[0] });
        this.unsaved.shift();
      }
    } catch (error) {
      this.#report(error);
    }
  }

  /** Logs why, if it gives none. */
  async lease(): Promise<Lease | undefined> {
    try {
      const lease = await Lease.take(this.records, this.id, (error) => this.#report(error));
      if (!lease) this.log(`another supervisor holds ${this.#key}; waiting`, "notice");
      return lease;
    } catch (error) {
      this.#report(error);
      return undefined;
    }
  }

  async #setAside(
    { state, version }: { state: string; version: number },
    damage: string,
  ): Promise<string | undefined> {
    const { store, decider } = this.records;
    const aside = `damaged/${this.#key}/${decider.clock.now()}-${version}`;
    const record = { state, status: "damaged", summary: "", due: [] };
    // Not every store can delete. The journal goes too, since the new one counts from 1 again.
    const blank = { record: { ...record, state: "" }, pruneBefore: Number.MAX_SAFE_INTEGER };
    await fromStore(() => store.commit(aside, 0, { record }));
    if (await fromStore(() => store.commit(this.#key, version, blank))) {
      this.log(`${damage}; it was set aside as ${aside}, and the baseline is now`, "notice");
    }
    return this.read();
  }

  #report(error: unknown): void {
    this.log(`could not persist emission ledger ${this.#key}: ${messageOf(error)}`, "fault");
  }
}
