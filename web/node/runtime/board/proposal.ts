import type { ChainEvent, Policy, PromotionRequest } from "../../../../pkg/types.js";
import type { Store } from "../../../host/store.ts";
import { sha256 } from "../../text.ts";
import { commitEvent } from "../commit.ts";
import { boardKeyOf, chainKeyOf, placeOf } from "./chains.ts";

/** Puts a card that waits for a person on the board of `dir`, and gives its id. */
export async function proposeCard(
  store: Store,
  dir: string,
  policy: Policy,
  { objective, origin_task_id }: PromotionRequest,
): Promise<string> {
  // Both ids follow from the task, so a repeat after a crash adds no second card.
  const card = sha256(origin_task_id).slice(0, 8);
  const eventId = `proposal of ${origin_task_id}`;
  const [title = "", ...rest] = objective.split("\n");
  const [board, body] = [boardKeyOf(dir), rest.join("\n")];
  const event: ChainEvent = { type: "added", board, dir, title, body, proposed: true };
  await commitEvent({ store, policy, place: placeOf(dir) }, chainKeyOf(card), event, { eventId });
  return card;
}
