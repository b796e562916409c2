// Whether each of the SQLite store's queries costs the same at 100,000 records as at 100.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sqliteStore } from "../dist/node/index.js";
import { connect } from "../dist/node/stores/sqlite-driver.js";
import { report } from "./support.mjs";

const folder = mkdtempSync(join(tmpdir(), "afterturn-queries-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** `size` records at rest, then three that sort last, changed last and are due. */
async function filledStore(size) {
  const path = join(folder, `${size}.db`);
  const store = sqliteStore(path);
  // In one statement, since the store would sync the disk for each record.
  const db = connect(path, {});
  db.exec(`
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${size})
      INSERT INTO records (key, version, changed, status, summary, state)
      SELECT printf('a/%06d', i), 1, i, 'done', '{}', '{}' FROM n;
      INSERT INTO due (key, place, at, since) SELECT key, 'any', 9000, 0 FROM records;`);
  db.close();
  const { changed } = await store.list({ limit: 1 });
  const due = [{ place: "any", at: 5, since: 0 }];
  for (const key of ["z/1", "z/2", "z/3"]) {
    await store.commit(key, 0, { record: { state: "", status: "active", summary: "", due } });
  }
  return { store, changed, lateKey: `a/${String(size - 5).padStart(6, "0")}` };
}

const list = async (store, query) => (await store.list({ ...query, limit: 3 })).items;

const queries = {
  "an early prefix": ({ store }) => list(store, { prefix: "a/" }),
  "a late prefix": ({ store }) => list(store, { prefix: "z/" }),
  "a late cursor": ({ store, lateKey }) => list(store, { prefix: "a/", cursor: lateKey }),
  "a rare status": ({ store }) => list(store, { status: "active" }),
  "a common status": ({ store, lateKey }) => list(store, { status: "done", cursor: lateKey }),
  changedAfter: ({ store, changed }) => list(store, { changedAfter: changed }),
  due: ({ store }) => store.due(["any", "caller:1"], 10, 9),
};

/** The best of many runs, which a busy machine does not disturb. */
async function fastest(query) {
  let best = Infinity;
  for (let run = 0; run < 50; run++) {
    const start = performance.now();
    const found = await query();
    best = Math.min(best, performance.now() - start);
    assert.equal(found.length, 3);
  }
  return best;
}

const [small, large] = [await filledStore(100), await filledStore(100_000)];
const slowdowns = [];
for (const query of Object.values(queries)) {
  slowdowns.push((await fastest(() => query(large))) / (await fastest(() => query(small))));
}
// A scan is hundreds of times slower.
report("sqlite_query_slowdown", Math.max(...slowdowns), { atMost: 15 });
