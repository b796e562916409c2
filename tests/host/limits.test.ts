// Past a limit the answer is a typed error, and the next call works. Without one, these would hang.
import { describe, expect, test, vi } from "vitest";
import {
  createNudges,
  createWorkstreams,
  exportJournal,
  memoryStore,
  planBoard,
  replay,
} from "../../web/node/entry.ts";
import {
  ASK,
  editedGate,
  openGate,
  openWorkstreams,
  settle,
  TASK,
  virtualClock,
} from "./support.ts";

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 0);
const cyclic = {};
cyclic.self = cyclic;

const SHAPES = [
  ["a cycle", cyclic, /holds itself/],
  ["100,000 levels", nested(100_000), /nested over 100 deep/],
  ["2^60 paths to one object", Array.from({ length: 60 }).reduce((a) => ({ a, b: a }), 0), /MiB/],
  ["one text a million times", Array(1e6).fill("x".repeat(1e6)), /MiB/],
  ["four billion holes", Array(2 ** 32 - 1), /MiB/],
];
const ATTACHED = { type: "attached", coordinator: true };
const ENTRY = { type: "enqueue", kind: "watch", text: "Built." };
const IDLE = { type: "idle", messages: [{ role: "assistant", text: "Done." }], message_count: 9 };
const STORES = [
  ["with a store", memoryStore],
  ["without a store", () => undefined],
];

async function attached(options) {
  const nudges = await createNudges(options);
  await nudges.send("a", ATTACHED);
  return nudges;
}

const refusal = (promise) =>
  promise.then(
    () => "it was accepted",
    (error) => error,
  );
const typed = (code, cause) =>
  expect.objectContaining({
    name: "AfterturnError",
    code: cause.test("MiB") ? "too_large" : code,
    message: expect.stringMatching(cause),
  });

describe.each(SHAPES)("%s", (_, value, cause) => {
  test.each(STORES)("in an event is refused, %s", async (_, store) => {
    const nudges = await attached({ store: store() });
    const error = await refusal(nudges.send("a", { ...ENTRY, metadata: value }));
    expect(error).toEqual(typed("invalid_event", cause));
    expect(await nudges.send("a", ENTRY)).toMatchObject({ seq: 2, reasons: [{ code: "queued" }] });
  });

  test("in a policy is refused", async () => {
    const error = await refusal(openGate({ policy: { kanban: { more: value } } }));
    expect(error).toEqual(typed("invalid_policy", cause));
    expect((await (await openGate()).check("a")).result).toBe("accept");
  });

  test.each(STORES)("in an answer is a failed read, %s", async (_, store) => {
    const tasks = vi.fn(() => [{ id: "1", status: "pending", title: "Add" }]);
    const nudges = await attached({ store: store(), tasks });
    tasks.mockReturnValueOnce([{ id: value, status: "pending" }]);
    expect((await nudges.send("a", IDLE)).planning.idle_tasks).toBe("read_failed");
    await nudges.send("a", { type: "left_idle", by: "send" });
    expect((await nudges.send("a", IDLE)).planning.idle_tasks).toBe("fired");
  });

  test("in a turn's result costs no second turn", async () => {
    const turn = vi.fn(() => ({ text: "Done.", usage: value, tool_calls: value }));
    const { workstreams } = await begun({ turn, onError() {} });
    expect(await workstreams.summary("a")).toMatchObject({ status: "done", turns: 1 });
  });

  test("in a card costs only that card", async () => {
    const { actions, warnings } = await planned({ metadata: value });
    expect(actions.map(({ target }) => target)).toEqual(["sound"]);
    expect(warnings).toEqual([expect.stringMatching(cause)]);
  });
});

async function begun(options) {
  const clock = virtualClock();
  const workstreams = await openWorkstreams({ clock, ...options });
  await workstreams.send("a", ASK);
  await settle();
  return { clock, workstreams };
}

function planned(odd) {
  const result = { changed_files: ["a.py"], head_commit: "c1", pull_request: "pull/7" };
  const card = (id) => ({ id, status: "done", completed_at: 90, result });
  const options = { kanban: { supervise_since: 1 }, now: 100_000 };
  return planBoard([{ ...card("odd"), ...odd }, card("sound")], options);
}

