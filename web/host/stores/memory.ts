import type { Due, JournalEntry, Store } from "../store.ts";
import { earliestDue } from "./due.ts";

interface Row {
  key: string;
  version: number;
  state: string;
  status: string;
  summary: string;
  /** The store-wide number of the commit that last wrote this row. */
  changed: number;
  journal: JournalEntry[];
}

/** A store that lives as long as the process. Every method answers synchronously. */
export function memoryStore(): Store {
  const rows = new Map<string, Row>();
  // Kept apart so that `due` never visits a record at rest.
  const dueByKey = new Map<string, Due[]>();
  let commits = 0;

  return {
    load(key) {
      const row = rows.get(key);
      return row && { version: row.version, state: row.state };
    },

    commit(key, expectedVersion, { record, entry, pruneBefore }) {
      const previous = rows.get(key);
      if ((previous?.version ?? 0) !== expectedVersion) return false;

      let journal = previous?.journal ?? [];
      if (entry) journal.push({ ...entry });
      if (pruneBefore !== undefined) journal = journal.filter(({ seq }) => seq >= pruneBefore);

      const { state, status, summary } = record;
      const version = expectedVersion + 1;
      rows.set(key, { key, version, state, status, summary, changed: ++commits, journal });

      const due = record.due.map((one) => ({ ...one }));
      if (due.length > 0) dueByKey.set(key, due);
      else dueByKey.delete(key);
      return true;
    },

    journal(key, after, limit) {
      return (rows.get(key)?.journal ?? [])
        .filter(({ seq }) => seq > after)
        .slice(0, limit)
        .map((entry) => ({ ...entry }));
    },

    list({ prefix = "", status, changedAfter = "0", cursor, limit }) {
      const items = [...rows.values()]
        .filter(
          (row) =>
            row.changed > Number(changedAfter) &&
            row.key.startsWith(prefix) &&
            (status === undefined || row.status === status) &&
            (cursor === undefined || row.key > cursor),
        )
        .sort((a, b) => (a.key < b.key ? -1 : 1))
        .slice(0, limit)
        .map(({ key, status, summary }) => ({ key, status, summary }));
      return { items, cursor: items[limit - 1]?.key, changed: String(commits) };
    },

    remove(key, expectedVersion) {
      if (rows.get(key)?.version !== expectedVersion) return false;
      dueByKey.delete(key);
      return rows.delete(key);
    },

    due: (places, now, limit) => earliestDue(dueByKey, places, now, limit),
  };
}
