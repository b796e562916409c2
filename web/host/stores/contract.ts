import type { Commit, Due, ListQuery, Store, StoredRecord } from "../store.ts";

/** A realistic time, too large for a 32-bit column. */
const NOW = 1_800_000_000_000;

/**
 * What Afterturn relies on in a store. Give each case a fresh, empty store, under any test runner:
 * `run` rejects, saying what differed, when the store breaks the rule.
 */
export const storeContract: { name: string; run(store: Store): Promise<void> }[] = [
  {
    name: "an empty store has nothing to give",
    async run(store) {
      same("load", await store.load("a"), undefined);
      same("journal", await store.journal("a", 0, 10), []);
      same("list", (await store.list({ limit: 10 })).items, []);
      same("due", await store.due(["any"], NOW, 10), []);
    },
  },
  {
    name: "each commit raises its own record's version by one",
    async run(store) {
      same("first commit", await store.commit("a", 0, change({ state: "one" })), true);
      same("first load", await store.load("a"), { version: 1, state: "one" });
      same("second commit", await store.commit("a", 1, change({ state: "two" })), true);
      same("commit to another key", await store.commit("b", 0, change({ state: "other" })), true);
      same("second load", await store.load("a"), { version: 2, state: "two" });
      same("load of the other key", await store.load("b"), { version: 1, state: "other" });
    },
  },
  {
    name: "a store that can delete leaves nothing of a record, and only at its version",
    async run(store) {
      if (!store.remove) return;
      await append(store, "a", 2);
      await store.commit("a", 2, change({ due: [dueAt(NOW)] }));
      await append(store, "b", 1);
      same("removal at an old version", await store.remove("a", 2), false);
      same("removal", await store.remove("a", 3), true);
      same("load", await store.load("a"), undefined);
      same("journal", await store.journal("a", 0, 10), []);
      same("due", await store.due(["any"], NOW, 10), []);
      same("the other's journal", (await store.journal("b", 0, 10)).length, 1);
      same("a new commit", await store.commit("a", 0, change({ state: "new" })), true);
    },
  },
  {
    name: "a commit at the wrong version writes nothing",
    async run(store) {
      await append(store, "a", 2);
      const before = await everythingAbout(store, "a");
      const refused: Commit = {
        record: { state: "lost", status: "lost", summary: "lost", due: [dueAt(NOW)] },
        entry: { seq: 3, text: "lost" },
        pruneBefore: 3,
      };
      for (const version of [0, 1, 3]) {
        same(`commit at version ${version}`, await store.commit("a", version, refused), false);
      }
      same("commit to a missing record at version 1", await store.commit("b", 1, refused), false);
      same("the missing record", await store.load("b"), undefined);
      same("the store afterwards", await everythingAbout(store, "a"), before);
    },
  },
  {
    name: "exactly one of several simultaneous commits wins",
    async run(store) {
      const writers = ["p", "q", "r", "s", "t"];
      for (const version of [0, 1]) {
        const seq = version + 1;
        const won = await Promise.all(
          writers.map((text) =>
            store.commit("a", version, { ...change({ state: text }), entry: { seq, text } }),
          ),
        );
        same("winners", won.filter(Boolean).length, 1);
        const winner = writers[won.indexOf(true)];
        same("load", await store.load("a"), { version: seq, state: winner });
        same("journal", await store.journal("a", version, 10), [{ seq, text: winner }]);
      }
    },
  },
  {
    name: "text comes back exactly as it was written",
    async run(store) {
      const texts = ["", "007", '{"b": 1.0,  "a": "\\u0000"}', "'é\r\n😀 ", "x".repeat(1 << 20)];
      for (const [version, text] of texts.entries()) {
        const entry = { seq: version + 1, text };
        await store.commit("a", version, { ...change({ state: text, summary: text }), entry });
        same("state", (await store.load("a"))?.state, text);
        same("summary", (await store.list({ limit: 1 })).items[0]?.summary, text);
        same("journal", await store.journal("a", version, 1), [entry]);
      }
    },
  },
  {
    name: "long keys are kept whole",
    async run(store) {
      // An id has up to 256 bytes, after the name of its kind.
      const keys = ["1", "2"].map((end) => `workstream/${"k".repeat(255)}${end}`);
      for (const key of keys) {
        const written = {
          ...change({ state: key, due: [dueAt(NOW)] }),
          entry: { seq: 1, text: key },
        };
        same("commit", await store.commit(key, 0, written), true);
      }
      for (const key of keys) {
        same("load", await store.load(key), { version: 1, state: key });
        same("journal", await store.journal(key, 0, 9), [{ seq: 1, text: key }]);
      }
      same("list", await listed(store, { prefix: "workstream/", limit: 1 }), keys);
      same("due", (await store.due(["any"], NOW, 9)).map(({ key }) => key).sort(), keys);
    },
  },
  {
    name: "keys that look alike are different records",
    async run(store) {
      const keys = ["a", "A", "a ", "\u00e9", "e\u0301", "1", "01", "__proto__"];
      for (const key of keys) await put(store, key, { state: key });
      for (const key of keys) same("load", await store.load(key), { version: 1, state: key });
    },
  },
  {
    name: "the journal is read by record, in order and in pages",
    async run(store) {
      await append(store, "a", 12);
      await append(store, "ab", 1);
      await put(store, "a");
      same("a middle page", await seqs(store, "a", 8, 3), [9, 10, 11]);
      same("the last page", await seqs(store, "a", 11, 3), [12]);
      same("past the end", await seqs(store, "a", 12, 3), []);
      same("another record", await store.journal("ab", 0, 9), [{ seq: 1, text: "ab 1" }]);
    },
  },
  {
    name: "pruning deletes only that record's earlier entries",
    async run(store) {
      await append(store, "a", 4);
      await append(store, "b", 2);
      await store.commit("a", 4, { ...change(), entry: { seq: 5, text: "" }, pruneBefore: 3 });
      same("pruned with an entry", await seqs(store, "a", 0, 9), [3, 4, 5]);
      same("a page after pruning", await seqs(store, "a", 3, 1), [4]);
      await store.commit("a", 5, { ...change(), pruneBefore: 5 });
      same("pruned without an entry", await seqs(store, "a", 0, 9), [5]);
      same("another record", await seqs(store, "b", 0, 9), [1, 2]);
    },
  },
  {
    name: "list gives the latest summaries in key order",
    async run(store) {
      for (const key of ["b", "c", "a"]) await put(store, key, { summary: key });
      await put(store, "b", { status: "done", summary: "newer" });
      same("items", (await store.list({ limit: 10 })).items, [
        { key: "a", status: "active", summary: "a" },
        { key: "b", status: "done", summary: "newer" },
        { key: "c", status: "active", summary: "c" },
      ]);
    },
  },
  {
    name: "list filters by prefix and status across pages",
    async run(store) {
      for (const key of ["a/1", "b/5", "b/1", "b/2", "b/3", "b/4", "c/1"]) await put(store, key);
      for (const key of ["a/1", "b/2", "b/4"]) await put(store, key, { status: "done" });
      for (const limit of [1, 2, 3, 10]) {
        const inB = { prefix: "b/", limit };
        same("prefix", await listed(store, inB), ["b/1", "b/2", "b/3", "b/4", "b/5"]);
        same("status", await listed(store, { status: "done", limit }), ["a/1", "b/2", "b/4"]);
        same("both", await listed(store, { ...inB, status: "active" }), ["b/1", "b/3", "b/5"]);
      }
    },
  },
  {
    name: "every character of a prefix is literal",
    async run(store) {
      const endings = ["", "%", "_", "\\", "*", "[", "b", "\uffff", "😀", "😁", "\u{10ffff}"];
      const prefixes = endings.map((ending) => `a${ending}`);
      const keys = ["A", "b", ...prefixes, ...prefixes.map((prefix) => `${prefix}\u{10ffff}z`)];
      for (const key of keys) await put(store, key);
      for (const prefix of prefixes) {
        // Sorted here, because a store may order keys by code point or by UTF-16 unit.
        const found = (await listed(store, { prefix, limit: 2 })).sort();
        same(`prefix ${prefix}`, found, keys.filter((key) => key.startsWith(prefix)).sort());
      }
    },
  },
  {
    name: "a cursor keeps its place while records come and go",
    async run(store) {
      for (const key of ["a", "b", "c", "d"]) await put(store, key);
      const query = { status: "active", limit: 2 };
      const { cursor } = await store.list(query);
      await put(store, "b", { status: "done" });
      same("after one left", await listed(store, { ...query, cursor }), ["c", "d"]);
      for (const key of ["aa", "ab"]) await put(store, key);
      same("after two came", await listed(store, { ...query, cursor }), ["c", "d"]);
    },
  },
  {
    name: "changedAfter never misses a commit",
    async run(store) {
      // More than nine commits, in case the marks are numbers compared as text.
      for (const keys of ["cba", "b", "dae", "fgab", "c"]) {
        const { changed } = await store.list({ limit: 1 });
        await Promise.all([...keys].map((key) => put(store, key)));
        const found = await listed(store, { changedAfter: changed, limit: 2 });
        same("missed", missing([...keys], found), []);
      }
    },
  },
  {
    name: "changedAfter covers commits made while a list was being read",
    async run(store) {
      for (const key of ["a", "b", "c"]) await put(store, key);
      const [first] = await Promise.all([store.list({ limit: 2 }), put(store, "0")]);
      await put(store, "a");
      const later = await listed(store, { changedAfter: first.changed, limit: 2 });
      same("missed behind the cursor", missing(["a"], later), []);
      same(
        "missed in flight",
        missing(["0"], [...first.items.map(({ key }) => key), ...later]),
        [],
      );
    },
  },
  {
    name: "changedAfter combines with prefix and status",
    async run(store) {
      const { changed } = await store.list({ limit: 1 });
      for (const key of ["a/1", "b/3", "b/1"]) await put(store, key, { status: "done" });
      await put(store, "b/2");
      const query = { changedAfter: changed, prefix: "b/", status: "done", limit: 1 };
      same("keys", await listed(store, query), ["b/1", "b/3"]);
    },
  },
  {
    name: "due gives what has come due at the given places, earliest first",
    async run(store) {
      await put(store, "a", { due: [dueAt(NOW)] });
      await put(store, "b", { due: [dueAt(NOW + 1)] });
      await put(store, "c", { due: [dueAt(NOW - 5, "machine:here")] });
      await put(store, "d", { due: [dueAt(NOW - 9, "machine:there")] });
      const places = ["any", "machine:here"];
      const earliest = { key: "c", at: NOW - 5 };
      same("two places", await store.due(places, NOW, 9), [earliest, { key: "a", at: NOW }]);
      same("a limit of one", await store.due(places, NOW, 1), [earliest]);
      same("no places", await store.due([], NOW, 9), []);
    },
  },
  {
    name: "due names a record once, with its earliest time at the given places",
    async run(store) {
      const due = [dueAt(NOW - 3), dueAt(NOW - 5), dueAt(NOW - 4, "caller:1")];
      await put(store, "a", { due: [...due, dueAt(NOW - 9, "caller:2")] });
      await put(store, "b", { due: [dueAt(NOW)] });
      same("due", await store.due(["caller:1", "any"], NOW, 2), [
        { key: "a", at: NOW - 5 },
        { key: "b", at: NOW },
      ]);
    },
  },
  {
    name: "a record is due when the clock has stepped back",
    async run(store) {
      await put(store, "a", { due: [{ place: "any", at: NOW + 60, since: NOW }] });
      same("at the time of writing", await store.due(["any"], NOW, 9), []);
      same("before it", await store.due(["any"], NOW - 1, 9), [{ key: "a", at: NOW + 60 }]);
      same("at another place", await store.due(["caller:1"], NOW - 1, 9), []);
    },
  },
  {
    name: "a commit replaces the record's due times",
    async run(store) {
      const other = { key: "b", at: NOW };
      await put(store, "b", { due: [dueAt(NOW)] });
      await put(store, "a", { due: [dueAt(NOW - 5)] });
      await put(store, "a", { due: [dueAt(NOW - 1)] });
      same("moved", await store.due(["any"], NOW, 9), [{ key: "a", at: NOW - 1 }, other]);
      await put(store, "a");
      same("cleared", await store.due(["any"], NOW, 9), [other]);
    },
  },
];

