// Tells a listener how each workstream stands, whichever host of the store has changed it.
import { changesOf, oneAtATime } from "./changes.ts";
import type { Decision } from "./decision.ts";
import type { Driver } from "./driver.ts";
import { summaryAt } from "./views.ts";
import type { WorkstreamSummary } from "./workstreams.ts";

/** It looks after each of this host's decisions, and at each tick for those of other hosts. */
export function subscribe<D extends Decision>(
  driver: Driver<D>,
  listener: (summary: WorkstreamSummary) => unknown,
): () => void {
  const { store, decider } = driver;
  /** A store may repeat a change, and the renewal of a lease is no news. */
  const told = new Map<string, string>();
  let changedAfter: string | undefined;
  let isOver = false;

  const catchUp = oneAtATime(async () => {
    if (isOver || driver.isClosed) return;
    changedAfter = await changesOf(store, { prefix: decider.keyOf(""), changedAfter }, (item) => {
      const summary = summaryAt(item.key, item.summary, decider.clock.now()) as WorkstreamSummary;
      const news = JSON.stringify({ ...summary, due_at: undefined, updated_at: undefined });
      if (isOver || told.get(item.key) === news) return;
      told.set(item.key, news);
      // It is not awaited, so that it may call back into the library.
      (async () => listener(summary))().catch((error) => driver.report(error, summary.id));
    });
  });
  const look = () => catchUp().catch((error) => driver.report(error));
  const stops = [driver.listen(look), driver.onTick(look)];
  void look();
  return () => {
    isOver = true;
    for (const stop of stops) stop();
  };
}
