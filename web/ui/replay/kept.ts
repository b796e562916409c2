// The journals that were opened from files, each as one record of the IndexedDB store.
import type { Store, StoredRecord } from "../../host/store.ts";
import { indexedDbStore } from "../../host/stores/indexeddb.ts";
import { entryAt, type Journal, openJournal } from "./journal.ts";

const PREFIX = "kept-journal/";

export interface Kept {
  id: string;
  name: string;
  entries: number;
  /** The status and time of its last decision. */
  status: string;
  at: number;
}

export const isKept = (id: string): boolean => id.startsWith(PREFIX);

async function withStore<T>(use: (store: Store) => Promise<T>): Promise<T> {
  const store = await indexedDbStore("afterturn-replay");
  return use(store).finally(store.close);
}

const write = (id: string, fields: Omit<StoredRecord, "due">) =>
  withStore(async (store) => {
    for (;;) {
      const version = (await store.load(id))?.version ?? 0;
      if (await store.commit(id, version, { record: { ...fields, due: [] } })) return;
    }
  });

/** Gives its id. The same journal, opened again, takes the same place. */
export async function keep({ name, lines, steps }: Journal): Promise<string> {
  const { key, at, decision } = entryAt(lines, steps.length - 1);
  const id = `${PREFIX}${key}/${at}/${lines.length}`;
  const kept: Kept = { id, name, entries: lines.length, status: decision.status, at };
  const state = JSON.stringify({ name, lines });
  await write(id, { state, status: "kept", summary: JSON.stringify(kept) });
  return id;
}

/** A blank state stands for no record. */
export const remove = (id: string) => write(id, { state: "", status: "removed", summary: "" });

export async function openKept(id: string): Promise<Journal> {
  const stored = await withStore(async (store) => store.load(id));
  if (!stored?.state) throw new Error("This browser does not hold that journal");
  const { name, lines } = JSON.parse(stored.state);
  return openJournal(name, lines);
}

/** The latest first. */
export async function listKept(): Promise<Kept[]> {
  const { items } = await withStore(async (store) =>
    store.list({ status: "kept", limit: Number.MAX_SAFE_INTEGER }),
  );
  return items.map(({ summary }): Kept => JSON.parse(summary)).sort((a, b) => b.at - a.at);
}
