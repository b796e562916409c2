// What format 1 stored must mean the same to every later release. Wording is free to change.
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { chatLog } from "../../web/host/chat-log.ts";
import { loadCore } from "../../web/host/core.ts";
import { Decider } from "../../web/host/decider.ts";
import { Records } from "../../web/host/records.ts";
import { summaryOf } from "../../web/host/views.ts";
import * as api from "../../web/node/entry.ts";
import { sqliteStore } from "../../web/node/index.ts";
import { listChains } from "../../web/node/runtime/board/chains.ts";
import { project } from "../e2e/support.ts";
import { PASS } from "../host/support.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures/format-1");
const DIR = "/tmp/afterturn-fixture/shop";
const FOLDER = "b975daff77904b1a";
/** Just after the last record was written. */
const NOW = 1_798_231_464_000;

const NEWS = { type: "news", kind: "watch", text: "Built." };
const NOTE = [{ op: "set", part: "more", value: 1 }];
const COMMENT = (card) => ({ type: "comment", card, body: "Seen." });
/** Each record's status, and an event that it must still take. */
const RECORDS = {
  [`board/${FOLDER}`]: ["idle", { ticket: { chain: "chain/c1cdb58a", number: 1 }, wanted: true }],
  "chain/ad81b23d": ["ready", COMMENT("ad81b23d")],
  "chain/c1cdb58a": ["waiting", COMMENT("c1cdb58a")],
  "gate/alone": ["fixing", { type: "tool_used", kind: "edit", paths: ["tax.py"] }],
  [`ledger/${FOLDER}/afterturn`]: ["idle", { found: ["ship:other:c1"] }],
  "memory/global": ["stored", NOTE],
  [`memory/project-${FOLDER}`]: ["stored", NOTE],
  "nudges/alone": ["busy", { type: "interject", text: "Also this" }],
  "post_task/710870dd.2": ["completed", { type: "attachments", pending: true }],
  "workstream/710870dd": ["done", { type: "human_message", text: "And the tax" }],
  "workstream/ad81b23d": ["done", NEWS],
  "workstream/ad81b23d-review1": ["done", NEWS],
  "workstream/claude-talk": ["working", { type: "hook_end" }],
  "workstream/parent": ["working", NEWS],
  "workstream/paused": ["paused", { type: "resume" }],
  "workstream/quick": ["done", NEWS],
  "workstream/slow": ["working", { type: "turn_ended", text: "Two fixes." }],
};

async function opened() {
  await loadCore();
  const here = project({}, { git: false });
  mkdirSync(here.home);
  copyFileSync(join(FIXTURES, "store.db"), join(here.home, "afterturn.db"));
  const store = sqliteStore(join(here.home, "afterturn.db"));
  onTestFinished(() => store.close());
  async function open(create, options = {}) {
    const part = await create({ store, clock: { now: () => NOW }, ...options });
    onTestFinished(() => part.close());
    return part;
  }
  return { ...here, store, open };
}

/** The status after each decision, as it was recorded and as it is decided now. */
async function statusesOf(lines) {
  const steps = [];
  for await (const { recorded, replayed } of api.replay(lines)) {
    steps.push([recorded.status, replayed?.status]);
  }
  return steps;
}

test("every record is listed, reads as it did, replays and takes a further event", async () => {
  const { store } = await opened();
  const keys = (await store.list({ limit: 100 })).items.map(({ key }) => key);
  expect(keys).toEqual([...Object.keys(RECORDS), `chat/${DIR}`].sort());
  const clock = { now: () => NOW };
  const records = new Records(store, await Decider.create({ kind: "", callbacks: {} }, { clock }));
  for (const [key, [status, event]] of Object.entries(RECORDS)) {
    expect((await summaryOf(store, key, NOW)).status, key).toBe(status);
    const entries = (await store.journal(key, 0, 100)).length;
    expect((await records.submit(key, { type: "event", event })).seq, key).toBe(entries + 1);
    const steps = await statusesOf(api.exportJournal(store, key));
    expect(steps, key).toHaveLength(entries + 1);
    for (const [recorded, replayed] of steps) expect(replayed, key).toBe(recorded);
  }
});