function change(fields: Partial<StoredRecord> = {}): Commit {
  return { record: { state: "{}", status: "active", summary: "{}", due: [], ...fields } };
}

function dueAt(at: number, place = "any"): Due {
  return { place, at, since: NOW - 1000 };
}

async function put(store: Store, key: string, fields?: Partial<StoredRecord>): Promise<void> {
  const version = (await store.load(key))?.version ?? 0;
  same(`commit to ${key}`, await store.commit(key, version, change(fields)), true);
}

/** Creates a record with `count` journal entries. */
async function append(store: Store, key: string, count: number): Promise<void> {
  for (let seq = 1; seq <= count; seq++) {
    const entry = { seq, text: `${key} ${seq}` };
    same(`commit to ${key}`, await store.commit(key, seq - 1, { ...change(), entry }), true);
  }
}

async function seqs(store: Store, key: string, after: number, limit: number): Promise<number[]> {
  return (await store.journal(key, after, limit)).map(({ seq }) => seq);
}

/** The keys on every page of a query. */
async function listed(store: Store, query: ListQuery): Promise<string[]> {
  const keys: string[] = [];
  let { cursor } = query;
  do {
    const page = await store.list({ ...query, cursor });
    if (page.items.length > query.limit) throw new Error("list: a page is longer than its limit");
    for (const { key } of page.items) {
      if (keys.includes(key)) throw new Error(`list: ${key} came twice in one listing`);
      keys.push(key);
    }
    if (cursor !== undefined && page.cursor === cursor)
      throw new Error("list: the cursor is stuck");
    cursor = page.cursor;
  } while (cursor !== undefined);
  return keys;
}

async function everythingAbout(store: Store, key: string): Promise<object> {
  return {
    record: await store.load(key),
    journal: await store.journal(key, 0, 10),
    items: (await store.list({ limit: 10 })).items,
    due: await store.due(["any"], NOW, 10),
  };
}

function missing(wanted: string[], found: string[]): string[] {
  return wanted.filter((key) => !found.includes(key));
}

function same(what: string, actual: unknown, expected: unknown): void {
  const [got, wanted] = [canonical(actual), canonical(expected)];
  if (got !== wanted) {
    throw new Error(`${what}: expected ${wanted.slice(0, 500)}, got ${got.slice(0, 500)}`);
  }
}

/** JSON in which the order of an object's fields does not matter. */
function canonical(value: unknown): string {
  const sortFields = (_name: string, inner: unknown) =>
    inner !== null && typeof inner === "object" && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner;
  return String(JSON.stringify(value, sortFields));
}
