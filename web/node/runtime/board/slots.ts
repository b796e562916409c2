import { isDamage } from "../../../host/errors.ts";
import type { Store } from "../../../host/store.ts";
import { damageOf, viewOf } from "../../../host/views.ts";

/**
 * Gives back the slots of damaged chains, which cannot do so themselves. Tickets that still wait are
 * left, so a chain whose record is restored has its grant coming, and goes on.
 */
export async function freeDamagedSlots(
  store: Store,
  board: string,
  send: (key: string, event: unknown) => Promise<unknown>,
): Promise<void> {
  const queue = await viewOf(store, "board", board).catch((error) => {
    // A damaged board is reported by the chains that ask it for a slot.
    if (!isDamage(error)) throw error;
  });
  if (!queue?.waiting) return;
  for (const ticket of queue.granted) {
    if (await damageOf(store, ticket.chain)) await send(board, { ticket, wanted: false });
  }
}
