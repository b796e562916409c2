import { chmodSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { connect, type Database, loadDriver, transaction } from "./sqlite-driver.ts";

const FORMAT = 1;
const BUSY_TIMEOUT_MS = 10_000;
const RETRY_PAUSE_MS = 5;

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
export function openDatabase(path: string): Database {
  // Without a driver, nothing is created.
  loadDriver();
  const file = resolve(path);
  let db: Database | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    db = connect(file, { timeoutMs: BUSY_TIMEOUT_MS });
    setUp(db, file);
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
    db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  } finally {
    db.close();
  }
}

function setUp(db: Database, file: string): void {
  const isNew = needsSchema(db);
  // Before the first write: SQLite gives its side files the mode of the database.
  if (isNew) chmodSync(file, 0o600);
  switchToWal(db);
  // Anything less lets a power cut forget a commit whose effects have already run.
  db.exec("PRAGMA synchronous = FULL");
  if (isNew) {
    transaction(db, "IMMEDIATE", () => {
      if (needsSchema(db)) db.exec(SCHEMA);
    });
  }
}

/** Only reads, so a database that it refuses is left as it was. */
function needsSchema(db: Database): boolean {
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
function switchToWal(db: Database): void {
  // Not `performance`, whose first use costs a hook 2 ms.
  const deadline = process.uptime() + BUSY_TIMEOUT_MS / 1000;
  for (;;) {
    try {
      db.exec("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      const busy = firstLine(error).includes("database is locked");
      if (!busy || process.uptime() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_PAUSE_MS);
    }
  }
}

function firstLine(error: unknown): string {
  return (error as Error).message.replace(/\n.*/s, "");
}