test("the parent hears of both children, and the pause and the event id still hold", async () => {
  const { open } = await opened();
  const turns = [];
  const workstreams = await open(api.createWorkstreams, { turn: (turn) => void turns.push(turn) });
  const repeat = { type: "human_message", text: "Tidy up" };
  expect((await workstreams.send("paused", repeat, { eventId: "first" })).status).toBe("paused");
  for (const [id, text] of Object.entries({ slow: "Two fixes.", parent: "I have asked." })) {
    await workstreams.send(id, { type: "turn_ended", text });
    await workstreams.idle();
  }
  expect(turns).toMatchObject([{ id: "parent", turn: 2, wake: true }]);
  for (const result of ["Three features.", "Two fixes."])
    expect(turns[0].message).toContain(result);
});

test("the gate and nudges go on from where they were", async () => {
  const { open } = await opened();
  const gate = await open(api.createGate, { policy: { checks: ["pytest"] }, runCheck: () => PASS });
  expect((await gate.state("alone")).definition).toMatchObject({
    task_statement: "Fix the tax",
    retry_count: 1,
  });
  await gate.send("alone", RECORDS["gate/alone"][1]);
  expect((await gate.claim("alone", "Done.")).reason).toBe("verification_passed");

  const nudges = await open(api.createNudges);
  const { delivery } = await nudges.send("alone", { type: "drain", seam: "tool" });
  expect(JSON.stringify(delivery)).toContain("The build is green. ✓");
});

test("what was learnt, paid for and shipped is still known", async () => {
  const { open, store } = await opened();
  const postTasks = await open(api.createPostTasks);
  expect((await postTasks.memory({ project: DIR })).knowledge).toEqual({ totals: "Round last." });
  expect((await postTasks.state("710870dd.2")).ledger).toHaveLength(2);
  expect(await chatLog(store).read({ project: DIR, offset: 0, limit: 9 })).toEqual([
    expect.stringContaining("Fix the total"),
    expect.stringContaining("Done."),
  ]);

  const [shipped, waiting] = await listChains(store, DIR);
  expect(shipped).toMatchObject({ status: "ready", branch: "afterturn/ad81b23d" });
  expect(waiting).toMatchObject({ status: "waiting", title: "Add a discount" });
  // Without their comments, only the ledger can say that this was announced.
  const cards = shipped.cards.map((card) => ({ ...card, comments: [] }));
  const actionsWith = async (ledger) =>
    (await api.planBoard(cards, { ownBoard: true, now: NOW, ledger })).actions;
  expect(await actionsWith(undefined)).toMatchObject([{ action: "ship" }]);
  expect(await actionsWith(store.load(`ledger/${FOLDER}/afterturn`).state)).toEqual([]);
});

test("the command line shows the store, and its journal is the exported one", async () => {
  const { afterturn } = await opened();
  const [status, why, exported] = await Promise.all([
    afterturn("status", "--all", "--json"),
    afterturn("why", "710870dd", "--json"),
    afterturn("export", "710870dd"),
  ]);
  expect(status.last()).toHaveLength(8);
  expect(why.last()).toMatchObject({
    status: "done",
    turns: 2,
    verdict: { reason: "verification_passed" },
    post_task: { status: "completed" },
  });
  const lines = readFileSync(join(FIXTURES, "journal.jsonl"), "utf8").trim().split("\n");
  expect(exported.lines()).toEqual(lines.map((line) => JSON.parse(line)));
  const steps = await statusesOf(lines);
  expect(steps).toHaveLength(13);
  expect(steps.at(-1)).toEqual(["done", "done"]);
});
