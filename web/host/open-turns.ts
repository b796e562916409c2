// The turns that a host has taken over by returning nothing. Their effects have ended, so the driver
// no longer watches them, but each one's signal must still say when the turn is no longer wanted.

import { changesOf, oneAtATime } from "./changes.ts";
import type { Decision } from "./decision.ts";
import type { Driver } from "./driver.ts";
import { fromStore } from "./records.ts";
import { viewOf } from "./views.ts";

export function openTurns<D extends Decision>(driver: Driver<D>) {
  const { store, decider } = driver;
  const open = new Map<string, { turn: number; abort: AbortController }>();
  let changedAfter: string | undefined;

  async function abortIfOver(id: string): Promise<void> {
    const held = open.get(id);
    if (!held || (await viewOf(store, "workstream", decider.keyOf(id)))?.live_turn === held.turn)
      return;
    if (open.get(id) === held) open.delete(id);
    held.abort.abort();
  }

  driver.listen(({ id }) => abortIfOver(id).catch((error) => driver.report(error, id)));
  // Another host may have ended one.
  driver.onTick(
    oneAtATime(async () => {
      if (open.size === 0) return;
      const prefix = decider.keyOf("");
      if (changedAfter === undefined) {
        // The first look needs only a mark to go on from, and not the whole store.
        const { changed } = await fromStore(() => store.list({ prefix, limit: 1 }));
        for (const id of open.keys()) await abortIfOver(id);
        changedAfter = changed;
        return;
      }
      changedAfter = await changesOf(store, { prefix, changedAfter }, ({ key }) =>
        abortIfOver(key.slice(prefix.length)),
      );
    }),
  );

  return {
    keep(id: string, turn: number, abort: AbortController): void {
      open.get(id)?.abort.abort();
      open.set(id, { turn, abort });
      abortIfOver(id).catch((error) => driver.report(error, id));
    },
  };
}
