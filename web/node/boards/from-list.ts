// `board add --from FILE`.

import { core } from "../../host/core.ts";
import { messageOf } from "../../host/errors.ts";
import type { CardRequest, ChainRow } from "../../host/page-api.ts";
import { readText } from "../checks/local-project.ts";
import { BadInput } from "../errors.ts";
import { newCardId } from "../runtime/board/cards.ts";
import { cardsInChecklist, cardsInStories, type ListedCard } from "../tasks/cards.ts";

export async function readList(file: string, inOrder?: boolean): Promise<ListedCard[]> {
  try {
    const text = await readText(file);
    if (text === null) throw new Error("there is no such file");
    const cards = /\.json$/i.test(file) ? cardsInStories(text) : cardsInChecklist(text);
    if (cards.length === 0) throw new Error('it has no tasks; write each as "- [ ] task"');
    const after = Object.fromEntries(cards.map(({ name, after }) => [name, after]));
    if (Object.keys(after).length < cards.length)
      throw new Error("two of its tasks have the same id");
    const open = cards.filter(({ isOpen }) => isOpen);
    for (const [index, card] of open.entries()) {
      if (inOrder && index > 0) card.after.push(open[index - 1]?.name ?? "");
    }
    // Here a fault is named as the list has it.
    core(({ start_order }) => start_order({}, after));
    return open;
  } catch (error) {
    throw new BadInput(`${file}: ${messageOf(error)}`);
  }
}

/** Leaves out each task that is on the board already, so that a list can be added again as it grows. */
export function newCardsOf(
  listed: ListedCard[],
  chains: ChainRow[],
  shared: Omit<CardRequest, "title">,
) {
  const live = chains.filter(({ status }) => status !== "cancelled");
  const known = new Map(live.map(({ task, chain }) => [task, chain]));
  const knownAs = ({ title, body }: ListedCard) => known.get(`${title}\n\n${body}`.trim());
  const ids = new Map(listed.map((card) => [card.name, knownAs(card) ?? newCardId()]));
  return listed
    .filter((card) => !knownAs(card))
    .map(({ name, title, body, after }) => ({
      ...shared,
      id: ids.get(name) ?? "",
      title,
      body,
      after: [...(shared.after ?? []), ...after.flatMap((other) => ids.get(other) ?? [])],
    }));
}
