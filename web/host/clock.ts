export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /**
   * Calls back after `delayMs`, and returns a way to cancel that. Without it nothing happens by
   * itself: call `tick()` at least every 5 seconds.
   */
  schedule?(callback: () => unknown, delayMs: number): () => void;
}

export const systemClock: Required<Clock> = {
  now: () => Date.now(),
  schedule(callback, delayMs) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

/** A timer set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** For waits that must end even on a clock that cannot schedule. */
export function after(clock: Clock, delayMs: number, callback: () => void): () => void {
  const delay = Math.min(delayMs, LONGEST_TIMER_MS);
  return clock.schedule?.(callback, delay) ?? systemClock.schedule(callback, delay);
}

/** Aborts work that is past its time, and answers with `late` in its place even if it goes on. */
export function within<T>(
  clock: Clock,
  limitMs: number,
  signal: AbortSignal | undefined,
  { work, late }: { work(signal: AbortSignal): T | Promise<T>; late(): T | Promise<T> },
): Promise<T> {
  return new Promise((resolve, reject) => {
    const overdue = new AbortController();
    const cancel = after(clock, limitMs, () => {
      resolve(late());
      overdue.abort();
    });
    signal?.addEventListener("abort", cancel);
    (async () => work(signal ? AbortSignal.any([signal, overdue.signal]) : overdue.signal))()
      .then(resolve, reject)
      .finally(() => {
        signal?.removeEventListener("abort", cancel);
        cancel();
      });
  });
}
