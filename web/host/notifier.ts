// Sends the notifications that records of any kind have left at one place.
import type { Notification, NotifyTarget } from "../../pkg/types.js";
import { within } from "./clock.ts";
import { Decider } from "./decider.ts";
import type { Decision } from "./decision.ts";
import { Driver, type DriverOptions } from "./driver.ts";
import type { Awaitable } from "./store.ts";

/** Tells one target. Throw if it was not told, and it is tried again with the same `id`. */
export type Notify = (args: {
  target: NotifyTarget;
  notification: Notification;
  signal: AbortSignal;
}) => Awaitable<unknown>;

/** A little longer than the built-in senders allow themselves. */
const LONGEST_TRY_MS = 25_000;

let supplied: Notify | undefined;

/** Sets what sends for a host that gives no `notify` of its own. */
export function supplyNotify(notify: Notify): void {
  supplied = notify;
}

export const defaultNotify = (): Notify | undefined => supplied;

export const hasNotification = ({ effects }: Decision): boolean =>
  effects.some(({ work }) => work.type === "notify");

type Options = Pick<DriverOptions<Decision>, "store" | "clock" | "onError" | "onDecision">;

export async function openNotifier(place: string, notify: Notify, options: Options) {
  const decider = await Decider.create(
    { kind: "", callbacks: {} },
    { place, clock: options.clock },
  );
  return new Driver<Decision>(decider, options, {
    notify: async ({ target, message }, execution) =>
      void (await within(decider.clock, LONGEST_TRY_MS, execution.signal, {
        work: (signal) => notify({ target, notification: message, signal }),
        late: () => Promise.reject(new Error("notify did not return")),
      })),
  });
}
