import { existsSync } from "node:fs";
import { loadCore } from "../../host/core.ts";
import type { Store } from "../../host/store.ts";
import { memoryStore } from "../../host/stores/memory.ts";
import { summaryOf } from "../../host/views.ts";
import { isSettled, type WorkstreamSummary } from "../../host/workstreams.ts";
import { BadInput } from "../errors.ts";
import { isRunning, setupOf } from "./agent.ts";
import { keyOf, openStore } from "./store.ts";
import { isPostgres, storePath } from "./store-choice.ts";

export { keyOf, openStore };

/** For commands about what is stored already, which must not create a file. */
export async function withStore<T>(use: (store: Store) => Promise<T>): Promise<T> {
  await loadCore();
  const store = isPostgres() || existsSync(storePath()) ? await openStore() : undefined;
  try {
    return await use(store ?? memoryStore());
  } finally {
    await store?.close();
  }
}

/** A driver that is known to be dead will never renew its lease, so there is no need to wait. */
export async function withDriverSeen(store: Store, summary: WorkstreamSummary) {
  if (isSettled(summary)) return summary;
  const driver = (await setupOf(store, summary.key)).host?.driver;
  if (!driver || isRunning(driver)) return summary;
  return (await summaryOf(store, summary.key, Number.MAX_SAFE_INTEGER)) as WorkstreamSummary;
}

export function withWorkstream<T>(
  id: string,
  use: (store: Store, summary: WorkstreamSummary) => Promise<T>,
): Promise<T> {
  return withStore(async (store) => {
    const summary = await summaryOf(store, keyOf(id), Date.now());
    if (summary) return use(store, await withDriverSeen(store, summary as WorkstreamSummary));
    throw new BadInput(`there is no workstream ${JSON.stringify(id)}; "status --all" lists them`);
  });
}
