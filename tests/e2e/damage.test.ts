// A damaged record costs only its own workstream, and says so.
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { memoryStore } from "../../web/node/entry.ts";
import { sqliteStore } from "../../web/node/index.ts";
import { boardKeyOf, listChains, placeOf } from "../../web/node/runtime/board/chains.ts";
import { commitEvent } from "../../web/node/runtime/commit.ts";
import { listen } from "../../web/node/server/app.ts";
import { startWork } from "../../web/node/server/work.ts";
import { ASK, openWorkstreams, virtualClock } from "../host/support.ts";
import { board } from "./board-support.ts";
import { client, TOKEN } from "./serve-support.ts";
import { project } from "./support.ts";

const changed = (fields) => (state) => JSON.stringify({ ...JSON.parse(state), ...fields });
const DAMAGE = {
  cut: [(state) => state.slice(0, 40), "damaged_record", /is damaged/],
  misshapen: [changed({ state: { phase: 7, cards: 7 } }), "damaged_record", /is damaged/],
  newer: [changed({ format: 2 }), "newer_format", /upgrade/],
};

/** Leaves the rest as it was, as a fault of the disk or an edit by hand would. */
function spoil(store, key, edit, editSummary = (summary) => summary) {
  const { version, state } = store.load(key);
  const [{ status, summary }] = store.list({ prefix: key, limit: 1 }).items;
  const { place, due_at: at } = JSON.parse(summary);
  const due = at === null ? [] : [{ place, at, since: 0 }];
  const record = { state: edit(state), status, summary: editSummary(summary), due };
  store.commit(key, version, { record });
  return store.load(key);
}

const saying = (cause) => ({
  status: "needs_human",
  reasons: [{ code: "read_failed", message: expect.stringMatching(cause) }],
});

describe.each(Object.entries(DAMAGE))("a record that is %s", (_, [edit, code, cause]) => {
  test("is reported twice a minute by the drive loop, while the rest go on", async () => {
    const [store, clock, onError] = [memoryStore(), virtualClock(), vi.fn()];
    const turn = ({ turn }) =>
      turn === 1 ? Promise.reject(new Error("crashed")) : { text: "Ok." };
    const workstreams = await openWorkstreams({ store, clock, turn, onError });
    for (const id of ["broken", "sound"]) await workstreams.send(id, ASK);
    await workstreams.idle();
    const spoilt = spoil(store, "workstream/broken", edit);
    await clock.advance(85_000);
    await workstreams.tick();
    expect(onError.mock.calls).toEqual(
      Array(3).fill([expect.objectContaining({ code }), "broken"]),
    );
    expect(await workstreams.settled("broken")).toMatchObject(saying(cause));
    expect((await workstreams.settled("sound")).status).toBe("done");
    await expect(workstreams.send("broken", ASK)).rejects.toMatchObject({ code });
    expect(store.load("workstream/broken")).toEqual(spoilt);
  });

  test("has its running turn ended, since no lease can be kept", async () => {
    const [store, clock, onError, turn] = [memoryStore(), virtualClock(), vi.fn(), vi.fn()];
    turn.mockImplementation(({ signal }) => once(signal, "abort"));
    const workstreams = await openWorkstreams({ store, clock, turn, onError });
    await workstreams.send("broken", ASK);
    await clock.advance(1_000);
    spoil(store, "workstream/broken", edit);
    await clock.advance(20_000);
    expect(turn.mock.calls.map(([{ signal }]) => signal.aborted)).toEqual([true]);
    expect(onError.mock.calls.length).toBeLessThan(4);
  });

  test("is shown by the server, whose worker serves the rest", async () => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    let now = Date.now();
    const context = {
      store: memoryStore(),
      dir: "/nowhere",
      policy: {},
      clock: { now: () => now },
    };
    // "broken" falls to this worker, and "sound" to a twin that is gone.
    const work = await startWork(context, { index: 1, count: 2 });
    const http = await listen(context, { port: 0, token: TOKEN, notifyWorkers: () => {} });
    onTestFinished(() => http.close().then(work.close));
    const { api, begin, read, wake } = client(http.origin);
    for (const id of ["broken", "sound"]) await begin(id);
    spoil(context.store, "workstream/broken", edit);
    for (let look = 0; look < 5; look++) {
      now += 4_000;
      await work.look();
    }

    expect((await wake("sound")).turn).toBe(1);
    expect(logged.mock.calls).toEqual([[expect.stringMatching(cause)]]);
    expect((await api("/page/overview")).body.rows).toMatchObject([
      { id: "broken", ...saying(cause) },
      { id: "sound", status: "working" },
    ]);
    expect(await read("broken")).toMatchObject({ ...saying(cause), wake: null });
    expect((await begin("broken")).body.error.code).toBe(code);
  });
});

test("status and why name each kind of damage, and show the rest as ever", async () => {
  const { home, root, afterturn } = project({}, { git: false });
  const store = sqliteStore(join(home, "afterturn.db"));
  const workstreams = await openWorkstreams({ store, agent: { cwd: root }, turn: () => {} });
  for (const id of [...Object.keys(DAMAGE), "sound", "unlisted"]) await workstreams.send(id, ASK);
  await workstreams.idle();
  await workstreams.close();
  for (const [id, [edit]] of Object.entries(DAMAGE)) spoil(store, `workstream/${id}`, edit);
  spoil(store, "workstream/unlisted", String, () => "{");
  store.close();

  const [status, why, exported] = await Promise.all([
    afterturn("status", "--json"),
    afterturn("why", "newer"),
    afterturn("export", "cut"),
  ]);
  expect(Object.fromEntries(status.last().map((row) => [row.workstream, row]))).toMatchObject({
    cut: saying(/is damaged/),
    misshapen: saying(/is damaged/),
    newer: saying(/upgrade/),
    unlisted: saying(/is damaged/),
    sound: { status: "working" },
  });
  expect(why.stdout).toMatch(/^newer needs you\. Its record cannot be read: .*upgrade/);
  expect(exported.lines()[0].key).toBe("workstream/cut");
});

test("a damaged chain is listed as blocked, and gives its slot to the next", async () => {
  const made = board({ board: { workers: 1 } });
  const [broken, sound] = [await made.add("First"), await made.add("Second")];
  const store = sqliteStore(join(made.home, "afterturn.db"));
  const request = { ticket: { chain: `chain/${broken}`, number: 1 }, wanted: true };
  await commitEvent({ store, place: placeOf(made.root) }, boardKeyOf(made.root), request);
  spoil(store, `chain/${broken}`, DAMAGE.misshapen[0]);
  store.close();
  expect((await made.afterturn("supervise", "--once")).stderr).toMatch(/is damaged/);
  expect(await made.chains()).toMatchObject([
    { chain: broken, ...saying(/is damaged/), status: "blocked" },
    { chain: sound, status: "ready" },
  ]);
});

test("a chain whose summary is damaged is listed on each board that it may be of", async () => {
  const made = board();
  const id = await made.add();
  const store = sqliteStore(join(made.home, "afterturn.db"));
  onTestFinished(() => store.close());
  const listed = [{ chain: id, ...saying(/is damaged/), status: "blocked" }];
  const { state } = store.load(`chain/${id}`);
  const record = { state, status: "waiting", summary: "{", due: [] };
  await store.commit(`chain/${id}`, 1, { record });
  expect(await made.chains()).toMatchObject(listed);
  expect(await listChains(store, "/elsewhere")).toEqual([]);
  await store.commit(`chain/${id}`, 2, { record: { ...record, state: "{" } });
  expect(await made.chains()).toMatchObject(listed);
});
