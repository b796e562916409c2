import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { fromStore } from "../../host/records.ts";
import type { ListPage, ListQuery, Store } from "../../host/store.ts";

const PAGE = 1_000;

/** Visits every record that fits the query, and gives the `changedAfter` for the next look. */
export async function changesOf(
  store: Store,
  query: Omit<ListQuery, "cursor" | "limit">,
  visit: (item: ListPage["items"][number]) => unknown,
): Promise<string> {
  const pageAt = (cursor?: string) =>
    fromStore(() => store.list({ ...query, cursor, limit: PAGE }));
  const first = await pageAt();
  for (let page = first; ; page = await pageAt(page.cursor)) {
    for (const item of page.items) await visit(item);
    if (page.cursor === undefined) return first.changed;
    // SQLite answers at once, so without this a long list would hold up every request.
    await yieldToEventLoop();
  }
}
