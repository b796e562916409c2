import { describe, expect, test, vi } from "vitest";
import { memoryStore } from "../../web/node/entry.ts";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import { project } from "../e2e/support.ts";
import {
  approved,
  failing,
  fakeBoards,
  finished,
  prose,
  supervising,
} from "./supervisor-support.ts";
import { manual, settle } from "./support.ts";

const KEY = "ledger/main";

async function overwrite(store, state) {
  const record = { state, status: "idle", summary: "", due: [] };
  await store.commit(KEY, (await store.load(KEY))?.version ?? 0, { record });
}

describe("the ledger", () => {
  test("is not written by a quiet tick", async () => {
    const s = await supervising([...approved(), { id: "busy", status: "running" }]);
    await s.pass();
    const commit = vi.spyOn(s.store, "commit");
    s.boards.cards.mockClear();
    await s.ticks(10);
    expect(commit).not.toHaveBeenCalled();
    expect(s.boards.cards).toHaveBeenCalledTimes(10);
  });

  test("keeps a deleted card and comment deleted, after a restart too", async () => {
    const cards = [finished()];
    const s = await supervising(cards);
    await s.pass();
    cards.splice(0, 2, finished());
    expect(await (await s.another()).pass()).toBe(0);
    expect(cards).toEqual([finished()]);
  });

  test("is rebuilt from the board when it is lost", async () => {
    const cards = [...approved(), prose("vague")];
    const s = await supervising(cards);
    expect(await s.pass()).toBe(2);
    const restarted = await s.another({ store: memoryStore() });
    expect(await restarted.pass()).toBe(0);
    for (const card of cards) card.comments = [];
    expect(await restarted.pass()).toBe(0);
  });

  test("believes a key only at the end of the supervisor's own comment", async () => {
    const line = "supervisor-key: escalate:work:unreadable:0";
    const comments = [
      { author: "worker", body: line },
      { author: "supervisor", body: `${line}\nand more` },
    ];
    expect(await (await supervising([{ ...prose(), comments }])).pass()).toBe(1);
  });

  test("is separate for each board and scope", async () => {
    const s = await supervising([], { boards: fakeBoards({ a: [prose()], b: [prose()] }) });
    expect(await s.pass()).toBe(2);
    const elsewhere = await s.another({ scope: "other", boards: fakeBoards({ a: [prose()] }) });
    expect(await elsewhere.pass()).toBe(1);
  });

  test("holds the time of the first tick, before which work is left alone", async () => {
    const cards = [];
    const s = await supervising(cards);
    const first = s.clock.now() / 1000;
    await s.ticks(5);
    cards.push(prose("old"), prose("new"));
    cards[0].completed_at = first - 1;
    cards[1].completed_at = first + 1;
    await (await s.another()).pass();
    expect(s.applied).toEqual([`escalate:new:unreadable:${first + 1}`]);
  });

  test("counts no failure for a write that another supervisor read back first", async () => {
    const s = await supervising([prose()]);
    const other = await s.another();
    const comment = s.boards.comment.getMockImplementation();
    s.boards.comment.mockImplementation((...args) => other.pass(comment(...args)));
    await s.pass();
    const { state } = JSON.parse((await s.store.load(KEY)).state);
    expect(state).toMatchObject({ keys: ["escalate:work:unreadable:0"], attempts: [] });
  });

  test("spaces out a write that never shows, doubling up to an hour", async () => {
    const s = await supervising([prose()]);
    const times = [];
    s.boards.comment.mockImplementation(() => times.push(s.clock.now() / 1000));
    await s.ticks(380);
    const gaps = times.slice(1).map((time, index) => time - times[index]);
    expect(gaps).toEqual([30, 60, 120, 240, 480, 960, 1920, 3600, 3600]);
    expect(s.logged[0]).toMatch(/^action failed on board main.*does not show it/);
  });

  test.each([
    ["in memory", memoryStore],
    ["in SQLite", () => sqliteStore(`${project({}, { git: false }).home}/a.db`)],
  ])("is set aside when damaged, %s", async (_, open) => {
    const cards = approved();
    const s = await supervising(cards, { store: open() });
    await s.ticks(2);
    await overwrite(s.store, "{half a rec");
    cards.push(prose("new"), { ...prose("old"), completed_at: s.clock.now() / 1000 - 1 });
    await s.ticks(3);
    expect(s.applied).toEqual(["ship:work:abc", "escalate:new:unreadable:0"]);
    const [{ key }] = (await s.store.list({ prefix: "damaged/", limit: 9 })).items;
    expect((await s.store.load(key)).state).toBe("{half a rec");
    expect(s.logged).toEqual([expect.stringContaining(`set aside as ${key}`)]);
    s.store.close?.();
  });

  test.each([
    ["from a later version", '{"format":99}', false, /^temporarily skipping board.*upgrade/],
    ["damaged, in a dry run", "{", true, /is damaged/],
  ])("is left as it is when %s", async (_, state, dryRun, message) => {
    const s = await supervising([prose()], { dryRun });
    await overwrite(s.store, state);
    expect(await s.pass()).toBe(0);
    expect(await s.store.load(KEY)).toEqual({ version: 1, state });
    expect(s.logged).toEqual([expect.stringMatching(message)]);
  });

  test("remembers what it could not store, and stores it later", async () => {
    const cards = [prose("a"), prose("b")];
    const s = await supervising(cards);
    const { commit } = s.store;
    s.boards.block.mockImplementationOnce(() => {
      s.store.commit = failing("read-only");
    });
    expect(await s.pass()).toBe(2);
    expect(s.logged).toContain(`could not persist emission ledger ${KEY}: read-only`);
    for (const card of cards) card.comments = [];
    s.store.commit = commit;
    await s.clock.advance(60_000);
    expect(await s.pass()).toBe(0);
    expect(await (await s.another()).pass()).toBe(0);
  });
});

