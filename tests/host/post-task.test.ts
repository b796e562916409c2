import { describe, expect, onTestFinished, test, vi } from "vitest";
import { chatLog } from "../../web/host/chat-log.ts";
import { createPostTasks, exportJournal, memoryStore, replay } from "../../web/node/entry.ts";
import { ASK, FAIL, openWorkstreams, PASS, virtualClock } from "./support.ts";

const FINISHED = { type: "task_finished", status: "completed", task: "Fix it", answer: "Fixed." };
const MODEL = { post_task: { model: "m" } };

async function open(options) {
  const part = await createPostTasks({ clock: virtualClock(), policy: MODEL, ...options });
  onTestFinished(() => part.close());
  return part;
}

async function finish(options, task = {}) {
  const part = await open(options);
  await part.send("t", { ...FINISHED, ...task });
  return { part, ...(await part.settled("t")) };
}

const withStages = (stages) => ({ stages, policy: { post_task: { stages: Object.keys(stages) } } });
const throwing = (error) => () => {
  throw error;
};

test("callbacks get the task's own id, the answer first, and the time is the clock's", async () => {
  const calls = [];
  const names = ["deliverAnswer", "recordFacts", "chat", "taskDone", "deleteMailbox"];
  const noting = (name) => [name, ({ id }) => calls.push(`${name} ${id}`) && []];
  const onDecision = vi.fn();
  const callbacks = Object.fromEntries(names.map(noting));
  const { result } = await finish({ ...callbacks, callModel: vi.fn(), onDecision });
  expect(calls).toEqual(names.map((name) => `${name} t`));
  expect(new Set(onDecision.mock.calls.map(([{ id }]) => id))).toEqual(new Set(["t"]));
  expect(result.finished_at).toBe("2023-11-14T22:13:20.000Z");
});

test("a project's memory is kept apart, and its journal replays", async () => {
  const action = { type: "knowledge_write", topic: "signs", content: "Mind them." };
  const callModel = () => ({ text: `Fine.\nMEMORY_ACTIONS_JSON: ${JSON.stringify([action])}` });
  const store = memoryStore();
  const { part } = await finish({ callModel, store }, { project: "/café", workspace: true });
  expect((await part.memory({ project: "/café" })).knowledge).toEqual({ signs: "Mind them." });
  expect(Object.keys(await part.memory("global"))).toEqual(["reflections"]);
  expect(await part.memory({ project: "/other" })).toEqual({});
  const differs = [];
  for await (const entry of replay(exportJournal(store, "post_task/t")))
    differs.push(entry.differs);
  expect(new Set(differs)).toEqual(new Set([false]));
});

const loop = new Error("round");
loop.cause = loop;

test.each([
  ["an error", new Error("no"), "failed"],
  ["a string", "no", "failed"],
  ["an error that is its own cause", loop, "failed"],
  [
    "a doubtful cause",
    new Error("no", { cause: { cause: { code: "unresolved" } } }),
    "interrupted",
  ],
  ["a spent budget", new AggregateError([{ code: "budget_exhausted" }]), "interrupted"],
])("a stage that throws %s", async (_, error, outcome) => {
  const { stages } = await finish(withStages({ first: throwing(error), second() {} }));
  const next = outcome === "failed" ? "succeeded" : "skipped";
  expect(stages.map((stage) => stage.outcome)).toEqual([outcome, next]);
});

test("a stage that the host lacks fails, even under a name that every object has", async () => {
  const { stages } = await finish({ stages: {}, policy: { post_task: { stages: ["toString"] } } });
  expect(stages).toMatchObject([{ outcome: "failed" }]);
});

test.each([
  [new Error("lost"), "unresolved"],
  [undefined, "unresolved"],
  [{ status: "bad", code: 7, headers: 1 }, "unresolved"],
  [new Error("wrapped", { cause: { status: 409 } }), "released"],
])("%o from callModel is a result, and the call is made once", async (error, state) => {
  const callModel = vi.fn(throwing(error));
  const ended = await finish({ callModel }, { workspace: true });
  expect(ended).toMatchObject({ post_task_synthesis: "degraded", ledger: [{ state }] });
  expect(ended.post_task_stop_reason ?? "").not.toContain("owner_ended");
  expect(callModel).toHaveBeenCalledOnce();
});

