// Committing an event without performing its effects, which are left to the record's own host.

import type { HostTraits, Policy } from "../../../pkg/types.js";
import type { Clock } from "../../host/clock.ts";
import { Decider } from "../../host/decider.ts";
import { type Decision, decisionOf } from "../../host/decision.ts";
import type { SendOptions } from "../../host/driver.ts";
import { Records } from "../../host/records.ts";
import type { Store } from "../../host/store.ts";
import type { WorkstreamDecision } from "../../host/workstreams.ts";
import { type Submitter, workstreamDecider } from "./config.ts";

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
export async function commitToWorkstream<Traits extends HostTraits>(
  submitter: Submitter<Traits>,
  id: string,
  event: unknown,
  { eventId, adopt }: SendOptions = {},
): Promise<WorkstreamDecision> {
  const records = new Records(submitter.store, await workstreamDecider(submitter));
  return decisionOf(id, await records.submit(id, { type: "event", event, id: eventId, adopt }));
}
