import type { Input } from "../../pkg/types.js";
import { type Decision, decisionOf } from "./decision.ts";
import type { Driver, SendOptions } from "./driver.ts";

/** A decision that nothing has stored or acted on. */
export interface Proposal<D> {
  /** Store this, and pass it to the next call. */
  state: string;
  decision: D;
  /** The effects that wait for a `claim`, by their ids. */
  ready: number[];
  /** When to call again with `{type: "tick"}`, if ever. */
  dueAt?: number;
}

/** What every part offers. */
export interface Part<Event, D> {
  /** Commits a decision on the event, and starts its effects without waiting for them. */
  send(id: string, event: Event, options?: SendOptions): Promise<D>;
  /** Decides without storing or doing anything, for a transaction of your own. */
  decide(id: string, state: string | undefined, input: PartInput<Event>): Promise<Proposal<D>>;
  /** Does what is due. Only a clock without `schedule` needs this to be called. */
  tick(): Promise<void>;
  /** Resolves when no effect is running. */
  idle(): Promise<void>;
  /** Aborts running effects and stops all timers. The store stays open. */
  close(): Promise<void>;
}

export type PartInput<Event> =
  Exclude<Input, { type: "event" }> | { type: "event"; event: Event; id?: string };

export function partOf<Event, D extends Decision>(driver: Driver<D>): Part<Event, D> {
  return {
    send: (id, event, options) => driver.send(id, event, options),
    async decide(id, state, input) {
      const outcome = await driver.decider.decide(id, state, input);
      const decision = decisionOf<D>(id, outcome);
      return {
        state: outcome.state ?? state ?? "",
        decision,
        ready: outcome.ready,
        dueAt: outcome.due[0]?.at,
      };
    },
    tick: () => driver.tick(),
    idle: () => driver.idle(),
    close: () => driver.close(),
  };
}
