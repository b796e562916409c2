// A wake is a turn that a harness has yet to acknowledge. It is kept in its workstream's record, so
// it outlasts any process.
import type { Turn } from "../../../pkg/types.js";
import { changesOf } from "../../host/changes.ts";
import { hasCode } from "../../host/errors.ts";
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { idOf, keyOf } from "../runtime/store.ts";
import { logError } from "./context.ts";

export type Wake = Turn & { workstream: string };

/** The wake that a workstream is waiting to have acknowledged. */
export async function wakeOf(store: Store, id: string): Promise<Wake | undefined> {
  const wake = (await viewOf(store, "workstream", keyOf(id)))?.wake;
  return wake ? { workstream: id, ...wake } : undefined;
}

/** The workstreams that changed after `changedAfter` and have a wake, and the mark for next time. */
export async function wokenSince(store: Store, prefix: string, changedAfter: string | undefined) {
  const ids: string[] = [];
  const query = { prefix: keyOf(prefix), changedAfter };
  const mark = await changesOf(store, query, async ({ key, status }) => {
    if (status !== "working" && status !== "paused") return;
    try {
      const id = idOf(key);
      if (await wakeOf(store, id)) ids.push(id);
    } catch (error) {
      if (hasCode(error, "store_failed")) throw error;
      // One damaged record must not hold up the wakes of the rest.
      logError(error, key);
    }
  });
  return { ids, mark };
}
