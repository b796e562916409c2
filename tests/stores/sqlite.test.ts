import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import { connect } from "../../web/node/stores/sqlite-driver.ts";
import { openDatabase } from "../../web/node/stores/sqlite-file.ts";
import { compileStore, openStore, temporaryFile, temporaryFolder } from "./support.ts";

const record = { state: "s", status: "active", summary: "", due: [] };
const modeOf = (path: string) => statSync(path).mode & 0o777;

function execute(path: string, sql: string) {
  const db = connect(path, {});
  db.exec(sql);
  db.close();
}

test("a commit survives closing and reopening", () => {
  const path = temporaryFile();
  const first = sqliteStore(path);
  first.commit("a", 0, { record, entry: { seq: 1, text: "one" } });
  first.close();
  const second = openStore(path);
  expect(second.load("a")).toEqual({ version: 1, state: "s" });
  expect(second.journal("a", 0, 9)).toEqual([{ seq: 1, text: "one" }]);
});

test("a new and an existing file both use WAL and sync every commit", () => {
  const path = temporaryFile();
  for (const db of [openDatabase(path), openDatabase(path)]) {
    onTestFinished(() => void db.close());
    expect(db.prepare("PRAGMA journal_mode").get().journal_mode).toBe("wal");
    expect(db.prepare("PRAGMA synchronous").get().synchronous).toBe(2);
  }
});

test("the folder and every file in it are private", async () => {
  const folder = join(temporaryFolder(), "new", "state");
  await openStore(join(folder, "state.db")).commit("a", 0, { record });
  expect(modeOf(folder)).toBe(0o700);
  expect(readdirSync(folder).map((name) => [name, modeOf(join(folder, name))])).toEqual([
    ["state.db", 0o600],
    ["state.db-shm", 0o600],
    ["state.db-wal", 0o600],
  ]);
});

test("a commit that fails part of the way writes nothing, and spoils no other", async () => {
  const store = openStore(temporaryFile());
  const entry = { seq: 1, text: "one" };
  const [before, failing, after] = [
    store.commit("a", 0, { record, entry }),
    store.commit("a", 1, { record: { ...record, state: "t" }, entry }),
    store.commit("b", 0, { record, entry }),
  ];
  await expect(failing).rejects.toThrow(/UNIQUE/);
  expect([await before, await after]).toEqual([true, true]);
  expect(store.load("a")).toEqual({ version: 1, state: "s" });
});

test.each([
  {
    file: "in a newer format",
    make: (path: string) => execute(path, "PRAGMA user_version = 2"),
    cause: "its format is 2 and this version reads 1; upgrade Afterturn",
  },
  {
    file: "of another program",
    make: (path: string) => execute(path, "CREATE TABLE songs (title)"),
    cause: "it is another program's database",
  },
  {
    file: "that is no database",
    make: (path: string) => writeFileSync(path, "Dear diary, ".repeat(100)),
    cause: "file is not a database",
  },
])("a file $file is refused untouched", ({ make, cause }) => {
  const path = temporaryFile();
  make(path);
  const snapshot = () => [readFileSync(path), modeOf(path), readdirSync(dirname(path))];
  const before = snapshot();
  expect(() => sqliteStore(path)).toThrow(new RegExp(`^Cannot open the store ${path}: ${cause}$`));
  expect(snapshot()).toEqual(before);
});

test("a folder that cannot be made is named with the cause", () => {
  const obstacle = temporaryFile();
  writeFileSync(obstacle, "");
  const path = join(obstacle, "folder", "state.db");
  expect(() => sqliteStore(path)).toThrow(new RegExp(`^Cannot open the store ${path}: ENOTDIR.*$`));
});

test("without a driver the module loads, and opening says what to install", () => {
  const path = temporaryFile();
  const script = `
    import { sqliteStore } from ${JSON.stringify(compileStore({ withDriver: false }))};
    process.getBuiltinModule = undefined;
    try { sqliteStore(${JSON.stringify(path)}) } catch (error) { console.log(error.message) }`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    encoding: "utf8",
    env: {},
  });
  expect(stdout).toMatch(
    /^The SQLite store needs Node 22.13 .*npm rebuild.*pnpm approve-builds.*\n$/,
  );
  expect(existsSync(path)).toBe(false);
});

test("a mark from another store misses nothing", async () => {
  const store = openStore(temporaryFile());
  await store.commit("a", 0, { record });
  for (const changedAfter of ["41", "1.5@7:7:"]) {
    expect(store.list({ changedAfter, limit: 9 }).items).toMatchObject([{ key: "a" }]);
  }
});
