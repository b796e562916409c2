// How callers' values are read: what is refused and where the fault is said to be, and what is let
// pass. A hint is matched by its gist alone. It needs `npm run build`.
import * as api from "afterturn";
import { describe, expect, onTestFinished, test } from "vitest";

const clock = { now: () => 1_700_000_000_000 };
const PASS = { exit_code: 0, stdout: "3 passed in 0.01s\n" };
const TASK = { type: "task_started", task: "Fix it" };
const EDIT = { type: "tool_used", kind: "edit", paths: ["a.py"] };
const CLAIM = { type: "completion_claimed", response: "Done." };
const ASK = { type: "human_message", text: "Fix it" };
const END = { type: "turn_ended", text: "Done." };
const ATTACH = { type: "attached", coordinator: true };
const SAID = { role: "assistant", text: "Done." };
const IDLE = { type: "idle", messages: [SAID] };
const QUEUE = { type: "enqueue", kind: "watch", text: "Built." };
const DONE = { type: "task_finished", status: "completed", task: "Fix it", answer: "Fixed." };
const PRICE = { model: "m", input: 1, output: 2 };
const READING = {
  outcome: "passed",
  detail: "",
  excerpt: "",
  failing_tests: [],
  all_failures_named: true,
};

const UNKNOWN = /unknown/;
const REQUIRED = /required|missing/;
const TEXT = /string|text/;
const WHOLE = /whole number/;
const POSITIVE = /1 or more/;
const NUMBER = /a number/;
const FLAG = /true or false/;
const LIST = /list/;
const MAPPING = /mapping/;
const TYPE = /type/;

async function open(create, options = {}) {
  const part = await create({ clock, ...options });
  onTestFinished(() => part.close());
  return part;
}