test("an unknown task or a blank id is refused", async () => {
  const part = await open();
  await expect(part.settled("t")).rejects.toMatchObject({ code: "refused" });
  await expect(part.send("", FINISHED)).rejects.toMatchObject({ code: "invalid_id" });
  await expect(part.send("t", null)).rejects.toMatchObject({ code: "invalid_event" });
  expect(await part.decideWait("t", {})).toMatchObject({ status: 400 });
});

describe("after a workstream", () => {
  async function handing(options = {}) {
    const tasks = [];
    const postTasks = { send: async (id, task) => tasks.push({ id, ...task }) };
    const turn = () => ({ text: "Fixed.", usage: { cost: 2 } });
    const workstreams = await openWorkstreams({ policy: MODEL, turn, postTasks, ...options });
    const say = async (event, id = "w") => {
      await workstreams.send(id, event);
      await workstreams.idle();
    };
    return { tasks, say, workstreams };
  }

  test("each task is handed over with its own rounds and cost", async () => {
    const { tasks, say } = await handing({ agent: { cwd: "/shop" } });
    await say(ASK);
    await say({ ...ASK, text: "And the tax" });
    const common = { status: "completed", answer: "Fixed.", rounds: 1, cost: 2, errors: [] };
    expect(tasks).toMatchObject([
      { ...common, id: "w.1", task: ASK.text, project: "/shop", workspace: true },
      { ...common, id: "w.2", task: "And the tax" },
    ]);
  });

  test("a task that fails and is then mended is handed over once", async () => {
    let check = FAIL;
    const policy = { ...MODEL, checks: ["pytest"], gate: { retries: 0 } };
    const { tasks, say, workstreams } = await handing({ policy, runCheck: () => check });
    await say(ASK);
    check = PASS;
    await say({ type: "tool_used", kind: "edit", paths: ["a.py"] });
    await say({ ...ASK, text: "Try again" });
    expect((await workstreams.summary("w")).status).toBe("done");
    expect(tasks).toMatchObject([
      { status: "failed", workspace: false, errors: [expect.stringContaining("test_total")] },
    ]);
  });

  test("a child gets none, and its failure is evidence for its parent", async () => {
    let isFirst = true;
    const turn = () => (isFirst ? undefined : { text: "Fixed." });
    const { tasks, say, workstreams } = await handing({ turn });
    await say(ASK);
    isFirst = false;
    await say({ type: "child_started", child: "good", task: "Help" });
    await say({ type: "child_ended", child: "bad", outcome: "failed", result: "No disk" });
    await say({ type: "turn_ended", text: "Delegated." });
    expect((await workstreams.summary("good")).status).toBe("done");
    expect(tasks).toMatchObject([{ task: ASK.text, errors: [expect.stringContaining("No disk")] }]);
  });

  test.each([
    ["without a model", { policy: {} }, "done"],
    ["without the part", { postTasks: undefined }, "done"],
    ["at a hold", { turn: () => ({ text: "Which total?" }) }, "needs_human"],
  ])("nothing is owed %s", async (_, options, status) => {
    const { tasks, say, workstreams } = await handing(options);
    await say(ASK);
    expect(await workstreams.summary("w")).toMatchObject({ status, due_at: null });
    expect(tasks).toEqual([]);
  });

  test("the two parts can share a store and a place, and the longest id works", async () => {
    const shared = { store: memoryStore(), place: "here" };
    const onDecision = vi.fn();
    const postTasks = await open({ ...shared, onDecision });
    const { say } = await handing({ ...shared, postTasks });
    await say(ASK, "w".repeat(256));
    const [[{ id }]] = onDecision.mock.calls;
    expect((await postTasks.settled(id)).result.answer).toBe("Fixed.");
  });
});

test("a chat is read by range, and keeps each entry once under concurrent writers", async () => {
  const { append, read } = chatLog(memoryStore());
  await Promise.all(["a", "b", "a", "c"].map((id) => append("/shop", id, id)));
  await append("/other", "a", "x".repeat(9_000));
  expect(await read({ project: "/shop", offset: 1, limit: 5 })).toEqual(["b", "c"]);
  expect(await read({ project: "/other", offset: 0, limit: 5 })).toEqual([
    `${"x".repeat(8_000)}… [cut]`,
  ]);
});
