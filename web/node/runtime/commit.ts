// Committing an event without performing its effects, which are left to the record's own host.

import type { Policy } from "../../../pkg/types.js";
import type { Clock } from "../../host/clock.ts";
import { Decider } from "../../host/decider.ts";
import { type Decision, decisionOf } from "../../host/decision.ts";
import type { SendOptions } from "../../host/driver.ts";
import { hasCode } from "../../host/errors.ts";
import { Records } from "../../host/records.ts";
import type { Store } from "../../host/store.ts";
import type { WorkstreamDecision } from "../../host/workstreams.ts";
import { type Submitter, workstreamDecider } from "./config.ts";
import { keyOf } from "./store.ts";

/** For a record of any kind. `policy` counts only if the record is new, or is at `place`. */
export async function commitEvent<D extends Decision>(
  { store, ...options }: { store: Store; place: string; clock?: Clock; policy?: Policy },
  key: string,
  event: unknown,
  { eventId }: Pick<SendOptions, "eventId"> = {},
): Promise<D> {
  const records = new Records(store, await Decider.create({ kind: "", callbacks: {} }, options));
  return decisionOf<D>(key, await records.submit(key, { type: "event", event, id: eventId }));
}

/** For a workstream that the submitter may own, and so may have to read facts for. */
export async function commitToWorkstream(
  submitter: Submitter,
  id: string,
  event: unknown,
  { eventId, adopt }: SendOptions = {},
): Promise<WorkstreamDecision> {
  const records = new Records(submitter.store, await workstreamDecider(submitter));
  return decisionOf(id, await records.submit(id, { type: "event", event, id: eventId, adopt }));
}

/**
 * Kills the processes of effects that the workstream has given up, for when its host is dead and no
 * other may come. The core lists them only to the record's own place, so this previews a tick there.
 */
export async function killLeftovers(submitter: Submitter, id: string): Promise<void> {
  const state = (await submitter.store.load(keyOf(id)))?.state;
  const decider = await workstreamDecider(submitter);
  const { leftovers } = await decider.decide(id, state, { type: "tick" }).catch((error) => {
    // The record is at another place, so no host of this one has started anything for it.
    if (hasCode(error, "stale")) return { leftovers: [] };
    throw error;
  });
  if (leftovers.length === 0) return;
  const { killProcessGroupNow } = await import("../processes/group.ts");
  for (const group of leftovers) killProcessGroupNow(group);
}
