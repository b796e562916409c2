import type { Input, JournalLine, Outcome, ProcessGroup, Work } from "../../pkg/types.js";
import { after, type Clock, systemClock } from "./clock.ts";
import type { Decider, DeciderOptions } from "./decider.ts";
import { type Decision, decisionOf } from "./decision.ts";
import { hasCode, isDamage, messageOf, wrap } from "./errors.ts";
import { fromStore, Records, type Vet } from "./records.ts";
import type { Awaitable, Store } from "./store.ts";
import { memoryStore } from "./stores/memory.ts";

const POLL_MS = 1_000;
const RENEW_MS = 5_000;
/** After a gap in polling, how long other hosts get to renew their leases before any is expired. */
const GRACE_MS = 3_000;
const DUE_PER_TICK = 1_000;
/** How long a record that cannot be decided is skipped, so that it does not hold up the rest. */
const SKIP_MS = 30_000;
/** How long a callback is waited for once its signal has aborted. */
const ABORT_GRACE_MS = 500;

export interface DriverOptions<D> extends DeciderOptions {
  /** In memory by default. */
  store?: Store;
  /** Called after each decision is committed. */
  onDecision?(decision: D): void;
  /** Faults in background work, which is tried again. They go to `console.error` by default. */
  onError?(error: unknown, id?: string): void;
  /** Ends a process that an earlier executor reported and left behind. */
  endProcess?(group: ProcessGroup): Awaitable<void>;
  /** @internal The callbacks are our own, and end their processes before they return. */
  trustsCallbacks?: boolean;
}

export interface SendOptions {
  /**
   * An event whose id has been seen changes nothing. Nudges without a store forget a coordinator's
   * ids when they free it, after it is detached.
   */
  eventId?: string;
  /** Take the record over from the place that was driving it. */
  adopt?: boolean;
}

/** What a callback that performs an effect gets. */
export interface Execution {
  id: string;
  /** Aborted when the work is no longer wanted, or has passed to someone else. */
  signal: AbortSignal;
  /** Report each process that you start, so that it is ended even if yours is killed. */
  onProcess(group: ProcessGroup): void;
}

/** How a host performs each type of work that its part can ask for. */
export type Performers = {
  [Type in Work["type"]]?: (work: Extract<Work, { type: Type }>, execution: Execution) => unknown;
};

/** One attempt at an effect by this driver. */
interface Job {
  effect: number;
  /** 0 until it is claimed. */
  attempt: number;
  /** A time no later than the start of its current lease. */
  renewedAt: number;
  /** The claim or renewal that is under way. It never rejects. */
  leasing?: Promise<unknown>;
  abort: AbortController;
  done?: Promise<void>;
}

/**
 * The one loop: commit each decision, then perform its effects and feed back their results.
 *
 * An effect is claimed under a lease, which is renewed while it runs. A tick makes the core expire
 * the record's lapsed leases, so a driver renews its own before it submits one. Sleep, a slow read
 * and an outage of the store therefore cost it no work, unless another host has taken that work.
 */
export class Driver<D extends Decision> {
  readonly store: Store;
  readonly #records: Records;
  readonly #clock: Clock;
  readonly #jobs = new Map<string, Job[]>();
  readonly #ticking = new Set<string>();
  readonly #skippedAt = new Map<string, number>();
  readonly #listeners = new Set<(decision: D) => void>();
  readonly #tickListeners = new Set<() => unknown>();
  readonly #waiters = new Set<{ id: string; resume(): void }>();
  #cancelPoll?: () => void;
  /** When the store last answered a poll. Undefined unless a timer is polling. */
  #polledAt?: number;
  #gapEndedAt?: number;
  #watching = false;
  #closed = false;

  constructor(
    readonly decider: Decider,
    private readonly options: DriverOptions<D>,
    private readonly performers: Performers = {},
    /** No one waits for this host, so it takes the work that is meant for the background, and no other. */
    private readonly isInBackground = false,
    /** Whether this host performs the effects of a record that stands as the decision says. */
    private readonly takesOn: (id: string, status: string) => boolean = () => true,
  ) {
    this.store = options.store ?? memoryStore();
    this.#records = new Records(this.store, decider);
    this.#clock = decider.clock;
  }

