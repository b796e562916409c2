import { expect, test } from "vitest";
import type { Store } from "../../web/host/store.ts";
import { connect } from "../../web/node/stores/sqlite-driver.ts";
import { openStore, temporaryFile } from "./support.ts";

/** `size` records at rest, then three that sort last, changed last and are due. */
async function filledStore(size: number) {
  const path = temporaryFile();
  const store = openStore(path);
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

type Filled = Awaited<ReturnType<typeof filledStore>>;
const list = async (store: Store, query: object) =>
  (await store.list({ ...query, limit: 3 })).items;

const queries: Record<string, (filled: Filled) => unknown> = {
  "an early prefix": ({ store }) => list(store, { prefix: "a/" }),
  "a late prefix": ({ store }) => list(store, { prefix: "z/" }),
  "a late cursor": ({ store, lateKey }) => list(store, { prefix: "a/", cursor: lateKey }),
  "a rare status": ({ store }) => list(store, { status: "active" }),
  "a common status": ({ store, lateKey }) => list(store, { status: "done", cursor: lateKey }),
  changedAfter: ({ store, changed }) => list(store, { changedAfter: changed }),
  due: ({ store }) => store.due(["any", "caller:1"], 10, 9),
};

/** The best of many runs, which a busy machine does not disturb. */
async function fastest(query: () => unknown) {
  let best = Infinity;
  for (let run = 0; run < 50; run++) {
    const start = performance.now();
    const found = await query();
    best = Math.min(best, performance.now() - start);
    expect(found).toHaveLength(3);
  }
  return best;
}

test("queries cost about the same at 100,000 records as at 100", async () => {
  const [small, large] = [await filledStore(100), await filledStore(100_000)];
  for (const [name, query] of Object.entries(queries)) {
    const slowdown = (await fastest(() => query(large))) / (await fastest(() => query(small)));
    // A scan is hundreds of times slower.
    expect(slowdown, name).toBeLessThan(15);
  }
});
