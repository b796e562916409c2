// Committing an event without performing its effects, which are left to the record's own host.

import type { Input, Outcome, Policy } from "../../../pkg/types.js";
import type { Clock } from "../../host/clock.ts";
import { Decider } from "../../host/decider.ts";
import { type Decision, decisionOf } from "../../host/decision.ts";
import type { SendOptions } from "../../host/driver.ts";
import { hasCode } from "../../host/errors.ts";
import { Records } from "../../host/records.ts";
import type { Store } from "../../host/store.ts";
import type { WorkstreamDecision } from "../../host/workstreams.ts";
import { type Submitter, workstreamDecider } from "./config.ts";
import type { HostDecision } from "./host.ts";
import { pinnedFileOf } from "./pinning.ts";
import { keyOf } from "./store.ts";

const isRepin = (event: unknown): boolean => (event as { repin?: unknown } | null)?.repin === true;

/**
 * For a record of any kind. `policy` counts only if the record is new, or is at `place`. A repin is
 * committed with it, or else the policy file, since the agent could edit that before the record's host read it.
 */
export async function commitEvent<D extends Decision>(
  { store, ...options }: { store: Store; place: string; clock?: Clock; policy?: Policy },
  key: string,
  event: unknown,
  { eventId }: Pick<SendOptions, "eventId"> = {},
): Promise<D> {
  const file = isRepin(event) ? (options.policy ?? (await pinnedFileOf(store, key))) : undefined;
  const config = { kind: "", callbacks: {}, pinned: file && true };
  const decider = await Decider.create(config, { ...options, policy: file ?? options.policy });
  const records = new Records(store, decider);
  return decisionOf<D>(key, await records.submit(key, { type: "event", event, id: eventId }));
}

/** For a workstream that the submitter may own, and so may have to read facts for. */
export async function commitToWorkstream(
  submitter: Submitter,
  id: string,
  event: unknown,
  { eventId, adopt }: SendOptions = {},
): Promise<HostDecision> {
  const records = new Records(submitter.store, await workstreamDecider(submitter));
  return decisionOf(id, await records.submit(id, { type: "event", event, id: eventId, adopt }));
}

/** What an input would come to. Nothing is committed. */
async function preview(submitter: Submitter, id: string, input: Input): Promise<Outcome> {
  const state = (await submitter.store.load(keyOf(id)))?.state;
  return (await workstreamDecider(submitter)).decide(id, state, input);
}

/**
 * What an unredacted prompt comes to if it is only our own message, echoed back. That message can
 * hold a secret's value, such as in a check's command, and the core would not know it once redacted.
 */
export async function previewEcho(
  submitter: Submitter,
  id: string,
  event: unknown,
): Promise<WorkstreamDecision | undefined> {
  const outcome = await preview(submitter, id, { type: "event", event });
  if (!outcome.decision.reasons.some(({ code }) => code === "nothing_to_do")) return undefined;
  // It has taken no place in the journal.
  return decisionOf<WorkstreamDecision>(id, { ...outcome, seq: outcome.seq - 1 });
}

/**
 * Kills the processes of effects that the workstream has given up, for when its host is dead and no
 * other may come. The core lists them only to the record's own place, so this previews a tick there.
 */
export async function killLeftovers(submitter: Submitter, id: string): Promise<void> {
  const { leftovers } = await preview(submitter, id, { type: "tick" }).catch((error) => {
    // The record is at another place, so no host of this one has started anything for it.
    if (hasCode(error, "stale")) return { leftovers: [] };
    throw error;
  });
  if (leftovers.length === 0) return;
  const { killProcessGroupNow } = await import("../processes/group.ts");
  for (const group of leftovers) killProcessGroupNow(group);
}