async function expectRefusal(promise, code, path, gist) {
  const error = await promise.then(
    () => "accepted",
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(api.AfterturnError);
  expect([error.code, error.path, error.hint]).toEqual([code, path, expect.stringMatching(gist)]);
}

/** Each part, with the events that make it ready for any other. */
const PARTS = {
  gate: [api.createGate, { policy: { checks: ["pytest"] }, runCheck: () => PASS }, TASK],
  nudges: [api.createNudges, {}, ATTACH],
  workstream: [api.createWorkstreams, { turn() {} }, ASK],
  post_task: [api.createPostTasks, {}],
};

/** Gives the decision on `event`, and the state that the part then shows. */
async function send(name, event, more = { store: api.memoryStore() }) {
  const [create, options, first] = PARTS[name];
  const part = await open(create, { ...options, ...more });
  if (first) await part.send("a", first);
  await part.idle();
  const decision = await part.send("a", event);
  await part.idle();
  return { decision, state: await (part.state ?? part.summary)("a") };
}

const each = (keys, value) => Object.fromEntries(keys.split(" ").map((key) => [key, value]));
const instance = (fields) => Object.assign(new (class Row {})(), fields);
const spelt = (value) => ({ toJSON: () => value });

describe("a policy", () => {
  test.each([
    ["", "fast", MAPPING],
    ["", [], MAPPING],
    ["gates", { gates: {} }, /unknown.*gate, nudge/],
    ["gates", { gates: null }, UNKNOWN],
    ["checks", { checks: "make" }, LIST],
    ["checks", { checks: new Set(["make"]) }, LIST],
    ["checks[1]", { checks: ["make", 4] }, /command/],
    ["checks[0]", { checks: [null] }, /command/],
    ["checks[0]", { checks: [["make"]] }, /command/],
    ["checks[0]", { checks: [" "] }, /needs a command/],
    ["checks[0]", { checks: [{ command: "" }] }, /needs a command/],
    ["checks[0].command", { checks: [{ dir: "a" }] }, REQUIRED],
    ["checks[0].command", { checks: [{ command: null }] }, TEXT],
    [
      "checks[0].timeout",
      { checks: [{ command: "make", timeout: 1 }] },
      /unknown.*timeout_seconds/,
    ],
    ["checks[0].kind", { checks: [{ command: "make", kind: "tests" }] }, /tests.*typecheck/],
    ["checks[0].paths[1]", { checks: [{ command: "make", paths: ["a", 1] }] }, TEXT],
    ["checks[0].timeout_seconds", { checks: [{ command: "make", timeout_seconds: 0 }] }, POSITIVE],
    ["checks[0].optional", { checks: [{ command: "make", optional: "yes" }] }, FLAG],
    ["gate", { gate: [] }, MAPPING],
    ["gate", { gate: false }, MAPPING],
    ["gate.retrys", { gate: { retrys: 1 } }, /unknown.*retries/],
    ["gate.type", { gate: { type: "x" } }, UNKNOWN],
    ["gate.retries", { gate: { retries: "3" } }, WHOLE],
    ["gate.retries", { gate: { retries: -1 } }, /0 or more.*-1/],
    ["gate.retries", { gate: { retries: 1.5 } }, /whole number.*1\.5/],
    ["gate.retries", { gate: { retries: 2 ** 32 } }, WHOLE],
    ["gate.retries", { gate: { retries: NaN } }, /whole number.*NaN/],
    ["gate.timeout_seconds", { gate: { timeout_seconds: 0 } }, POSITIVE],
    ["gate.when", { gate: { when: "Always" } }, /Always.*always, changed/],
    ["gate.when", { gate: { when: 0 } }, /name/],
    ["gate.baseline", { gate: { baseline: 1 } }, FLAG],
    ["nudge.enable", { nudge: { enable: true } }, /unknown.*enabled/],
    ["nudge.cooldown_seconds", { nudge: { cooldown_seconds: 0.5 } }, WHOLE],
    ["nudge.tools", { nudge: { tools: ["a", "b"] } }, MAPPING],
    ["nudge.tools.task", { nudge: { tools: { task: "a" } } }, /unknown.*tasks, wait/],
    ["nudge.tools.wait", { nudge: { tools: { wait: false } } }, TEXT],
    ["workstream.maxWakes", { workstream: { maxWakes: 1 } }, /unknown.*max_wakes/],
    ["workstream.max_tokens", { workstream: { max_tokens: 1e20 } }, WHOLE],
    ["workstream.max_cost", { workstream: { max_cost: "1" } }, NUMBER],
    ["workstream.max_cost", { workstream: { max_cost: Infinity } }, /a number.*Infinity/],
    ["workstream.max_failures", { workstream: { max_failures: 0 } }, POSITIVE],
    ["agents", { agents: ["claude"] }, MAPPING],
    ["agents.a", { agents: { a: null } }, /command/],
    ["agents.a", { agents: { a: " " } }, /command/],
    ["agents.a", { agents: { a: [] } }, /command/],
    ["agents.a", { agents: { a: ["sh", 1] } }, /command/],
    ["agents.a", { agents: { a: { args: [] } } }, /preset/],
    ["agents.a", { agents: { a: { preset: "clod" } } }, /claude, codex/],
    ["agents.a", { agents: { a: { preset: "claude", arg: [] } } }, /args/],
    ["board.worker", { board: { worker: 1 } }, /unknown.*workers/],
    ["board.workers", { board: { workers: 0 } }, POSITIVE],
    ["board.copy_files", { board: { copy_files: ".env" } }, LIST],
    ["board.copy_files[0]", { board: { copy_files: [null] } }, TEXT],
    ["post_task.modle", { post_task: { modle: "m" } }, /unknown.*model/],
    ["post_task.budget", { post_task: { budget: NaN } }, NUMBER],
    ["post_task.prices", { post_task: { model: "m", budget: 1 } }, /needs a price/],
    ["post_task.prices", { post_task: { prices: [{ ...PRICE, input: -1 }] } }, /below 0/],
    ["post_task.prices[1].input", { post_task: { prices: [PRICE, { model: "n" }] } }, REQUIRED],
    ["post_task.prices[0].input", { post_task: { prices: [{ ...PRICE, input: null }] } }, NUMBER],
    ["post_task.prices[0].in", { post_task: { prices: [{ ...PRICE, in: 1 }] } }, UNKNOWN],
    ["post_task.promotion", { post_task: { promotion: "on" } }, /off, llm/],
    ["post_task.stages", { post_task: { stages: ["a", "a"] } }, /once/],
    ["", { gate: { retries: 1n } }, /BigInt/],
  ])("is refused at %j: %o", (path, policy, gist) =>
    expectRefusal(open(api.createGate, { policy }), "invalid_policy", path, gist),
  );

  const KEYS = {
    gate: "retries timeout_seconds when baseline accept_baseline_failures allow_weakened_checks allow_test_changes fail_on_notes files",
    nudge: "enabled cooldown_seconds tools",
    workstream: "max_wakes max_tokens max_cost max_seconds max_failures backoff_seconds",
    board: "workers setup setup_timeout_seconds copy_files",
    post_task: "model light_model prices budget stages promotion share_project_evidence",
  };
  const SECTIONS = "checks gate nudge workstream agents board post_task kanban";
  const blanks = (value) =>
    Object.fromEntries(Object.entries(KEYS).map(([name, keys]) => [name, each(keys, value)]));
  const RETRY = { gate: { retries: 1 } };
  const MAKE = { checks: ["make"] };
  const check = (more) => ({ checks: [{ command: "make", ...more }] });

  test.each([
    ["null", null, {}],
    ["null sections", each(SECTIONS, null), {}],
    ["undefined sections", each(SECTIONS, undefined), {}],
    ["null keys", blanks(null), {}],
    ["undefined keys", blanks(undefined), {}],
    ["null tools", { nudge: { tools: each("tasks wait", null) } }, {}],
    ["null keys of a check", check(each("kind dir paths timeout_seconds optional", null)), MAKE],
    ["an unknown key that is undefined", { gates: undefined, gate: { retrys: undefined } }, {}],
    ["a function or a symbol", { log() {}, gate: { retries: () => 1, when: Symbol() } }, {}],
    ["a Map, whose entries are not read", { gate: new Map([["retries", 1]]) }, {}],
    ["inherited keys, which are not read", Object.create(RETRY), {}],
    ["an instance", instance({ gate: instance(RETRY.gate) }), RETRY],
    ["no prototype", Object.assign(Object.create(null), RETRY), RETRY],
    ["toJSON", { gate: spelt(RETRY.gate) }, RETRY],
    ["a boxed number", { gate: { retries: Object(1) } }, RETRY],
    ["minus zero", { gate: { retries: -0 } }, { gate: { retries: 0 } }],
    ["spaces around a command", { checks: [" make\n"] }, MAKE],
    ["numbers past 32 bits", { workstream: { max_tokens: 2 ** 40, max_cost: 2 } }, {}],
    ["a number past 53 bits", { workstream: { max_tokens: 1e18, max_cost: 1e30 } }, {}],
    ["each form of agent", { agents: { a: "codex", b: ["a", ""], c: { preset: "gemini" } } }, {}],
    ["anything under kanban", { kanban: { odd: [1], supervise_max_cycles: "x" } }, {}],
    ["a kanban that is no mapping", { kanban: 4 }, {}],
  ])("may hold %s", async (_, given, plain) => {
    const stateUnder = async (policy) => (await send("gate", EDIT, { policy })).state;
    expect(await stateUnder(given)).toEqual(await stateUnder(plain));
  });
});

describe("an event", () => {
  const REFUSED = {
    gate: [
      ["", null, TYPE],
      ["", [], TYPE],
      ["", { task: "x" }, TYPE],
      ["", { type: 1 }, TYPE],
      ["", { task_started: { task: "x" } }, TYPE],
      ["", "task_startd", /task_startd.*task_started/],
      ["type", { type: "task_startd" }, /task_startd.*task_started/],
      ["task", "task_started", REQUIRED],
      ["task", { ...TASK, task: null }, TEXT],
      ["task", { ...TASK, task: 7 }, TEXT],
      ["tsak", { ...TASK, tsak: null }, /unknown.*task/],
      ["checks[0].dri", { ...TASK, checks: [{ command: "make", dri: "a" }] }, UNKNOWN],
      ["plan.type", { ...TASK, plan: { type: "planned" } }, UNKNOWN],
      ["plan.artifacts[0]", { ...TASK, plan: { artifacts: [1] } }, TEXT],
      ["baseline[0].dir", { ...TASK, baseline: [{ command: "make" }] }, REQUIRED],
      ["pending", { type: "items_listed" }, REQUIRED],
      ["kind", { ...EDIT, kind: "delete" }, /delete.*write, edit/],
      ["kind", { ...EDIT, kind: { type: "edit" } }, /not one of.*write, edit/],
      ["paths", { ...EDIT, paths: new Set(["a"]) }, LIST],
      ["paths[1]", { ...EDIT, paths: ["a", undefined] }, TEXT],
      ["line_changes", { ...EDIT, line_changes: -1 }, WHOLE],
      ["line_changes", { ...EDIT, line_changes: 0.5 }, WHOLE],
      ["line_changes", { ...EDIT, line_changes: 2 ** 32 }, WHOLE],
      ["", { ...EDIT, line_changes: 1n }, /BigInt/],
      ["response", { type: "completion_claimed" }, REQUIRED],
      ["usage.cost", { type: "turn_finished", usage: { cost: "1" } }, NUMBER],
      ["usage.cost", { type: "turn_finished", usage: { cost: NaN } }, NUMBER],
      ["usages", { type: "turn_finished", usages: {} }, UNKNOWN],
      ["now", { type: "check_requested", now: true }, UNKNOWN],
    ],
    nudges: [
      ["", undefined, TYPE],
      ["type", { type: "atached" }, /atached.*attached/],
      ["coordinator", { ...ATTACH, coordinator: "yes" }, FLAG],
      ["why", { type: "stopped", why: null }, UNKNOWN],
      ["messages", { type: "idle" }, REQUIRED],
      ["messages[1].role", { ...IDLE, messages: [SAID, {}] }, REQUIRED],
      ["messages[0].text", { ...IDLE, messages: [{ ...SAID, text: [] }] }, TEXT],
      ["messages[0].tool_calls[0]", { ...IDLE, messages: [{ ...SAID, tool_calls: [{}] }] }, TEXT],
      ["count", { ...IDLE, count: 1 }, /unknown.*message_count/],
      ["by", { type: "left_idle", by: "user" }, /user.*send, wake/],
      ["close", { type: "conditions", close: true }, /unknown.*closed/],
      ["text", { type: "enqueue", kind: "watch" }, REQUIRED],
      ["channel", { ...QUEUE, channel: "loud" }, /loud.*quiet/],
      ["cap", { ...QUEUE, cap: 1.5 }, WHOLE],
      ["cap", { ...QUEUE, cap: 2 ** 31 }, WHOLE],
      ["id", { type: "interject", id: 1, text: "Hi" }, TEXT],
      ["seam", { type: "drain" }, REQUIRED],
      ["failure.canceled", { type: "send_ended", failure: { canceled: true } }, UNKNOWN],
      ["failure.delivered", { type: "send_ended", failure: { delivered: -1 } }, WHOLE],
    ],
    workstream: [
      ["", {}, TYPE],
      ["type", { type: "human" }, /human.*human_message/],
      ["text", { type: "human_message" }, REQUIRED],
      ["messageId", { ...ASK, messageId: "m" }, /unknown.*message_id/],
      ["parent.attempt", { ...ASK, parent: { id: "p" } }, REQUIRED],
      ["turn", { type: "turn_acknowledged", turn: "1" }, WHOLE],
      ["turn", { type: "turn_acknowledged", turn: NaN }, WHOLE],
      ["stop", { ...END, stop: "end_turn" }, /end_turn.*completed/],
      ["usage", { ...END, usage: 4 }, MAPPING],
      ["retry_after_seconds", { ...END, retry_after_seconds: 0.5 }, WHOLE],
      ["path", { ...EDIT, path: "a" }, /unknown.*paths/],
      ["why", { type: "pause", why: "lunch" }, UNKNOWN],
      ["repin", { type: "resume", repin: 1 }, FLAG],
      ["child", { type: "child_started" }, REQUIRED],
      ["outcome", { type: "child_ended", child: "c", outcome: "ok" }, /ok.*needs_human/],
      ["kind", { type: "news", text: "Built." }, REQUIRED],
    ],
    post_task: [
      ["", 4, TYPE],
      ["type", { type: "finished" }, /finished.*task_finished/],
      ["status", { ...DONE, status: undefined }, REQUIRED],
      ["status", { ...DONE, status: "done" }, /done.*completed/],
      ["round", { ...DONE, round: 1 }, /unknown.*rounds/],
      ["cost", { ...DONE, cost: "1" }, NUMBER],
      ["deadline", { ...DONE, deadline: new Date(0) }, WHOLE],
      ["errors[0]", { ...DONE, errors: [new Error("No")] }, TEXT],
      ["overrides[0].role", { ...DONE, overrides: [{ role: "big", model: "m" }] }, /big.*main/],
      ["overrides[0].x", { ...DONE, overrides: [{ role: "main", model: "m", x: 1 }] }, UNKNOWN],
      ["stores[0].file", { ...DONE, stores: [{ name: "a", file: [] }] }, /unknown.*files/],
      ["pending", { type: "attachments" }, REQUIRED],
    ],
  };
  for (const [name, rows] of Object.entries(REFUSED)) {
    test.each(rows)(`of ${name} is refused at %j: %o`, (path, event, gist) =>
      expectRefusal(send(name, event), "invalid_event", path, gist),
    );
  }
  test.each(REFUSED.nudges)("of nudges without a store is refused at %j: %o", (path, event, gist) =>
    expectRefusal(send("nudges", event, {}), "invalid_event", path, gist),
  );

  const FINISHED = { type: "turn_finished" };
  const EPOCH = "1970-01-01T00:00:00.000Z";
  const nulls = (event, keys) => [{ ...event, ...each(keys, null) }, event];
  const ACCEPTED = {
    gate: [
      ["nulls", ...nulls(TASK, "acceptance_criteria checks plan root baseline")],
      ["nulls", ...nulls(EDIT, "name failed command line_changes")],
      ["nulls for defaults", ...nulls(FINISHED, "usage trace tool_results iterations")],
      ["a bare name", "check_requested", { type: "check_requested" }],
      ["a bare name with optional keys", "turn_finished", FINISHED],
      ["NaN for an optional number", { ...EDIT, line_changes: NaN }, EDIT],
      ["Infinity for an optional number", { ...EDIT, line_changes: Infinity }, EDIT],
      ["minus zero", { ...EDIT, line_changes: -0 }, { ...EDIT, line_changes: 0 }],
      ["unknown keys that JSON drops", { ...EDIT, a: undefined, b() {}, c: Symbol() }, EDIT],
      ["an instance", instance(EDIT), EDIT],
      ["toJSON", spelt(EDIT), EDIT],
      ["a Date for text", { ...TASK, task: new Date(0) }, { ...TASK, task: EPOCH }],
      ["a boxed string", { ...TASK, task: Object("Fix it") }, TASK],
      ["a lone surrogate", { ...TASK, task: "a\ud800" }, { ...TASK, task: "a\ufffd" }],
      ["a Map, unread", { ...FINISHED, usage: new Map([["cost", 1]]) }, FINISHED],
      ["an undefined count", { ...FINISHED, usage: { cost: undefined } }, FINISHED],
    ],
    nudges: [
      ["nulls", ...nulls({ type: "attached" }, "coordinator user")],
      ["nulls", ...nulls(QUEUE, "channel metadata cap recheck")],
      ["nulls", ...nulls({ type: "conditions" }, "closed worker_busy abandoned")],
      ["a bare name", "stopped", { type: "stopped" }],
      ["more in a message", { ...IDLE, messages: [{ ...SAID, id: 1, at: new Date(0) }] }, IDLE],
      ["nulls in a message", { ...IDLE, messages: [{ ...SAID, tool_calls: null }] }, IDLE],
      ["a negative cap", { ...QUEUE, cap: -1 }, QUEUE],
    ],
    workstream: [
      ["nulls", ...nulls(ASK, "delivered message_id")],
      ["nulls", ...nulls(END, "tool_calls stop error retry_after_seconds usage turn")],
      ["nulls", ...nulls({ type: "child_ended", child: "c" }, "attempt outcome result")],
      ["a bare name", "pause", { type: "pause" }],
      ["a bare name with optional keys", "turn_ended", { type: "turn_ended" }],
      ["any counts", { ...END, usage: { cached: 2 ** 40, refund: -0.5 } }, END],
    ],
    post_task: [
      ["nulls", ...nulls(DONE, "finished_at kind project rounds cost errors overrides stores")],
      ["a Date", { ...DONE, finished_at: new Date(0) }, { ...DONE, finished_at: EPOCH }],
      ["NaN for a cost", { ...DONE, cost: NaN }, DONE],
    ],
  };
  for (const [name, rows] of Object.entries(ACCEPTED)) {
    test.each(rows)(`of ${name} may have %s: %o`, async (_, given, plain) =>
      expect(await send(name, given)).toEqual(await send(name, plain)),
    );
  }
  test.each(ACCEPTED.nudges)("of nudges without a store may have %s: %o", async (_, given, plain) =>
    expect(await send("nudges", given, {})).toEqual(await send("nudges", plain, {})),
  );

  describe.each([
    ["with a store", () => api.memoryStore()],
    ["without one", () => undefined],
  ])("carries metadata as JSON would, %s", (_, store) => {
    test.each([
      [
        { z: null, a: { type: "x", b: [null] } },
        { z: null, a: { type: "x", b: [null] } },
      ],
      [
        [-3, 0.1, 2 ** 53, 2 ** 60, 1e21, NaN],
        [-3, 0.1, 2 ** 53, 2 ** 60, 1e21, null],
      ],
      [
        { at: new Date(0), map: new Map([[1, 2]]), no: undefined, f() {} },
        { at: EPOCH, map: {} },
      ],
      [
        [undefined, () => {}, Uint8Array.of(7)],
        [null, null, { 0: 7 }],
      ],
      [{ "\ud800": "\udc00\0" }, { "\ufffd": "\ufffd\0" }],
      [undefined, null],
    ])("%o", async (metadata, expected) => {
      const nudges = await open(api.createNudges, { store: store() });
      await nudges.send("a", ATTACH);
      await nudges.send("a", { ...QUEUE, metadata });
      const { delivery } = await nudges.send("a", { type: "drain", seam: "tool" });
      expect(delivery.entries[0].metadata).toStrictEqual(expected);
    });
  });
});

describe("an input to decide", () => {
  /** Decides for a record whose effect 1, its checks or its turn, has been claimed. */
  async function decide(name, input) {
    const [create, options, first] = PARTS[name];
    const part = await open(create, options);
    const events = name === "gate" ? [first, EDIT, CLAIM] : [first];
    const claim = { type: "claim", effect: 1 };
    let state: string | undefined;
    for (const step of [...events.map((event) => ({ type: "event", event })), claim]) {
      ({ state } = await part.decide("a", state, step));
    }
    return (await part.decide("a", state, input)).decision;
  }
  const HELD = { effect: 1, attempt: 1 };
  const result = (result) => ({ type: "result", ...HELD, result });
  const RENEW = { type: "renew", ...HELD };

  test.each([
    ["gate", "", undefined, TYPE],
    ["gate", "", { event: EDIT }, TYPE],
    ["gate", "type", EDIT, /tool_used.*event, claim/],
    ["gate", "", { type: "event" }, TYPE],
    ["gate", "kind", { type: "event", event: { type: "tool_used" } }, REQUIRED],
    ["gate", "eventId", { type: "event", event: EDIT, eventId: "e" }, UNKNOWN],
    ["gate", "id", { type: "event", event: EDIT, id: 1 }, TEXT],
    ["gate", "now", { type: "tick", now: 1 }, UNKNOWN],
    ["gate", "effect", { type: "claim" }, REQUIRED],
    ["gate", "effect", { type: "claim", effect: -1 }, WHOLE],
    ["gate", "attempt", { ...RENEW, attempt: 1.5 }, WHOLE],
    ["gate", "process.started", { ...RENEW, process: { pid: 1 } }, REQUIRED],
    ["gate", "process.x", { ...RENEW, process: { pid: 1, started: "", x: 1 } }, UNKNOWN],
    ["gate", "cause", { type: "failed", ...HELD, cause: new Error("No") }, TEXT],
    ["gate", "", result(undefined), LIST],
    ["gate", "", result(READING), LIST],
    ["gate", "[0].stdout", result([PASS]), UNKNOWN],
    ["gate", "[0].outcome", result([{ ...READING, outcome: "ok" }]), /ok.*passed/],
    ["gate", "[0].detail", result([{ ...READING, detail: null }]), TEXT],
    ["gate", "[0].exit_code", result([{ ...READING, exit_code: 2 ** 31 }]), WHOLE],
    ["workstream", "", result("Done."), MAPPING],
    ["workstream", "type", result(END), UNKNOWN],
    ["workstream", "answer", result({ answer: "Done." }), /unknown.*text/],
    ["workstream", "stop", result({ stop: "ok" }), /ok.*completed/],
  ])("of %s is refused at %j: %o", (name, path, input, gist) =>
    expectRefusal(decide(name, input), "invalid_event", path, gist),
  );

  const EVENT = { type: "event", event: EDIT };
  test.each([
    ["gate", "tick", { type: "tick" }],
    ["gate", { ...EVENT, id: null, adopt: null }, EVENT],
    ["gate", { ...RENEW, process: null }, RENEW],
    ["gate", result([{ ...READING, exit_code: null, tests_run: null }]), result([READING])],
    ["gate", result([null]), result([])],
    ["workstream", result(null), { type: "result", ...HELD }],
    ["workstream", result(each("text stop usage tool_calls", null)), result({})],
  ])("of %s may be %o", async (name, given, plain) =>
    expect(await decide(name, given)).toEqual(await decide(name, plain)),
  );
});

describe("a callback's answer", () => {
  const CHANGE = { path: "a.py", change: "modified", tracked: true };
  async function claim(name, answer) {
    let tree = "before";
    const callbacks = { fingerprint: () => tree, changes: () => [CHANGE], [name]: () => answer };
    const gate = await open(api.createGate, { runCheck: () => PASS, ...callbacks });
    await gate.send("a", TASK);
    tree = "after";
    return gate.claim("a", "Done.");
  }

  test.each([
    ["fingerprint", 7, TEXT],
    ["fingerprint", undefined, TEXT],
    ["exists", 1, FLAG],
    ["exists", undefined, FLAG],
    ["changes", null, LIST],
    ["changes", new Set([CHANGE]), LIST],
    ["changes", ["a.py"], /\[0\]: .*mapping/],
    ["changes", [CHANGE, { ...CHANGE, tracked: null }], /\[1\]\.tracked: .*true or false/],
    ["changes", [{ ...CHANGE, change: "renamed" }], /\[0\]\.change: .*renamed.*added/],
    ["changes", [{ ...CHANGE, tests_after: [1] }], /\[0\]\.tests_after\[0\]: /],
    ["changes", [{ ...CHANGE, size: 1n }], /BigInt/],
  ])("to the gate's %s fails the read: %o", (name, answer, gist) =>
    expectRefusal(claim(name, answer), "read_failed", name, gist),
  );

  test.each([
    ["changes", [{ ...CHANGE, size: 1, at: new Date(0), tests_before: null }], [CHANGE]],
    ["changes", [instance({ ...CHANGE, change: "modified" })], [CHANGE]],
    ["changes", spelt([CHANGE]), [CHANGE]],
    ["readFile", undefined, null],
    ["runCheck", { ...PASS, pid: 1n, signal: null, timed_out: null, stderr: null }, PASS],
  ])("to the gate's %s may be %o", async (name, given, plain) =>
    expect(await claim(name, given)).toEqual(await claim(name, plain)),
  );

  describe.each([
    ["with a store", () => api.memoryStore()],
    ["without one", () => undefined],
  ])("to nudges %s", (_, store) => {
    const ROW = { id: "7", status: "pending" };
    const KID = { ws_id: "7", state: "running" };
    async function nudge(name, answer) {
      const callbacks = { tasks: () => [ROW], children: () => [KID], [name]: () => answer };
      const nudges = await open(api.createNudges, { store: store(), ...callbacks });
      await nudges.send("a", ATTACH);
      return { decision: await nudges.send("a", IDLE), state: await nudges.state("a") };
    }

    test.each([
      ["children", undefined, LIST],
      ["children", new Set([KID]), LIST],
      ["children", [{ ws_id: "7" }], /no state/],
      ["children", [{ ...KID, state: undefined }], /no state/],
      ["children", [null], /no state/],
      ["children", [{ state: "running" }], /no ws_id/],
      ["children", [{ ...KID, ws_id: 7n }], /BigInt/],
      ["nudgesEnabled", undefined, FLAG],
      ["toolVisible", 1, FLAG],
      ["cooldownSeconds", 0.5, WHOLE],
      ["cooldownSeconds", NaN, WHOLE],
    ])("from %s fails the read: %o", async (name, answer, gist) => {
      const { planning } = (await nudge(name, answer)).decision;
      expect(planning.veto).toMatchObject({ code: "read_failed", path: name });
      expect(planning.veto.hint).toMatch(gist);
    });

    test.each([
      ["tasks", [{ ...ROW, owner: { name: "Ada" }, at: new Date(0), save() {} }], [ROW]],
      ["tasks", [{ ...ROW, id: 7, title: null, line: null }], [ROW]],
      ["tasks", [{ ...ROW, title: 4, line: -1 }], [ROW]],
      ["tasks", [null, 4, "x", instance(ROW)], [ROW]],
      ["tasks", [instance(spelt(ROW))], [ROW]],
      ["tasks", [ROW, { id: "8", status: "odd" }, { id: "9" }], [ROW]],
      ["tasks", { tasks: [ROW], version: 1 }, [ROW]],
      ["tasks", JSON.stringify({ tasks: [{ ...ROW, title: "\ud83d" }] }), [ROW]],
      ["tasks", undefined, null],
      ["tasks", "", null],
      ["tasks", 4, "{"],
      ["tasks", new Set([ROW]), "{"],
      ["children", [{ ...KID, name: "Kid", at: new Date(0), kind: null }], [KID]],
      ["children", [instance({ ...KID, ws_id: 7 })], [KID]],
      ["children", [KID, { state: null }, { state: "closed" }, { state: 4 }], [KID]],
    ])("from %s may be %o", async (name, given, plain) =>
      expect(await nudge(name, given)).toEqual(await nudge(name, plain)),
    );
  });

  async function finish(options) {
    const stages = options.stages && Object.keys(options.stages);
    const policy = { post_task: { model: "m", prices: [PRICE], stages } };
    const postTasks = await open(api.createPostTasks, { policy, ...options });
    await postTasks.send("a", { ...DONE, workspace: true });
    const { stages: ended, ledger } = await postTasks.settled("a");
    return { errors: ended.flatMap(({ errors }) => errors), ended, ledger };
  }
  const REPLY = { text: "Fine.", input_tokens: 10, output_tokens: 5 };
  const model = (answer) => ({ callModel: () => answer });
  const stage = (answer) => ({ stages: { own: () => answer } });

  test.each([
    ["Done.", MAPPING],
    [{ promt: "Well?" }, /promt: unknown/],
    [{ role: "big" }, /role: .*big.*main/],
    [{ errors: [{ kind: "odd" }] }, /errors\[0\]\.message: .*(required|missing)/],
    [{ errors: [{ kind: "odd", message: "", x: 1 }] }, /errors\[0\]\.x: unknown/],
  ])("from a stage fails it: %o", async (answer, gist) =>
    expect((await finish(stage(answer))).errors).toMatchObject([
      { message: expect.stringMatching(gist) },
    ]),
  );

  test.each([["Fine."], [{ text: 4 }], [{ ...REPLY, input_tokens: -1 }], [{ error: {} }]])(
    "from a model leaves the call's outcome unknown: %o",
    async (answer) =>
      expect((await finish(model(answer))).ledger).toMatchObject([{ state: "unresolved" }]),
  );

  test.each([
    ["more keys", model({ ...REPLY, id: "x", usage: { total: 15 } }), model(REPLY)],
    ["nulls", model({ ...REPLY, ...each("tool_calls finish_reason error", null) }), model(REPLY)],
    [
      "more in its error",
      model({ error: { message: "No", status: 400, x: 1 } }),
      model({ error: { message: "No", status: 400 } }),
    ],
    ["nothing in it", model(undefined), model({})],
    ["a stage's nulls", stage(each("prompt role no_op errors error", null)), stage(undefined)],
  ])("after a task may have %s", async (_, given, plain) =>
    expect(await finish(given)).toEqual(await finish(plain)),
  );

  // A decision that can be read gets 409 here, since there is no such task.
  const CHOICE = { request_id: "r", decision_id: "model_wait:a:1", revision: 1, action: "retry" };
  test.each([
    [409, { ...CHOICE, note: "More keys", model: null }],
    [400, { ...CHOICE, action: "again" }],
    [400, { ...CHOICE, revision: "1" }],
    [400, { ...CHOICE, request_id: null }],
    [400, undefined],
  ])("to a model wait gets %i: %o", async (status, decision) => {
    const postTasks = await open(api.createPostTasks);
    expect(await postTasks.decideWait("a", decision)).toMatchObject({ status });
  });
});