test.each([
  ["countless comments", Array(2 ** 32 - 1)],
  ["endless text", Array(1e5).fill({ author: "me", body: "x".repeat(1e6) })],
])("a card with %s costs only itself", async (_, comments) => {
  const { actions, warnings } = await planned({ comments });
  expect(actions.map(({ target }) => target)).toEqual(["sound"]);
  expect(warnings).toEqual([expect.stringContaining('skipping card "odd"')]);
});

test("the deepest event that is accepted leaves a record and a journal that can be read", async () => {
  const store = memoryStore();
  const nudges = await attached({ store });
  const deeper = nudges.send("a", { ...ENTRY, metadata: nested(99) });
  expect(await refusal(deeper)).toEqual(typed("invalid_event", /nested/));
  await nudges.send("a", { ...ENTRY, metadata: nested(98) });
  // A new policy writes the whole record into the journal, which is deeper still.
  const later = await createNudges({ store, policy: { nudge: { cooldown_seconds: 1 } } });
  await later.send("a", ENTRY);
  const differs = [];
  for await (const step of replay(exportJournal(store, "nudges/a"))) differs.push(step.differs);
  expect(differs).toEqual([false, false, false]);
});

test.each(STORES)("each limit of nudges is where the manual says, %s", async (_, store) => {
  const nudges = await attached({ store: store() });
  const codeOf = async (...call) => (await refusal(nudges.send(...call))).code;
  expect(await codeOf("x".repeat(257), ATTACHED)).toBe("invalid_id");
  expect(await codeOf("x".repeat(256), ATTACHED)).toBeUndefined();
  expect(await codeOf("a", { ...ENTRY, text: "x".repeat(8 << 20) })).toBe("too_large");
  expect(await codeOf("a", { ...ENTRY, text: "x".repeat((8 << 20) - 100) })).toBeUndefined();
  expect(await codeOf("a", ENTRY, { eventId: 7 })).toBe("invalid_event");
  expect(await codeOf("a", ENTRY)).toBeUndefined();
});

test("each limit of a workstream and of the gate is where the manual says", async () => {
  const workstreams = await openWorkstreams({ turn: () => {} });
  const say = (length) => workstreams.send("a", { ...ASK, text: "x".repeat(length) });
  expect(await refusal(say((256 << 10) + 1))).toMatchObject({ code: "too_large", path: "text" });
  expect((await say(256 << 10)).status).toBe("working");

  const gate = await openGate({ policy: {} });
  const start = (length) =>
    gate.send("a", { ...TASK, checks: Array.from({ length }, (_, n) => `check ${n}`) });
  expect(await refusal(start(101))).toMatchObject({ code: "too_large", path: "checks" });
  expect((await start(100)).seq).toBe(1);
});

test("an answer over 8 MiB fails the claim, and the next one works", async () => {
  const fingerprint = vi.fn(() => "tree");
  const gate = await editedGate({ fingerprint });
  fingerprint.mockReturnValueOnce("x".repeat(8 << 20));
  expect(await refusal(gate.claim("a", "Done."))).toMatchObject({ code: "too_large" });
  expect((await gate.claim("a", "Done.")).result).toBe("accept");
});

test.each([
  ["has no text", Object.create(null)],
  ["has 9 MiB of it", new Error("x".repeat(9 << 20))],
])("a turn that throws what %s is a crash like any other", async (_, thrown) => {
  const onError = vi.fn();
  const { workstreams } = await begun({ turn: () => Promise.reject(thrown), onError });
  expect((await workstreams.summary("a")).status).toBe("waiting");
  expect(onError).not.toHaveBeenCalled();
});

test("a policy with over 100 checks is refused before any work starts", async () => {
  const checks = Array.from({ length: 101 }, (_, n) => `make test-${n}`);
  const opened = createWorkstreams({ policy: { checks }, turn() {} });
  await expect(opened).rejects.toMatchObject({ code: "too_large", path: "checks" });
  await (await createWorkstreams({ policy: { checks: checks.slice(1) }, turn() {} })).close();
});
