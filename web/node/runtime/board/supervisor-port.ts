import type { Card, ChainEvent } from "../../../../pkg/types.js";
import { messageOf } from "../../../host/errors.ts";
import type { Store } from "../../../host/store.ts";
import type { Boards } from "../../../host/supervisor/boards.ts";
import type { Log } from "../../../host/supervisor/log.ts";
import { chainKeyOf, chainState, chainSummaries, isPastReview } from "./chains.ts";

const BOARD_NAME = "afterturn";

/** The supervisor's view of the chains of the project in `dir`. */
export function supervisorPort(
  dir: string,
  store: Store,
  send: (key: string, event: ChainEvent) => Promise<unknown>,
  log: Log,
): Boards {
  // Finished chains are left out, except those written in this pass: the supervisor reads writes back.
  const touched = new Set<string>();
  const write = (card: string, event: ChainEvent) => {
    touched.add(chainKeyOf(card));
    return send(chainKeyOf(card), event);
  };
  return {
    list() {
      touched.clear();
      return [BOARD_NAME];
    },
    async cards() {
      const cards: Card[] = [];
      for (const { key, status } of await chainSummaries(store, dir)) {
        if (isPastReview(status) && !touched.has(key)) continue;
        try {
          cards.push(...((await chainState(store, key))?.cards ?? []));
        } catch (error) {
          log(`skipping ${key}: ${messageOf(error)}`, "fault");
        }
      }
      return cards;
    },
    create: (_, card) => write(card.stamp.root, { type: "spawn", card }),
    comment: (_, card, body) => write(card, { type: "comment", card, body }),
  };
}
