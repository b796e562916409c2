// Stored records, read through the core's typed views.

import type { Summary, View } from "../../pkg/types.js";
import { pagesOf } from "./changes.ts";
import { core } from "./core.ts";
import { isDamage, messageOf } from "./errors.ts";
import { fromStore } from "./records.ts";
import type { Store } from "./store.ts";

type Kind = View["kind"];
export type ViewOf<K extends Kind> = Extract<View, { kind: K }>;

const isOfKind = <K extends Kind>(view: View, kind: K): view is ViewOf<K> => view.kind === kind;

/** Nothing if the record is of another kind. Throws if it is damaged. */
export function viewIn<K extends Kind>(kind: K, key: string, stored: string) {
  const view = core(({ view_record }) => view_record(key, stored));
  return isOfKind(view, kind) ? view : undefined;
}

/** Nothing if there is no such record of this kind. Throws if it is damaged. */
export async function viewOf<K extends Kind>(store: Store, kind: K, key: string) {
  const stored = (await fromStore(() => store.load(key)))?.state;
  return stored ? viewIn(kind, key, stored) : undefined;
}

/** No host can drive it, so it has no place. */
export const isUnreadable = ({ place }: Summary): boolean => place === "";

/** A damaged record must neither hide the rest nor go unseen. */
export const unreadable = (summary: Summary, cause: unknown): Summary => ({
  ...summary,
  place: "",
  status: "needs_human",
  reasons: [{ code: "read_failed", message: `Its record cannot be read: ${messageOf(cause)}` }],
  due_at: null,
});

/** A stored summary as it reads at `now`. */
export function summaryAt(key: string, stored: string, now: number): Summary & { id: string } {
  const id = key.slice(key.indexOf("/") + 1);
  try {
    return { id, ...core(({ view_summary }) => view_summary(stored, now)) };
  } catch (error) {
    if (!isDamage(error)) throw error;
    return {
      id,
      ...unreadable({ key, title: id, dir: null, turns: 0, updated_at: now } as Summary, error),
    };
  }
}

/** Why the record cannot be read, if it cannot. */
export async function damageOf(store: Store, key: string): Promise<unknown> {
  const stored = (await fromStore(() => store.load(key)))?.state;
  try {
    if (stored !== undefined) core(({ view_record }) => view_record(key, stored));
    return undefined;
  } catch (error) {
    return isDamage(error) ? error : undefined;
  }
}

/** A summary is stored beside its record, and so outlives damage to it. */
export async function withDamageSeen(store: Store, summary: Summary): Promise<Summary> {
  const damage = await damageOf(store, summary.key);
  return damage ? unreadable(summary, damage) : summary;
}

/** How each record whose key starts with `prefix` stands at `now`, in key order. */
export async function* summariesOf(store: Store, prefix: string, now: number, limit = 500) {
  for await (const { items } of pagesOf(store, { prefix }, limit)) {
    for (const { key, summary } of items) yield summaryAt(key, summary, now);
  }
}

export async function summaryOf(store: Store, key: string, now: number) {
  // Keys come in order, so if this one exists it is the first with its prefix.
  const { value } = await summariesOf(store, key, now, 1).next();
  return value?.key === key ? withDamageSeen(store, value) : undefined;
}
