// The other conversations in a project's folder.

import type { Summary } from "../../../pkg/types.js";
import { pagesOf } from "../../host/changes.ts";
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { idOf, keyOf } from "../runtime/store.ts";
import { counterpartOf } from "./folders.ts";
import { eventIn } from "./intake.ts";
import { spooled, type ToolCall } from "./spool.ts";

const UNFINISHED = ["working", "checking", "waiting", "paused", "needs_human", "failed"];
/** A turn that has been silent for longer was probably abandoned. */
const LONGEST_TOOL_MS = 600_000;

/** The latest first. `prefix` is how their ids start. */
export async function unfinishedIn(store: Store, root: string, prefix = ""): Promise<Summary[]> {
  const found: Summary[] = [];
  for (const status of UNFINISHED) {
    for await (const { items } of pagesOf(store, { prefix: keyOf(prefix), status })) {
      found.push(...items.map(({ summary }): Summary => JSON.parse(summary)));
    }
  }
  const isHere = ({ dir, place }: Summary) => dir === root && place.startsWith("caller:hook");
  return found.filter(isHere).sort((a, b) => b.updated_at - a.updated_at);
}

export async function othersEditing(store: Store, id: string, root: string, since: number) {
  function isEditHere(call: ToolCall): boolean {
    const event = eventIn(call);
    const isEdit = event?.type === "tool_used" && event.kind !== "shell";
    return isEdit && !counterpartOf(root, call.edited ?? call.cwd);
  }
  for (const { key, status, updated_at } of await unfinishedIn(store, root)) {
    const earliest = status === "working" ? since - LONGEST_TOOL_MS : since;
    const calls = key === keyOf(id) ? undefined : [...spooled(idOf(key))];
    if (!calls || Math.max(updated_at, calls.at(-1)?.at ?? 0) < earliest) continue;
    if (calls.some(isEditHere) || (await viewOf(store, "workstream", key))?.has_edited) return true;
  }
  return false;
}
