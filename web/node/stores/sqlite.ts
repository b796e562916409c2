// The default store. Like postgres.ts, it implements the port in web/host/store.ts and passes the
// contract suite. It needs a path, and one of the drivers in sqlite-driver.ts.
//
// A commit is all or nothing, is durable before it resolves, and loses to any other commit of the same
// version. State is never parsed here, and a file of a newer format is refused untouched.
import type { Commit, JournalEntry, ListPage, ListQuery, Store } from "../../host/store.ts";
import { batchWrites } from "./sqlite-batch.ts";
import { transaction } from "./sqlite-driver.ts";
import { openDatabase } from "./sqlite-file.ts";

const LAST_CHANGE = "SELECT coalesce(max(changed), 0) AS changed FROM records";

// A range, so that no character is a wildcard. No UTF-8 text holds the byte FF, which therefore
// sorts after whatever may follow the prefix.
const IN_PAGE = `
  key >= max(@prefix, coalesce(@cursor, '')) AND key IS NOT @cursor
  AND key < @prefix || CAST(x'ff' AS TEXT)`;

/** A store in one SQLite file, which the processes of a machine may share. */
export function sqliteStore(path: string): Store & { close(): void } {
  const db = openDatabase(path);

  const selectRecord = db.prepare<{ version: number; state: string }>(
    "SELECT version, state FROM records WHERE key = ?",
  );
  const selectVersion = db.prepare<{ version: number }>(
    "SELECT version FROM records WHERE key = ?",
  );
  const selectLastChange = db.prepare<{ changed: number }>(LAST_CHANGE);
  const writeRecord = db.prepare(
    `REPLACE INTO records (key, version, changed, status, summary, state)
     VALUES (?, ?, (${LAST_CHANGE}) + 1, ?, ?, ?)`,
  );

  const selectEntries = db.prepare<JournalEntry>(
    "SELECT seq, text FROM journal WHERE key = ? AND seq > ? ORDER BY seq LIMIT ?",
  );
  const insertEntry = db.prepare("INSERT INTO journal (key, seq, text) VALUES (?, ?, ?)");
  const deleteEntries = db.prepare("DELETE FROM journal WHERE key = ? AND seq < ?");

  const selectDue = db.prepare<{ key: string; at: number }>(
    `SELECT key, min(at) AS at FROM (
       SELECT key, at FROM due WHERE place IN (SELECT value FROM json_each(@places)) AND at <= @now
       UNION ALL
       SELECT key, at FROM due WHERE place IN (SELECT value FROM json_each(@places)) AND since > @now
     ) GROUP BY key ORDER BY 2, key LIMIT @limit`,
  );
  const insertDue = db.prepare("INSERT INTO due (key, place, at, since) VALUES (?, ?, ?, ?)");
  const deleteDue = db.prepare("DELETE FROM due WHERE key = ?");

  const selectPage = (source: string) =>
    db.prepare<ListPage["items"][number]>(
      `SELECT key, status, summary FROM ${source} AND ${IN_PAGE} ORDER BY key LIMIT @limit`,
    );
  const pageByKey = selectPage("records WHERE true");
  const pageByStatus = selectPage("records INDEXED BY records_by_status WHERE status = @status");
  const pageByChange = selectPage(
    `records INDEXED BY records_by_change
     WHERE changed > @changedAfter AND (@status IS NULL OR status = @status)`,
  );

  const writes = batchWrites<boolean>(db);
  function commit(key: string, expectedVersion: number, change: Commit): boolean {
    if ((selectVersion.get(key)?.version ?? 0) !== expectedVersion) return false;
    const { record, entry, pruneBefore } = change;
    writeRecord.run(key, expectedVersion + 1, record.status, record.summary, record.state);
    if (entry) insertEntry.run(key, entry.seq, entry.text);
    if (pruneBefore !== undefined) deleteEntries.run(key, pruneBefore);
    deleteDue.run(key);
    for (const { place, at, since } of record.due) insertDue.run(key, place, at, since);
    return true;
  }

  function remove(key: string, expectedVersion: number): boolean {
    if (selectVersion.get(key)?.version !== expectedVersion) return false;
    for (const table of ["records", "journal", "due"]) {
      db.prepare(`DELETE FROM ${table} WHERE key = ?`).run(key);
    }
    return true;
  }

  function list({ prefix = "", status, changedAfter, cursor, limit }: ListQuery): ListPage {
    const changed = selectLastChange.get()?.changed ?? 0;
    const page = { prefix, cursor: cursor ?? null, limit };
    // Any other mark is from another store, and says nothing of what was seen in this one.
    const isOwnMark = Number(changedAfter) <= changed;
    const items = isOwnMark
      ? pageByChange.all({ ...page, status: status ?? null, changedAfter: Number(changedAfter) })
      : status === undefined
        ? pageByKey.all(page)
        : pageByStatus.all({ ...page, status });
    return { items, cursor: items[limit - 1]?.key, changed: String(changed) };
  }

  let isOpen = true;
  return {
    load: (key) => selectRecord.get(key),
    commit: (key, expectedVersion, change) =>
      writes.call(() => commit(key, expectedVersion, change)),
    journal: (key, after, limit) => selectEntries.all(key, after, limit),
    list: (query) => transaction(db, "DEFERRED", () => list(query)),
    due: (places, now, limit) => selectDue.all({ places: JSON.stringify(places), now, limit }),
    remove: (key, expectedVersion) => writes.call(() => remove(key, expectedVersion)),
    close() {
      writes.flush();
      // `node:sqlite` refuses a second close.
      if (isOpen) db.close();
      isOpen = false;
    },
  };
}
