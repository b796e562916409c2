import type { Clock } from "./clock.ts";

/** What a timer has started may itself be waiting for this clock, so it is not awaited for longer. */
const PATIENCE_MS = 1_000;

export interface ManualClock extends Required<Clock> {
  /** Moves time on, and fires each timer on the way. It resolves once what fell due has been decided. */
  advance(ms: number): Promise<void>;
}

/**
 * A clock for tests, which stands still until it is advanced.
 *
 * @example
 * const clock = manualClock();
 * const workstreams = await createWorkstreams({ clock, turn });
 * await clock.advance(60_000);
 * await workstreams.idle();
 */
export function manualClock(start = Date.UTC(2030, 0, 1)): ManualClock {
  let now = start;
  const timers = new Set<{ at: number; callback: () => unknown }>();
  const firstBy = (end: number) =>
    [...timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at)[0];
  return {
    now: () => now,
    schedule(callback, delayMs) {
      const timer = { at: now + Math.max(delayMs, 0), callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    async advance(ms) {
      if (!(ms >= 0 && ms < Infinity)) throw new RangeError("advance takes milliseconds, from 0");
      const end = now + ms;
      await settle(undefined);
      for (let timer = firstBy(end); timer; timer = firstBy(end)) {
        timers.delete(timer);
        now = Math.max(now, timer.at);
        await settle(timer.callback());
      }
      now = Math.max(now, end);
    },
  };
}

/** Waits for the work, and then for whatever it has set going that needs no more than this thread. */
async function settle(work: unknown): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS);
  });
  await Promise.race([work, late]).finally(() => clearTimeout(timer));
  await new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));
}
