import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { AfterturnError, wrap } from "../errors.ts";
import type { Due, JournalEntry, ListPage, Store } from "../store.ts";
import { earliestDue } from "./due.ts";

const FORMAT = 1;

/** All of a record but its state, which a listing has no need to read. */
interface Head {
  key: string;
  version: number;
  status: string;
  summary: string;
  /** The store-wide number of the commit that last wrote it. */
  changed: number;
}

interface Schema extends DBSchema {
  heads: { key: string; value: Head; indexes: { changed: number } };
  states: { key: string; value: string };
  journal: { key: [string, number]; value: JournalEntry };
  /** Only for the records that have any, so that `due` never visits one at rest. */
  due: { key: string; value: [string, Due[]] };
}

/** A store in the browser's database of that name, which an origin's tabs and workers may share. */
export async function indexedDbStore(name = "afterturn"): Promise<Store & { close(): void }> {
  const db = await openDatabase(name);

  return {
    async load(key) {
      const tx = db.transaction(["heads", "states"]);
      const [head, state = ""] = await Promise.all([
        tx.objectStore("heads").get(key),
        tx.objectStore("states").get(key),
        tx.done,
      ]);
      return head && { version: head.version, state };
    },

    async commit(key, expectedVersion, { record, entry, pruneBefore }) {
      // Anything less than strict lets a power cut forget a commit whose effects have already run.
      const tx = db.transaction(db.objectStoreNames, "readwrite", { durability: "strict" });
      const write = async () => {
        const heads = tx.objectStore("heads");
        const [head, last] = await Promise.all([
          heads.get(key),
          heads.index("changed").openKeyCursor(null, "prev"),
        ]);
        if ((head?.version ?? 0) !== expectedVersion) return false;

        const { state, status, summary, due } = record;
        const changed = (last?.key ?? 0) + 1;
        const journal = tx.objectStore("journal");
        const times = tx.objectStore("due");
        await heads.put({ key, version: expectedVersion + 1, status, summary, changed });
        await tx.objectStore("states").put(state, key);
        if (entry) await journal.add(entry, [key, entry.seq]);
        if (pruneBefore !== undefined) await journal.delete(between(key, -Infinity, pruneBefore));
        await (due.length > 0 ? times.put([key, due], key) : times.delete(key));
        return true;
      };
      const [written] = await Promise.all([write(), tx.done]);
      return written;
    },

    journal: (key, after, limit) => db.getAll("journal", between(key, after, Infinity), limit),

    async list({ prefix = "", status, changedAfter, cursor, limit }) {
      const heads = db.transaction("heads").store;
      const last = await heads.index("changed").openKeyCursor(null, "prev");
      const resumes = cursor !== undefined && cursor >= prefix;
      const keys = IDBKeyRange.lowerBound(resumes ? cursor : prefix, resumes);

      async function* candidates() {
        if (changedAfter === undefined) {
          for await (const { value } of heads.iterate(keys)) yield value;
        } else {
          const since = IDBKeyRange.lowerBound(Number(changedAfter), true);
          const changed = await heads.index("changed").getAll(since);
          yield* changed
            .filter(({ key }) => keys.includes(key))
            .sort((a, b) => indexedDB.cmp(a.key, b.key));
        }
      }

      const items: ListPage["items"] = [];
      for await (const head of candidates()) {
        if (items.length === limit || !head.key.startsWith(prefix)) break;
        if (status !== undefined && head.status !== status) continue;
        items.push({ key: head.key, status: head.status, summary: head.summary });
      }
      return { items, cursor: items[limit - 1]?.key, changed: String(last?.key ?? 0) };
    },

    due: async (places, now, limit) => earliestDue(await db.getAll("due"), places, now, limit),

    async remove(key, expectedVersion) {
      const tx = db.transaction(db.objectStoreNames, "readwrite");
      const erase = async () => {
        if ((await tx.objectStore("heads").get(key))?.version !== expectedVersion) return false;
        for (const name of ["heads", "states", "due"] as const)
          await tx.objectStore(name).delete(key);
        await tx.objectStore("journal").delete(between(key, -Infinity, Infinity));
        return true;
      };
      const [erased] = await Promise.all([erase(), tx.done]);
      return erased;
    },

    close: () => db.close(),
  };
}

/** A record's journal entries, without those at either end. */
const between = (key: string, after: number, before: number) =>
  IDBKeyRange.bound([key, after], [key, before], true, true);

async function openDatabase(name: string): Promise<IDBPDatabase<Schema>> {
  try {
    const db: IDBPDatabase<Schema> = await openDB<Schema>(name, FORMAT, {
      upgrade(created) {
        created.createObjectStore("heads", { keyPath: "key" }).createIndex("changed", "changed");
        created.createObjectStore("states");
        created.createObjectStore("journal");
        created.createObjectStore("due");
      },
      // An open connection would leave another tab's upgrade or deletion waiting for ever.
      blocking: () => db.close(),
    });
    return db;
  } catch (cause) {
    if ((cause as Error).name !== "VersionError") throw wrap("store_failed", cause);
    const hint = `the database "${name}" has a format newer than ${FORMAT}; upgrade Afterturn`;
    throw new AfterturnError({ code: "newer_format", path: "", hint }, { cause });
  }
}