describe("the lease", () => {
  /** A pass that is in the middle of its first comment. */
  async function writing() {
    const s = await supervising([prose("a"), prose("b")]);
    const slow = manual();
    s.boards.comment.mockImplementationOnce((_board, _id, _body, signal) => slow({ signal }));
    const passing = s.pass();
    await vi.waitFor(() => expect(slow.calls).toHaveLength(1));
    return { ...s, passing, call: slow.calls[0] };
  }

  test("lets two supervisors that start together do each thing once", async () => {
    const cards = [finished(), prose("vague")];
    const s = await supervising(cards);
    const other = await s.another();
    await Promise.all([s.pass(), other.pass()]);
    expect([cards.length, s.comments().length, s.applied.length]).toEqual([3, 2, 2]);
  });

  test("makes its holder look again before it writes", async () => {
    const s = await supervising([prose()]);
    const other = await s.another();
    s.boards.cards.mockImplementationOnce(() => [prose()]);
    s.boards.comment("main", "work", "supervisor-key: escalate:work:unreadable:0");
    expect(await other.pass()).toBe(0);
    expect(s.comments()).toHaveLength(1);
  });

  test("is renewed during a slow write, while another supervisor waits", async () => {
    const s = await writing();
    await s.clock.advance(25_000);
    expect(await (await s.another()).pass()).toBe(0);
    expect(s.logged).toEqual([`another supervisor holds ${KEY}; waiting`]);
    s.call.answer();
    expect(await s.passing).toBe(2);
    expect(s.clock.timers.size).toBe(0);
  });

  test("passes on from a holder that has stalled, which then writes no more", async () => {
    const s = await writing();
    s.clock.timers.clear();
    await s.clock.advance(15_000);
    expect(await (await s.another()).pass()).toBe(2);
    s.call.answer();
    await s.passing;
    expect(s.comments()).toHaveLength(2);
    expect(s.logged).toEqual([expect.stringContaining("its lease was lost")]);
  });

  test("ends the current write once it could not be renewed in time", async () => {
    const s = await writing();
    s.store.down = true;
    await s.clock.advance(14_000);
    expect(s.call.signal.aborted).toBe(false);
    await s.clock.advance(1_000);
    await settle();
    expect(s.call.signal.aborted).toBe(true);
    expect(await s.passing).toBe(0);
    expect(s.boards.comment).toHaveBeenCalledOnce();
  });

  test("is needed for any write, so a store that cannot commit stops them", async () => {
    const s = await supervising([prose()]);
    s.store.commit = failing("read-only");
    expect(await s.pass()).toBe(0);
    expect(s.comments()).toEqual([]);
    expect(s.logged[0]).toContain("could not persist emission ledger");
  });
});
