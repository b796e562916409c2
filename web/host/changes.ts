// Follows what any host commits to a store.
import { fromStore } from "./records.ts";
import type { ListPage, ListQuery, Store } from "./store.ts";

const PAGE = 1_000;

export type Change = ListPage["items"][number];

/** Every page of the records that fit the query. */
export async function* pagesOf(
  store: Store,
  query: Omit<ListQuery, "cursor" | "limit">,
  limit = PAGE,
): AsyncGenerator<ListPage> {
  let cursor: string | undefined;
  do {
    const page = await fromStore(() => store.list({ ...query, cursor, limit }));
    yield page;
    cursor = page.cursor;
  } while (cursor !== undefined);
}

/** Visits every record that fits the query, and gives the `changedAfter` for the next look. */
export async function changesOf(
  store: Store,
  query: Omit<ListQuery, "cursor" | "limit">,
  visit: (item: Change) => unknown,
): Promise<string | undefined> {
  let changed: string | undefined;
  for await (const page of pagesOf(store, query)) {
    changed ??= page.changed;
    for (const item of page.items) await visit(item);
    // SQLite answers at once, so without this a long list would hold up everything else.
    if (page.cursor !== undefined) await new Promise((resolve) => setTimeout(resolve));
  }
  return changed;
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
