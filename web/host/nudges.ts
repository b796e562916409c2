import type {
  Delivery,
  NudgeEvent,
  NudgeOutput,
  NudgeState,
  NudgeStatus,
  QueueEntry,
  SendFailure,
} from "../../pkg/types.js";
import { Decider } from "./decider.ts";
import type { Decision } from "./decision.ts";
import { Driver, type DriverOptions } from "./driver.ts";
import { type OutstandingCallbacks, taskFact } from "./outstanding.ts";
import { type Part, partOf } from "./part.ts";
import { residentNudges } from "./resident.ts";
import type { Awaitable } from "./store.ts";
import { viewOf } from "./views.ts";

export type NudgeDecision = Decision<NudgeStatus, NudgeOutput>;

export interface NudgeOptions extends DriverOptions<NudgeDecision>, OutstandingCallbacks {
  /** Children of every kind by state, without a limit. `children` stands in for it. */
  childCounts?(args: { id: string; user?: string }): Awaitable<Record<string, number>>;
  /** These two replace the policy's keys, for settings that change while the program runs. */
  nudgesEnabled?(args: { id: string }): Awaitable<boolean>;
  cooldownSeconds?(args: { id: string }): Awaitable<number>;
  toolVisible?(args: { id: string; tool: string }): Awaitable<boolean>;
  /** The predicate of entries queued with `recheck`. False or a throw drops the entry. */
  stillWanted?(args: { id: string; entry: QueueEntry }): Awaitable<boolean>;
}

export interface WakeResult extends Delivery {
  /** Whether another wake is due. No decision says so while a send is still on. */
  wake: boolean;
}

export interface Nudges extends Part<NudgeEvent, NudgeDecision> {
  /**
   * Drains the wake seam and, if a turn is due, has `run` send it. `run` returns nothing when the
   * send went through. A throw counts as a failure in which nothing reached the conversation.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a callback with no return statement fits
  wake(id: string, run: (delivery: Delivery) => Awaitable<SendFailure | void>): Promise<WakeResult>;
  state(id: string): Promise<NudgeState | undefined>;
}

/**
 * Nudges alone, for a harness that runs its own turns.
 *
 * @example
 * const nudges = await createNudges({ tasks: ({ id }) => myTasksOf(id) });
 * await nudges.send("lead", { type: "attached" });
 * const { wake } = await nudges.send("lead", { type: "idle", messages });
 * if (wake) await nudges.wake("lead", ({ entries }) => mySend(entries.map(({ text }) => text)));
 */
export async function createNudges(options: NudgeOptions = {}): Promise<Nudges> {
  const { children, childCounts, nudgesEnabled, cooldownSeconds, toolVisible } = options;
  const callbacks = {
    tasks: taskFact(options),
    ...{ children, childCounts, nudgesEnabled, cooldownSeconds, toolVisible },
    stillWanted: options.stillWanted && forEachEntry(options.stillWanted),
  };
  const decider = await Decider.create({ kind: "nudges", callbacks }, options);
  const driver = new Driver<NudgeDecision>(decider, options);
  const part = {
    ...partOf<NudgeEvent, NudgeDecision>(driver),
    state: async (id: string) => (await viewOf(driver.store, "nudges", decider.keyOf(id)))?.state,
    ...(!options.store && residentNudges(decider, (decision) => driver.announce(decision))),
  };

  return {
    ...part,
    async wake(id, run) {
      let decision = await part.send(id, { type: "drain", seam: "wake" });
      const delivery = decision.delivery as Delivery;
      if (delivery.turn !== "none") {
        const send = delivery.send ?? undefined;
        let failure: SendFailure | undefined = {};
        try {
          failure = (await run(delivery)) ?? undefined;
        } finally {
          decision = await part.send(id, { type: "send_ended", send, failure });
        }
      }
      return { ...delivery, wake: decision.wake === true };
    },
  };
}

/** The core asks about a whole pass at once, and a fault must cost only its own entry. */
function forEachEntry(stillWanted: NonNullable<NudgeOptions["stillWanted"]>) {
  return async ({ id, entries }: { id: string; entries: QueueEntry[] }) => {
    const answers: boolean[] = [];
    for (const entry of entries) {
      const ask = async () => Boolean(await stillWanted({ id, entry }));
      answers.push(await ask().catch(() => false));
    }
    return answers;
  };
}
