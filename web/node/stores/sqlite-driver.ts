// SQLite through `node:sqlite` where the runtime has it, and otherwise through `better-sqlite3`.
// This is the part of their interfaces that is the same, and both read and write the same files.
import { messageOf } from "../../host/errors.ts";
import { packageRequire } from "../runtime/package.ts";

export interface Statement<Row> {
  get(...values: unknown[]): Row | undefined;
  all(...values: unknown[]): Row[];
  run(...values: unknown[]): unknown;
}

export interface Database {
  prepare<Row>(sql: string): Statement<Row>;
  exec(sql: string): unknown;
  close(): unknown;
}

type Open = (path: string, readOnly: boolean) => Database;
type Driver<Options> = new (path: string, options: Options) => Database;

/** pnpm 10 runs no install script unless it is told to, and people turn them off in the others. */
const NO_DRIVER = `The SQLite store needs Node 22.13 or later, or else a built better-sqlite3. \
To build it, run "npm rebuild better-sqlite3 --ignore-scripts=false", "pnpm approve-builds" or \
"bun install --force". If it is missing, add better-sqlite3@12`;

let driver: Open | undefined;

export function loadDriver(): Open {
  driver ??= builtIn() ?? betterSqlite3();
  return driver;
}

/** A statement waits up to `timeoutMs` for another process's lock. */
export function connect(path: string, { timeoutMs = 0, readOnly = false }): Database {
  const db = loadDriver()(path, readOnly);
  db.exec(`PRAGMA busy_timeout = ${timeoutMs}`);
  return db;
}

export function transaction<T>(
  db: Database,
  mode: "DEFERRED" | "IMMEDIATE" | "EXCLUSIVE",
  work: () => T,
): T {
  db.exec(`BEGIN ${mode}`);
  try {
    const result = work();
    db.exec("COMMIT");
    return result;
  } catch (error) {
    rollBack(db, "ROLLBACK");
    throw error;
  }
}

/** False if there was nothing to roll back: some errors, such as a full disk, end the transaction. */
export function rollBack(db: Database, sql: string): boolean {
  try {
    db.exec(sql);
    return true;
  } catch {
    return false;
  }
}

function builtIn(): Open | undefined {
  type Module = { DatabaseSync: Driver<{ readOnly: boolean }> };
  const { emitWarning } = process;
  // Before 24.15, Node warns on loading that the module is experimental.
  process.emitWarning = () => {};
  try {
    const sqlite = process.getBuiltinModule?.("node:sqlite") as Module | undefined;
    return sqlite && ((path, readOnly) => new sqlite.DatabaseSync(path, { readOnly }));
  } finally {
    process.emitWarning = emitWarning;
  }
}

function betterSqlite3(): Open {
  try {
    const Sqlite: Driver<{ readonly: boolean; nativeBinding: string }> =
      packageRequire("better-sqlite3");
    const nativeBinding = packageRequire.resolve(
      "better-sqlite3/build/Release/better_sqlite3.node",
    );
    return (path, readonly) => new Sqlite(path, { readonly, nativeBinding });
  } catch (cause) {
    throw new Error(`${NO_DRIVER} (${messageOf(cause).replace(/\n.*/s, "")})`, { cause });
  }
}