  send(id: string, event: unknown, { eventId, adopt }: SendOptions = {}): Promise<D> {
    return this.#submit(id, { type: "event", event, id: eventId, adopt });
  }

  /** Keeps looking for due work until `close`. Otherwise it looks only while effects run. */
  watch(): void {
    this.#watching = true;
    this.#schedulePoll();
  }

  listen(listener: (decision: D) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** For looking at what other hosts have committed. A tick waits for its listeners. */
  onTick(listener: () => unknown): () => void {
    this.#tickListeners.add(listener);
    return () => this.#tickListeners.delete(listener);
  }

  get isClosed(): boolean {
    return this.#closed;
  }

  /** When a tick next has something to do, as far as is known now. */
  async nextDue(): Promise<number | undefined> {
    const { place } = this.decider;
    const due = await fromStore(() =>
      this.store.due([place], Number.MAX_SAFE_INTEGER, DUE_PER_TICK),
    );
    const prefix = this.decider.keyOf("");
    const times = due.flatMap(({ key, at }) => {
      if (!key.startsWith(prefix)) return [];
      const skippedAt = this.#skippedAt.get(key.slice(prefix.length));
      return [skippedAt === undefined ? at : Math.max(at, skippedAt + SKIP_MS)];
    });
    for (const jobs of this.#jobs.values())
      times.push(...jobs.map((job) => job.renewedAt + RENEW_MS));
    return times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : undefined;
  }

  /** Resolves when the record may have changed, here or elsewhere, or to false once closed. */
  async nextChange(id: string): Promise<boolean> {
    if (!this.#closed) await new Promise<void>((resume) => this.#waiters.add({ id, resume }));
    return !this.#closed;
  }

  #resumeWaiters(id?: string): void {
    for (const waiter of this.#waiters) {
      if (id !== undefined && waiter.id !== id) continue;
      this.#waiters.delete(waiter);
      waiter.resume();
    }
  }

  /** Renews leases, decides whatever is due, and starts the effects that follow. */
  async tick(): Promise<void> {
    const now = this.#clock.now();
    this.#resumeWaiters();
    for (const [id, jobs] of this.#jobs) {
      for (const job of jobs) void this.#keepLease(id, job);
    }
    for (const [id, at] of this.#skippedAt) {
      if (Math.abs(now - at) >= SKIP_MS) this.#skippedAt.delete(id);
    }
    const limit = DUE_PER_TICK + this.#ticking.size + this.#skippedAt.size;
    const due = await fromStore(() => this.store.due([this.decider.place], now, limit));
    const inGrace = this.#isInGrace();
    const prefix = this.decider.keyOf("");
    const ids = due.filter(({ key }) => key.startsWith(prefix));
    await Promise.all(ids.map(({ key }) => this.#tickRecord(key.slice(prefix.length), inGrace)));
    await Promise.all([...this.#tickListeners].map((listener) => listener()));
  }

  /**
   * Notes that the store has answered a poll. A long gap before it means that the machine slept or
   * the store was down, so the other hosts at this place have had no chance to renew either.
   */
  #isInGrace(): boolean {
    if (this.#polledAt === undefined) return false;
    const now = this.#clock.now();
    // One grace must end before the next begins, or slow timers would never let a lease expire.
    if (now - this.#polledAt > RENEW_MS) this.#gapEndedAt ??= now;
    this.#polledAt = now;
    if (Math.abs(now - (this.#gapEndedAt ?? now)) >= GRACE_MS) this.#gapEndedAt = undefined;
    return this.#gapEndedAt !== undefined;
  }

  /** Resolves when no effect is running, for this record or for any. */
  async idle(id?: string): Promise<void> {
    for (;;) {
      const jobs = id === undefined ? [...this.#jobs.values()].flat() : this.#jobs.get(id);
      if (!jobs?.length) return;
      await Promise.all(jobs.map((job) => job.done));
    }
  }

  /** Aborts running effects and hands them back, so that the next host need not wait. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelPoll?.();
    this.#resumeWaiters();
    for (const job of [...this.#jobs.values()].flat()) job.abort.abort();
    await this.idle();
  }

  async #tickRecord(id: string, inGrace: boolean): Promise<void> {
    if (this.#closed || this.#ticking.has(id) || this.#skippedAt.has(id)) return;
    this.#ticking.add(id);
    try {
      const jobs = () => this.#jobs.get(id) ?? [];
      await Promise.all(jobs().map((job) => this.#keepLease(id, job)));
      if (jobs().some((job) => job.attempt === 0)) return;
      // A stall or a sleep can come between the renewals and the tick, so its outcome is vetted.
      const isSpared = (effect: number) =>
        inGrace || jobs().some((job) => job.effect === effect && !job.abort.signal.aborted);
      await this.#submit(id, { type: "tick" }, (outcome) => {
        if (expiredBy(outcome).some(isSpared)) throw new LeaseSpared();
      });
    } catch (error) {
      if (error instanceof LeaseSpared) return;
      // An outage is no fault of this record's, and may end at any moment.
      if (!hasCode(error, "store_failed")) this.#skippedAt.set(id, this.#clock.now());
      this.report(error, id);
    } finally {
      this.#ticking.delete(id);
    }
  }

  async #submit(id: string, input: Input, vet?: Vet): Promise<D> {
    const outcome = await this.#records.submit(id, input, vet);
    const decision = decisionOf<D>(id, outcome);
    if (outcome.entry) this.announce(decision);
    this.#act(id, outcome);
    // A claim ends the processes that a dead host left, but a record at rest will see no claim.
    if (outcome.entry && outcome.due.length === 0 && !this.#jobs.has(id)) {
      await this.#endProcesses(outcome.leftovers).catch((error) => this.report(error, id));
    }
    return decision;
  }

  announce(decision: D): void {
    this.#resumeWaiters(decision.id);
    for (const listener of [this.options.onDecision, ...this.#listeners]) {
      try {
        listener?.(decision);
      } catch (error) {
        this.report(error, decision.id);
      }
    }
  }

  #act(id: string, outcome: Outcome): void {
    const { open, leftovers } = outcome;
    const ready = this.isInBackground ? outcome.ready_in_background : outcome.ready;
    const jobs = this.#jobs.get(id) ?? [];
    const unwanted = jobs.filter((job) => !open.includes(job.effect));
    for (const job of unwanted) job.abort.abort();
    for (const effect of this.#closed || !this.takesOn(id, outcome.decision.status) ? [] : ready) {
      const earlier = jobs.filter((job) => job.effect === effect);
      if (earlier.some((job) => job.attempt === 0)) continue;
      for (const job of earlier) job.abort.abort();
      const job: Job = { effect, attempt: 0, renewedAt: 0, abort: new AbortController() };
      this.#jobs.set(id, [...(this.#jobs.get(id) ?? []), job]);
      job.done = this.#execute(id, job, leftovers)
        .catch((error) => this.report(error, id))
        .finally(() => {
          const rest = this.#jobs.get(id)?.filter((other) => other !== job) ?? [];
          if (rest.length > 0) this.#jobs.set(id, rest);
          else this.#jobs.delete(id);
          this.#schedulePoll();
        });
      this.#schedulePoll();
    }
  }

  async #endProcesses(groups: ProcessGroup[]): Promise<void> {
    for (const group of groups) await this.options.endProcess?.(group);
  }

  async #claim(id: string, job: Job, leftovers: ProcessGroup[]): Promise<Work | undefined> {
    await this.#endProcesses(leftovers);
    // The lease runs from the start of the decision, however long its reads take.
    job.renewedAt = this.#clock.now();
    const { effects } = await this.#submit(id, { type: "claim", effect: job.effect });
    const claimed = effects.find((candidate) => candidate.id === job.effect);
    if (!claimed) return undefined;
    job.attempt = claimed.attempt;
    if (this.#leaseAge(job) >= RENEW_MS) await this.#renew(id, job);
    return claimed.work;
  }

  async #execute(id: string, job: Job, leftovers: ProcessGroup[]): Promise<void> {
    const work = await whileLeasing(job, this.#claim(id, job, leftovers));
    if (!work) return;
    const { effect, attempt } = job;
    const { signal } = job.abort;
    try {
      signal.throwIfAborted();
      const onProcess = (group: ProcessGroup) => void this.#renew(id, job, group);
      const performing = this.#perform(effect, work, { id, signal, onProcess });
      const result = await (this.options.trustsCallbacks
        ? performing
        : unlessAborted(performing, signal));
      signal.throwIfAborted();
      await this.#submitWithRetry(id, { type: "result", effect, attempt, result });
    } catch (error) {
      // A turn that fails is the agent's news, and a notification's is told as a decision.
      if (work.type === "run_checks" && !signal.aborted)
        this.report(wrap("read_failed", error), id);
      const cause = this.#closed ? "its host shut down" : messageOf(error);
      await this.#submit(id, { type: "failed", effect, attempt, cause });
    }
  }

  async #perform(effect: number, work: Work, execution: Execution): Promise<unknown> {
    if (work.type === "send") {
      const eventId = `${this.decider.keyOf(execution.id)}#${effect}`;
      // An event that the other record refuses as stale needs no second try.
      await this.send(work.to, work.event, { eventId }).catch((error) => {
        if (!hasCode(error, "stale")) throw error;
      });
      return null;
    }
    const performer = this.performers[work.type];
    if (!performer) throw new Error(`this host has no callback for ${work.type}`);
    return performer(work as never, execution);
  }

  /** For a result, which may have been paid for and so must outlast an outage of the store. */
  async #submitWithRetry(id: string, input: Input): Promise<unknown> {
    for (;;) {
      try {
        return await this.#submit(id, input);
      } catch (error) {
        if (this.#closed || !hasCode(error, "store_failed")) throw error;
        this.report(error, id);
        await new Promise<void>((resolve) => after(this.#clock, POLL_MS, resolve));
      }
    }
  }

  #leaseAge({ renewedAt }: Job): number {
    return Math.abs(this.#clock.now() - renewedAt);
  }

  /** Renews the job's lease if that is due, and resolves once no claim or renewal is under way. */
  async #keepLease(id: string, job: Job): Promise<void> {
    if (job.leasing) await job.leasing;
    else if (job.attempt > 0 && this.#leaseAge(job) >= RENEW_MS) {
      await whileLeasing(job, this.#renew(id, job));
    }
  }

  async #renew(id: string, job: Job, process?: ProcessGroup): Promise<void> {
    const startedAt = this.#clock.now();
    try {
      await this.#submit(id, { type: "renew", effect: job.effect, attempt: job.attempt, process });
    } catch (error) {
      this.report(error, id);
      // After any other fault the lease may still be ours, and the next tick tries again.
      if (!hasCode(error, "stale") && !isDamage(error)) return;
      job.abort.abort();
    }
    job.renewedAt = startedAt;
  }

  #schedulePoll(): void {
    if (this.#closed || !(this.#watching || this.#jobs.size > 0)) {
      this.#cancelPoll?.();
      this.#cancelPoll = undefined;
      this.#polledAt = undefined;
      return;
    }
    if (this.#clock.schedule) this.#polledAt ??= this.#clock.now();
    this.#cancelPoll ??= this.#clock.schedule?.(() => {
      this.#cancelPoll = undefined;
      this.#schedulePoll();
      return this.tick().catch((error) => this.report(error));
    }, POLL_MS);
  }

  report(error: unknown, id?: string): void {
    // Someone else has the work, or it is no longer wanted: nothing went wrong.
    if (hasCode(error, "stale")) return;
    try {
      if (!this.options.onError) throw error;
      this.options.onError(error, id);
    } catch (unheard) {
      console.error("afterturn:", id ?? "", unheard);
    }
  }
}

/** Drops a tick that would expire a lease whose holder is, or may be, about to renew it. */
class LeaseSpared extends Error {}

const expiredBy = ({ entry }: Outcome): number[] =>
  entry ? (JSON.parse(entry) as JournalLine).expired : [];

/** Stops waiting for a callback that ignores its signal. It takes real time, whatever the host's clock. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    let cancel = () => {};
    const giveUp = () => {
      cancel = systemClock.schedule(() => reject(signal.reason), ABORT_GRACE_MS);
    };
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => {
      signal.removeEventListener("abort", giveUp);
      cancel();
    });
  });
}

/** Makes a claim or a renewal the job's `leasing` until it ends. */
async function whileLeasing<T>(job: Job, step: Promise<T>): Promise<T> {
  job.leasing = step.catch(() => {});
  try {
    return await step;
  } finally {
    job.leasing = undefined;
  }
}
