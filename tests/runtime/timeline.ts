// Virtual time, and processes that live in it.
import { setImmediate } from "node:timers/promises";

export class Timeline {
  now = 1_800_000_000_000;
  /** In order of time, and then of arrival. */
  #timers = [];

  at(time, callback) {
    const timer = { time, callback };
    this.#timers.splice(this.#timers.findLastIndex((other) => other.time <= time) + 1, 0, timer);
    return () => {
      timer.callback = undefined;
    };
  }

  after(ms, callback) {
    return this.at(this.now + ms, callback);
  }

  /** Fires timers until `isOver()` or `end`. All that one sets going runs before the next fires. */
  async runUntil(end, isOver = () => false) {
    await setImmediate();
    while (this.#timers[0]?.time <= end && !isOver()) {
      const { time, callback } = this.#timers.shift();
      if (!callback) continue;
      this.now = time;
      callback();
      await setImmediate();
    }
  }
}

/** Everything reaches a process through its timers: late while it is frozen, and never once it is dead. */
export class Process {
  isDead = false;
  thawsAt = 0;

  constructor(timeline) {
    this.timeline = timeline;
  }

  now = () => this.timeline.now;

  schedule = (callback, ms) => {
    const fire = () => {
      if (this.isDead) return;
      if (this.now() < this.thawsAt) cancel = this.timeline.at(this.thawsAt, fire);
      else callback();
    };
    let cancel = this.timeline.after(ms, fire);
    return () => cancel();
  };

  sleep(ms, signal) {
    return new Promise((resolve, reject) => {
      this.schedule(resolve, ms);
      signal?.addEventListener("abort", () => reject(signal.reason));
    });
  }

  freeze(ms) {
    this.thawsAt = Math.max(this.thawsAt, this.now() + ms);
  }
}
