// A workstream's summary, corrected by what this machine can see of its driver. The core has only
// the clock to go by: it calls a driver gone once its work is long overdue.

import type { Summary } from "../../../pkg/types.js";
import type { Store } from "../../host/store.ts";
import { summaryOf, viewOf } from "../../host/views.ts";
import { isSettled, type WorkstreamSummary } from "../../host/workstreams.ts";
import { BadInput } from "../errors.ts";
import { isElsewhere, isRunning } from "./liveness.ts";
import { keyOf, withExistingStore } from "./store.ts";

export const isDriverGone = ({ reasons }: Summary): boolean =>
  reasons.some(({ code }) => code === "driver_gone");

const driverOf = async (store: Store, { key }: Summary) =>
  (await viewOf(store, "workstream", key))?.launch?.driver;

/** Undoes `driver_gone` for a driver that is only late, such as one that is suspended. */
export async function withLiveDriverSeen(store: Store, summary: Summary): Promise<Summary> {
  if (!isDriverGone(summary)) return summary;
  const driver = await driverOf(store, summary);
  if (!driver || isElsewhere(driver) || !isRunning(driver)) return summary;
  // Nothing is overdue at time 0.
  return (await summaryOf(store, summary.key, 0)) ?? summary;
}

/** Also reports a dead driver at once, without waiting for its work to become overdue. */
export async function withDriverSeen(store: Store, summary: WorkstreamSummary) {
  if (isSettled(summary)) return (await withLiveDriverSeen(store, summary)) as WorkstreamSummary;
  const driver = await driverOf(store, summary);
  if (!driver || isRunning(driver)) return summary;
  return (await summaryOf(store, summary.key, Number.MAX_SAFE_INTEGER)) as WorkstreamSummary;
}

export async function requireSummary(store: Store, id: string, now = Date.now()) {
  const summary = await summaryOf(store, keyOf(id), now);
  if (summary) return withDriverSeen(store, summary as WorkstreamSummary);
  throw new BadInput(`there is no workstream ${JSON.stringify(id)}; "status --all" lists them`);
}

export const withWorkstream = <T>(
  id: string,
  use: (store: Store, summary: WorkstreamSummary) => Promise<T>,
): Promise<T> => withExistingStore(async (store) => use(store, await requireSummary(store, id)));
