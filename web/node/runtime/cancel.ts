import type { Clock } from "../../host/clock.ts";
import type { Store } from "../../host/store.ts";
import type { WorkstreamDecision } from "../../host/workstreams.ts";
import { endProcessGroup } from "../processes/group.ts";
import { commitEvent } from "./commit.ts";
import { taskViewOf, treeOf } from "./receipt.ts";
import { keyOf } from "./store.ts";

/** Its agent and checks are ended from here, since its own host may be dead or suspended. */
export async function cancelWorkstream(
  sender: { store: Store; place: string; clock?: Clock },
  id: string,
): Promise<WorkstreamDecision> {
  const [{ store }, key] = [sender, keyOf(id)];
  // For the receipt only, so a folder that is gone stops nothing.
  const tree = await treeOf(store, id)
    .then((project) => project?.whole.fingerprint())
    .catch(() => undefined);
  const decision = await commitEvent<WorkstreamDecision>(sender, key, { type: "cancel", tree });
  await Promise.all((await taskViewOf(store, key)).leftovers.map(endProcessGroup));
  return decision;
}
