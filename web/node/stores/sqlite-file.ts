import { chmodSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import type Sqlite from "better-sqlite3";

const FORMAT = 1;
const BUSY_TIMEOUT_MS = 10_000;
const RETRY_PAUSE_MS = 5;
/** The driver's own search for it costs a hook 3 ms. */
const BINARY = "better-sqlite3/build/Release/better_sqlite3.node";

const load = createRequire(import.meta.url);

// `state` comes last so that reading the other columns never walks its overflow pages.
const SCHEMA = `
  CREATE TABLE records (
    key TEXT NOT NULL PRIMARY KEY,
    version INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    status TEXT NOT NULL,
    summary TEXT NOT NULL,
    state TEXT NOT NULL
  );
  CREATE INDEX records_by_status ON records (status, key);
  CREATE INDEX records_by_change ON records (changed, key);

  CREATE TABLE journal (
    key TEXT NOT NULL,
    seq INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (key, seq)
  );

  CREATE TABLE due (
    key TEXT NOT NULL,
    place TEXT NOT NULL,
    at INTEGER NOT NULL,
    since INTEGER NOT NULL
  );
  CREATE INDEX due_by_key ON due (key);
  CREATE INDEX due_by_at ON due (place, at);
  CREATE INDEX due_by_since ON due (place, since);

  PRAGMA user_version = ${FORMAT};
`;

/** Opens the store's database, creating it if need be. Any number of processes may do so at once. */
export function openDatabase(path: string): Sqlite.Database {
  const Database = loadDriver();
  const nativeBinding = fromDriver(() => load.resolve(BINARY));
  const file = resolve(path);
  let db: Sqlite.Database | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    db = new Database(file, { timeout: BUSY_TIMEOUT_MS, nativeBinding });
    setUp(db);
    return db;
  } catch (cause) {
    db?.close();
    throw new Error(`Cannot open the store ${file}: ${firstLine(cause)}`, { cause });
  }
}

/** Gives the space of deleted records back to the disk. */
export function shrinkDatabase(path: string): void {
  const db = openDatabase(path);
  try {
    db.exec("VACUUM");
    db.pragma("wal_checkpoint(TRUNCATE)");
  } finally {
    db.close();
  }
}

export const loadDriver = (): typeof Sqlite => fromDriver(() => load("better-sqlite3"));

function fromDriver<T>(get: () => T): T {
  try {
    return get();
  } catch (cause) {
    throw new Error(
      `The SQLite store needs better-sqlite3: run "npm install better-sqlite3@12" (${firstLine(cause)})`,
      { cause },
    );
  }
}

function setUp(db: Sqlite.Database): void {
  const isNew = needsSchema(db);
  // Before the first write: SQLite gives its side files the mode of the database.
  if (isNew) chmodSync(db.name, 0o600);
  switchToWal(db);
  // Anything less lets a power cut forget a commit whose effects have already run.
  db.pragma("synchronous = FULL");
  if (isNew) {
    db.transaction(() => {
      if (needsSchema(db)) db.exec(SCHEMA);
    }).immediate();
  }
}

/** Only reads, so a database that it refuses is left as it was. */
function needsSchema(db: Sqlite.Database): boolean {
  const { format, objects } = db
    .prepare(
      `SELECT user_version AS format, (SELECT count(*) FROM sqlite_schema) AS objects
       FROM pragma_user_version`,
    )
    .get() as { format: number; objects: number };
  if (format > FORMAT) {
    throw new Error(`its format is ${format} and this version reads ${FORMAT}; upgrade Afterturn`);
  }
  if (format < FORMAT && objects > 0) throw new Error("it is another program's database");
  return format < FORMAT;
}

/** The switch upgrades a read lock, and there SQLite fails at once instead of waiting its turn. */
function switchToWal(db: Sqlite.Database): void {
  // Not `performance`, whose first use costs a hook 2 ms.
  const deadline = process.uptime() + BUSY_TIMEOUT_MS / 1000;
  for (;;) {
    try {
      db.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      const busy = (error as { code: string }).code.startsWith("SQLITE_BUSY");
      if (!busy || process.uptime() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_PAUSE_MS);
    }
  }
}

function firstLine(error: unknown): string {
  return (error as Error).message.replace(/\n.*/s, "");
}
