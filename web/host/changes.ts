// Follows what any host commits to a store.
import { fromStore } from "./records.ts";
import type { ListPage, ListQuery, Store } from "./store.ts";

const PAGE = 1_000;

export type Change = ListPage["items"][number];

/** Visits every record that fits the query, and gives the `changedAfter` for the next look. */
export async function changesOf(
  store: Store,
  query: Omit<ListQuery, "cursor" | "limit">,
  visit: (item: Change) => unknown,
): Promise<string> {
  const pageAt = (cursor?: string) =>
    fromStore(() => store.list({ ...query, cursor, limit: PAGE }));
  const first = await pageAt();
  for (let page = first; ; page = await pageAt(page.cursor)) {
    for (const item of page.items) await visit(item);
    if (page.cursor === undefined) return first.changed;
    // SQLite answers at once, so without this a long list would hold up everything else.
    await new Promise((resolve) => setTimeout(resolve));
  }
}

/** Runs `look` one call at a time. Those who ask while it runs share the next call. */
export function oneAtATime(look: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= running.then(() => {
      next = undefined;
      return look();
    });
    running = next.catch(() => {});
    return next;
  };
}
