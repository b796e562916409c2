import { Socket } from "node:net";
import type { Pool, PoolClient, QueryResultRow } from "pg";
import { messageOf } from "../../host/errors.ts";
import { loadBoss, loadPg } from "./postgres-peers.ts";
import { FORMAT, JOBS, SCHEMA } from "./postgres-schema.ts";

/** A server that has vanished without closing its connections must not hold a caller for ever. */
const TIMEOUT_MS = 20_000;
/** Any number that no other program takes for an advisory lock. */
const SCHEMA_LOCK = 0x61_66_74_65_72_74;

/** A raw "/", "?" or "#" in a password would make its rest a database's name, which errors quote. */
const WELL_FORMED = /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/i;

export interface Database {
  query<Row extends QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]>;
  /** A transaction that excludes every other process's change to the schema. */
  changingSchema(change: (client: PoolClient) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

/** Connects, and creates the schema if need be. Any number of processes may do so at once. */
export async function connect(url: string): Promise<Database> {
  if (!WELL_FORMED.test(url)) {
    throw new Error(
      'Cannot open the PostgreSQL store: expected postgres://USER:PASSWORD@HOST/DATABASE, with any "/", "?", "#" or "@" in a part percent-encoded',
    );
  }
  const pg = await loadPg();
  let latest: Socket | undefined;
  const db = databaseOn(
    new pg.Pool({
      connectionString: url,
      fallback_application_name: "afterturn",
      connectionTimeoutMillis: TIMEOUT_MS,
      query_timeout: TIMEOUT_MS,
      keepAlive: true,
      allowExitOnIdle: true,
      stream() {
        latest = new Socket();
        return latest;
      },
    }),
  );
  try {
    await setUp(db);
    return db;
  } catch (error) {
    await db.close();
    // pg leaves it open if its own side gives up a login, as it does without a password.
    latest?.destroy();
    // Without its cause, whose fields can hold the address.
    throw new Error(`Cannot open the PostgreSQL store: ${describe(error)}`);
  }
}

/** When every address of a host refuses, Node's error has no message of its own. */
const describe = (error: unknown): string =>
  messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\n.*/s, "");

function databaseOn(pool: Pool): Database {
  // A broken connection fails its query, if it has one, and the pool then makes another.
  const ignore = () => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return {
    async query(text, values) {
      try {
        return (await pool.query(text, values)).rows;
      } catch (cause) {
        throw new Error(describe(cause), { cause });
      }
    },
    async changingSchema(change) {
      const client = await pool.connect();
      try {
        await client.query("BEGIN ISOLATION LEVEL READ COMMITTED");
        await client.query("SELECT pg_advisory_xact_lock($1)", [SCHEMA_LOCK]);
        await change(client);
        await client.query("COMMIT");
      } finally {
        // Closing it rolls back whatever failed.
        client.release(true);
      }
    },
    close: () => pool.end(),
  };
}

async function setUp(db: Database): Promise<void> {
  if (!(await needsSchema(db.query))) return;
  const jobs = (await loadBoss()).getConstructionPlans(JOBS);
  await db.changingSchema(async (client) => {
    if (!(await needsSchema(async (text) => (await client.query(text)).rows))) return;
    // pg-boss's part ends with a COMMIT, so it comes last.
    await client.query(SCHEMA + jobs);
  });
}

/** Only reads, so a database that it refuses is left as it was. */
async function needsSchema(query: (text: string) => Promise<QueryResultRow[]>): Promise<boolean> {
  const tables = await query("SELECT tablename FROM pg_tables WHERE schemaname = 'afterturn'");
  if (tables.length === 0) return true;
  if (!tables.some(({ tablename }) => tablename === "format")) {
    throw new Error('its schema "afterturn" is another program\'s');
  }
  const format = (await query("SELECT format FROM afterturn.format"))[0]?.format;
  if (format === FORMAT) return false;
  throw new Error(`its format is ${format} and this version reads ${FORMAT}; upgrade Afterturn`);
}
