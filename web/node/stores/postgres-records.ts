import type { ListPage, ListQuery, Store } from "../../host/store.ts";
import { gather } from "./gather.ts";
import { commitsIn } from "./postgres-commits.ts";
import type { Database } from "./postgres-database.ts";
import { bytes, JOBS } from "./postgres-schema.ts";

const LOADS = 16;

/** No UTF-8 text holds this byte, which therefore sorts after whatever may follow a prefix. */
const LAST_BYTE = Buffer.of(0xff);

// Transactions commit out of order, so no counter can say what a reader has seen. Its snapshot can,
// but only while the server runs: a crash, a failover or a restore can reuse transaction ids.
// When only a connection's process crashes, the server keeps its start time, but replays its log.
const MARK = `concat(
  extract(epoch FROM pg_postmaster_start_time()), '.', pg_last_wal_replay_lsn() - '0/0',
  '@', pg_current_snapshot())`;
const PARTS_OF_MARK = /^([\d.]+@)\d+:(\d{1,18}):(\d{1,18}(?:,\d{1,18})*)?$/;

const UNSEEN = `(
  SELECT key, status, summary FROM afterturn.records
  WHERE changed >= $6 AND changed < pg_snapshot_xmax(pg_current_snapshot()) OR changed = ANY ($7)
  OFFSET 0 -- Keeps the planner from walking every key in order.
)`;

/** The mark comes from the page's own statement, and even if the page is empty. */
const pageOf = (source: string): string => `
  SELECT mark, page.* FROM (SELECT ${MARK} AS mark) AS marks LEFT JOIN (
    SELECT key, status, summary FROM ${source} AS records
    WHERE key >= $1 AND key < $2 AND ($3::bytea IS NULL OR key > $3)
      AND ($4::bytea IS NULL OR status = $4)
    ORDER BY key LIMIT $5
  ) AS page ON true ORDER BY key`;

const REMOVE = `
  WITH gone AS (DELETE FROM afterturn.records WHERE key = $1 AND version = $2 RETURNING key),
    entries AS (DELETE FROM afterturn.journal WHERE key IN (SELECT key FROM gone)),
    times AS (DELETE FROM afterturn.due WHERE key IN (SELECT key FROM gone) RETURNING queue, job),
    jobs AS (DELETE FROM ${JOBS}.job AS old USING times WHERE old.name = times.queue AND old.id = times.job)
  SELECT key FROM gone`;

type PageRow = { mark: string; key: Buffer | null; status: Buffer; summary: Buffer };

export function recordsIn(db: Database): Store {
  async function list(query: ListQuery): Promise<ListPage> {
    const { prefix = "", status, changedAfter = "", cursor, limit } = query;
    const [, start, next, running = ""] = changedAfter.match(PARTS_OF_MARK) ?? [];
    const rows = await db.query<PageRow>(pageOf(start ? UNSEEN : "afterturn.records"), [
      bytes(prefix),
      Buffer.concat([bytes(prefix), LAST_BYTE]),
      cursor === undefined ? null : bytes(cursor),
      status === undefined ? null : bytes(status),
      limit,
      ...(start ? [next, running.split(",").filter(Boolean)] : []),
    ]);
    const changed = rows[0]?.mark ?? "";
    if (start && !changed.startsWith(start)) return list({ ...query, changedAfter: undefined });
    const items = rows.flatMap(({ key, status, summary }) =>
      key ? { key: String(key), status: String(status), summary: String(summary) } : [],
    );
    return { items, cursor: items[limit - 1]?.key, changed };
  }

  const loads = gather<string, Awaited<ReturnType<Store["load"]>>>(LOADS, async (batch) => {
    const rows = await db.query<{ key: Buffer; version: string; state: Buffer }>(
      "SELECT key, version, state FROM afterturn.records WHERE key = ANY ($1)",
      [batch.map(({ input }) => bytes(input))],
    );
    for (const { input, resolve } of batch) {
      const row = rows.find(({ key }) => key.equals(bytes(input)));
      resolve(row && { version: Number(row.version), state: String(row.state) });
    }
  });

  return {
    load: loads.call,
    commit: commitsIn(db),

    async journal(key, after, limit) {
      const rows = await db.query<{ seq: string; text: Buffer }>(
        "SELECT seq, text FROM afterturn.journal WHERE key = $1 AND seq > $2 ORDER BY seq LIMIT $3",
        [bytes(key), after, limit],
      );
      return rows.map(({ seq, text }) => ({ seq: Number(seq), text: String(text) }));
    },

    list,
    due: dueIn(db),
    remove: async (key, version) => (await db.query(REMOVE, [bytes(key), version])).length > 0,
  };
}

/** `Store.due`, over the rows of `due` that meet an SQL condition. */
export function dueIn(db: Database, condition = "true"): Store["due"] {
  const text = `
    SELECT key, min(at) AS at FROM afterturn.due
    WHERE place = ANY ($1) AND (at <= $2 OR since > $2) AND ${condition}
    GROUP BY key ORDER BY 2, key LIMIT $3`;
  return async (places, now, limit) => {
    const rows = await db.query<{ key: Buffer; at: number }>(text, [places.map(bytes), now, limit]);
    return rows.map(({ key, at }) => ({ key: String(key), at }));
  };
}
