import type { Input, LedgerEvent } from "../../../pkg/types.js";
import { after } from "../clock.ts";
import { hasCode } from "../errors.ts";
import type { Records } from "../records.ts";

const RENEW_MS = 5_000;
const LEASE_MS = 15_000;

/** The right to write to one board: a claim on its ledger's `write_board` effect. */
export class Lease {
  readonly #lost = new AbortController();
  #cancelRenewal?: () => void;
  #cancelExpiry?: () => void;
  #ended = false;

  /** Gives nothing if another supervisor holds it. */
  static async take(records: Records, id: string, onError: (error: unknown) => void) {
    const submit = (input: Input) => records.submit(id, input);
    // Frees the lease of a supervisor that died.
    await submit({ type: "tick" });
    const event: LedgerEvent = { wants_lease: true };
    const [effect] = (await submit({ type: "event", event })).open;
    if (effect === undefined) return undefined;
    try {
      const asked = records.decider.clock.now();
      const { effects } = (await submit({ type: "claim", effect })).decision;
      const claim = { effect, attempt: effects[0]?.attempt ?? 0 };
      return new Lease(records, id, claim, asked, onError);
    } catch (error) {
      if (hasCode(error, "stale")) return undefined;
      throw error;
    }
  }

  private constructor(
    private readonly records: Records,
    private readonly id: string,
    private readonly claim: { effect: number; attempt: number },
    private renewedAt: number,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#watchExpiry();
    this.#scheduleRenewal();
  }

  /** Aborted once the lease is, or may be, someone else's. */
  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  /** Throws if it is lost. Timers alone would tell a process that was suspended too late. */
  async confirm(): Promise<void> {
    await this.#renew();
    this.signal.throwIfAborted();
  }

  async release(): Promise<void> {
    this.#end();
    try {
      await this.records.submit(this.id, { type: "result", ...this.claim, result: null });
    } catch (error) {
      if (!hasCode(error, "stale")) this.onError(error);
    }
  }

  async #renew(): Promise<void> {
    const asked = this.records.decider.clock.now();
    try {
      await this.records.submit(this.id, { type: "renew", ...this.claim });
      this.renewedAt = asked;
    } catch (error) {
      if (this.#ended) return;
      if (hasCode(error, "stale")) return this.#lose();
      this.onError(error);
    }
    this.#watchExpiry();
  }

  #scheduleRenewal(): void {
    if (this.#ended) return;
    this.#cancelRenewal = after(this.records.decider.clock, RENEW_MS, () => {
      this.#scheduleRenewal();
      void this.#renew();
    });
  }

  /** A store that is down or hangs cannot say that the lease has run out. */
  #watchExpiry(): void {
    if (this.#ended) return;
    this.#cancelExpiry?.();
    const { clock } = this.records.decider;
    const left = this.renewedAt + LEASE_MS - clock.now();
    if (left > 0) this.#cancelExpiry = after(clock, left, () => this.#lose());
    else this.#lose();
  }

  #lose(): void {
    this.#end();
    this.#lost.abort(new Error("its lease was lost"));
  }

  #end(): void {
    this.#ended = true;
    this.#cancelRenewal?.();
    this.#cancelExpiry?.();
  }
}
