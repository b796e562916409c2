import { describe, expect, test } from "vitest";
import type { Store } from "../../web/host/store.ts";
import { storeContract } from "../../web/host/stores/contract.ts";
import { memoryStore } from "../../web/host/stores/memory.ts";
import { openStore, temporaryFile } from "./support.ts";

/** Answers a turn of the event loop late, as a store across a network would. */
function delayed(store: Store): Store {
  const later = () => new Promise((resolve) => setImmediate(resolve));
  return {
    load: (...args) => later().then(() => store.load(...args)),
    commit: (...args) => later().then(() => store.commit(...args)),
    journal: (...args) => later().then(() => store.journal(...args)),
    list: (...args) => later().then(() => store.list(...args)),
    due: (...args) => later().then(() => store.due(...args)),
  };
}

describe.each([
  ["memory", memoryStore],
  ["asynchronous", () => delayed(memoryStore())],
  ["SQLite", () => openStore(temporaryFile())],
])("the %s store", (_name, open) => {
  for (const { name, run } of storeContract) test(name, () => run(open()));
});

const faults: { fault: string; caughtBy: string; patch(store: Store): Partial<Store> }[] = [
  {
    fault: "cuts keys at 255 characters",
    caughtBy: "long keys are kept whole",
    patch: (store) => ({
      load: (key) => store.load(key.slice(0, 255)),
      commit: (key, ...rest) => store.commit(key.slice(0, 255), ...rest),
    }),
  },
  {
    fault: "ignores the expected version",
    caughtBy: "a commit at the wrong version writes nothing",
    patch: (store) => ({
      commit: async (key, _version, change) =>
        store.commit(key, (await store.load(key))?.version ?? 0, change),
    }),
  },
  {
    fault: "checks the version outside its write",
    caughtBy: "exactly one of several simultaneous commits wins",
    patch: (store) => ({
      async commit(key, version, change) {
        if (((await store.load(key))?.version ?? 0) !== version) return false;
        await store.commit(key, version, change);
        return true;
      },
    }),
  },
  {
    fault: "never prunes",
    caughtBy: "pruning deletes only that record's earlier entries",
    patch: (store) => ({
      commit: (key, version, { record, entry }) => store.commit(key, version, { record, entry }),
    }),
  },
  {
    fault: "takes % for a wildcard",
    caughtBy: "every character of a prefix is literal",
    patch: (store) => ({
      list: (query) => store.list({ ...query, prefix: query.prefix?.replace(/%$/, "") }),
    }),
  },
  {
    fault: "ignores the cursor",
    caughtBy: "list filters by prefix and status across pages",
    patch: (store) => ({ list: (query) => store.list({ ...query, cursor: undefined }) }),
  },
  {
    fault: "reads its change mark after the page",
    caughtBy: "changedAfter covers commits made while a list was being read",
    patch: (store) => ({
      async list(query) {
        const page = await store.list(query);
        await new Promise((resolve) => setImmediate(resolve));
        return { ...page, changed: (await store.list(query)).changed };
      },
    }),
  },
  {
    fault: "overlooks a clock that stepped back",
    caughtBy: "a record is due when the clock has stepped back",
    patch: (store) => ({
      due: async (places, now, limit) =>
        (await store.due(places, now, limit)).filter(({ at }) => at <= now),
    }),
  },
];

for (const { fault, caughtBy, patch } of faults) {
  test(`the contract fails a store that ${fault}`, async () => {
    const broken: string[] = [];
    for (const { name, run } of storeContract) {
      const store = memoryStore();
      await run({ ...store, ...patch(store) }).catch(() => broken.push(name));
    }
    expect(broken).toContain(caughtBy);
    expect(broken.length).toBeLessThan(storeContract.length);
  });
}
