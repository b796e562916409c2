// What a harness's author leans on, and what happens when their own code is wrong.
import { expect, test, vi } from "vitest";
import { createWorkstreams, manualClock, memoryStore } from "../../web/node/entry.ts";
import { ASK, EDIT, FAIL, openGate, openWorkstreams, PASS, settle, TASK } from "./support.ts";

const CHECKED = { checks: ["pytest"], gate: { baseline: false } };
const never = () => new Promise(() => {});

async function asked(options = {}) {
  const [clock, onError] = [manualClock(), vi.fn()];
  const turn = vi.fn(options.turn ?? (() => "Done."));
  const workstreams = await openWorkstreams({ clock, onError, ...options, turn });
  await workstreams.send("a", ASK);
  await clock.advance(0);
  const status = async () => (await workstreams.summary("a")).status;
  const errors = () => onError.mock.calls.map(([error]) => error.message);
  return { ...workstreams, clock, turn, status, errors };
}

test.each([true, false])("a runner that is down costs no turn (baseline: %s)", async (baseline) => {
  let isDown = true;
  const runCheck = vi.fn(() => (isDown ? Promise.reject(new Error("runner is down")) : PASS));
  const here = await asked({ policy: { ...CHECKED, gate: { baseline } }, runCheck });
  await here.clock.advance(14_000);
  expect([await here.status(), here.errors()]).toEqual([
    "waiting",
    ["runner is down", "runner is down"],
  ]);
  isDown = false;
  await here.clock.advance(1_000);
  expect([await here.status(), here.turn.mock.calls.length]).toEqual(["done", 1]);
  expect(runCheck.mock.calls[2][0].purpose).toBe(baseline ? "baseline" : "verify");
});

test("a runner that stays down needs a person, and the gate alone gives no blame", async () => {
  const runCheck = () => Promise.reject(new Error("runner is down"));
  const here = await asked({ policy: CHECKED, runCheck });
  await here.clock.advance(100_000);
  const { status, reasons, turns } = await here.summary("a");
  expect([status, turns, reasons.at(-1).message]).toEqual([
    "needs_human",
    1,
    expect.stringContaining("runner is down"),
  ]);

  const onError = vi.fn();
  const gate = await openGate({ runCheck, onError });
  await gate.send("a", TASK);
  await gate.send("a", EDIT);
  expect(await gate.claim("a", "Done.")).toMatchObject({
    result: "stop",
    cause: expect.any(String),
  });
  expect(onError).toHaveBeenCalledTimes(3);
});

test("a check that hangs is timed out", async () => {
  const runCheck = vi.fn().mockImplementationOnce(never).mockReturnValue(PASS);
  const here = await asked({
    policy: { ...CHECKED, checks: [{ command: "pytest", timeout_seconds: 9 }] },
    runCheck,
  });
  await here.clock.advance(13_999);
  expect(await here.status()).toBe("checking");
  await here.clock.advance(1);
  expect(runCheck.mock.calls[0][0].signal.aborted).toBe(true);
  const { verdict } = (await here.history("a")).find((entry) => entry.verdict);
  expect(verdict.evidence[0].reading.outcome).toBe("timed_out");
});

test.each([{ turn: never }, { policy: CHECKED, runCheck: never }])(
  "close does not wait on a deaf callback, case %#",
  async (options) => {
    const here = await asked(options);
    await here.close();
    expect((await here.history("a")).some(({ input }) => input.type === "failed")).toBe(true);
    await expect(here.send("b", ASK)).rejects.toMatchObject({ code: "refused" });
    expect(await here.summary("b")).toBeUndefined();
  },
);

class Answer {
  get text() {
    return "BLOCKED: why?";
  }
}
const cycle = { text: "BLOCKED: why?" };
cycle.raw = cycle;

test.each([
  ["text", "BLOCKED: why?", []],
  ["a getter", new Answer(), []],
  ["an extra key with a cycle", cycle, [/^raw: ignored/]],
  ["a provider's word for the stop", { text: "BLOCKED: why?", stop: "end_turn" }, []],
  ["content blocks", { text: [{ type: "thinking" }, { type: "text", text: "BLOCKED: why?" }] }, []],
  ["tool calls as objects", { text: "BLOCKED: why?", tool_calls: [{ name: "ls", args: {} }] }, []],
  ["usage that is a number", { text: "BLOCKED: why?", usage: 9 }, [/^usage: /]],
])("a turn that returns %s is heard once", async (_, result, errors) => {
  const here = await asked({ turn: () => result });
  await here.clock.advance(60_000);
  expect((await here.summary("a")).reasons.at(-1).code).toBe("blocked");
  expect(here.turn).toHaveBeenCalledOnce();
  expect(here.errors()).toEqual(errors.map((error) => expect.stringMatching(error)));
});

test.each([
  [
    { inputTokens: 60, outputTokens: 40, totalTokens: 100, inputTokenDetails: {}, raw: undefined },
    1,
  ],
  [{ input_tokens: 60, output_tokens: 40, input_token_details: { cache_read: 9 } }, 1],
  [{ prompt_tokens: 60, completion_tokens: 39 }, 2],
  [{ total_tokens: 100 }, 1],
])("usage of %j reaches max_tokens in %i turns", async (usage, turns) => {
  const tasks = () => [{ status: "pending" }];
  const here = await asked({
    policy: { workstream: { max_tokens: 100 } },
    tasks,
    turn: () => ({ usage }),
  });
  expect(await here.settled("a")).toMatchObject({
    turns,
    reasons: expect.arrayContaining([{ code: "allowance_spent", message: expect.any(String) }]),
  });
  expect(here.errors()).toEqual([]);
});

test("usage without tokens is reported if there is a limit on them", async () => {
  const here = await asked({
    policy: { workstream: { max_tokens: 100 } },
    turn: () => ({ usage: { words: 900 } }),
  });
  expect(here.errors()).toEqual([expect.stringContaining("max_tokens")]);
});

test.each([
  ["todo", true],
  ["Open", true],
  ["In Progress", true],
  ["closed", false],
  ["cancelled", false],
])("a task that is %s earns a wake: %s", async (status, isOpen) => {
  const here = await asked({ tasks: () => [{ id: 1, status }] });
  expect([here.turn.mock.calls.length > 1, await here.status()]).toEqual([
    isOpen,
    isOpen ? "needs_human" : "done",
  ]);
});

test("a status that is not known is reported, and holds the work until it is mended", async () => {
  const rows = [{ id: 7, status: "icebox" }];
  const here = await asked({ tasks: () => rows });
  expect([await here.status(), here.errors()]).toEqual([
    "needs_human",
    [expect.stringContaining("task 7")],
  ]);
  rows[0].status = "done";
  await here.send("a", { type: "tasks_changed" });
  expect([await here.status(), here.turn.mock.calls.length]).toEqual(["done", 1]);
});

test.each([undefined, "always"])(
  "a gate that cannot see changes runs its checks at each claim (when: %s)",
  async (when) => {
    const results = [FAIL, FAIL, PASS];
    const gate = await openGate({
      policy: { checks: ["pytest"], gate: { when } },
      runCheck: () => results.shift(),
    });
    await gate.send("a", TASK);
    for (const result of ["continue", "continue", "accept"])
      expect((await gate.claim("a", "Done.")).result).toBe(result);
  },
);

test.each([
  ["it ends", (here) => here.send("a", { type: "turn_ended", text: "Done." })],
  ["its time is up", (here) => here.clock.advance(60_000)],
  [
    "another host cancels it",
    async (here, store) => {
      await (await openWorkstreams({ store, place: "other", turn() {} })).send("a", {
        type: "cancel",
      });
      await here.clock.advance(1_000);
    },
  ],
])("the signal of a turn that returned nothing lasts until %s", async (_, end) => {
  const store = memoryStore();
  const here = await asked({
    store,
    policy: { workstream: { turn_timeout_seconds: 60 } },
    turn() {},
  });
  await here.send("a", EDIT);
  await here.clock.advance(30_000);
  const [{ signal }] = here.turn.mock.calls[0];
  expect(signal.aborted).toBe(false);
  await end(here, store);
  await settle();
  expect(signal.aborted).toBe(true);
});

test("decide refuses the result of a turn that was never claimed", async () => {
  const workstreams = await openWorkstreams({ turn() {} });
  const { state, ready } = await workstreams.decide("a", undefined, { type: "event", event: ASK });
  const result = { type: "result", effect: ready[0], attempt: 0, result: { text: "Done." } };
  await expect(workstreams.decide("a", state, result)).rejects.toThrow("claim it");
});

test("a retry says so, and nextDue says when it comes", async () => {
  let now = 1_000_000;
  const turn = vi.fn(({ retry }) => (retry ? "Done." : { stop: "crashed" }));
  const workstreams = await createWorkstreams({ clock: { now: () => now }, turn });
  expect(await workstreams.nextDue()).toBeUndefined();
  await workstreams.send("a", ASK);
  await workstreams.idle();
  now = await workstreams.nextDue();
  expect(now).toBe(1_005_000);
  await workstreams.tick();
  await workstreams.idle();
  expect(turn.mock.calls.map(([{ retry }]) => retry)).toEqual([false, true]);
  expect(await workstreams.nextDue()).toBeUndefined();
});

test("list, history and subscribe show every host's work, and each change once", async () => {
  const store = memoryStore();
  const here = await asked({ store });
  const heard = [];
  const unsubscribe = here.subscribe(({ id, status }) => heard.push(`${id} ${status}`));
  here.subscribe(() => Promise.reject(new Error("a listener's own fault")));
  const other = await openWorkstreams({ store, place: "other", clock: here.clock, turn: never });
  await other.send("b", ASK);
  await here.clock.advance(1_000);
  heard.splice(1, heard.length - 2);
  await here.clock.advance(30_000);
  expect(heard).toEqual(["a done", "b working"]);
  expect(here.errors()).toContain("a listener's own fault");

  expect((await here.list()).map(({ id }) => id)).toEqual(["a", "b"]);
  expect(await here.list({ status: "working" })).toEqual(await here.list({ prefix: "b" }));
  expect(await here.history("a")).toMatchObject([
    { seq: 1, at: Date.UTC(2030, 0, 1), input: { event: ASK }, outcome: "continue" },
    { input: { type: "claim" } },
    { status: "done" },
  ]);
  unsubscribe();
  await here.send("a", ASK);
  await here.clock.advance(1_000);
  expect(heard).toHaveLength(2);
});

test.each([{ text: "Done.", stop: "rate_limit" }, { content: "BLOCKED: no key" }, true])(
  "a turn that returns %o is neither done nor paid for again",
  async (result) => {
    const here = await asked({ turn: () => result });
    await here.clock.advance(60_000);
    expect([await here.status(), here.turn.mock.calls.length]).toEqual(["needs_human", 1]);
    expect(here.errors()).toHaveLength(1);
  },
);

test.each([{ error: "hang up" }, new Error("hang up")])(
  "a turn that returns %o has crashed",
  async (result) => {
    expect(await (await asked({ turn: () => result })).status()).toBe("waiting");
  },
);

test.each([{ exitCode: 0, signal: undefined }, undefined])(
  "a check's result of %o is the host's mistake",
  async (result) => {
    const here = await asked({ policy: CHECKED, runCheck: () => result });
    await here.clock.advance(100_000);
    expect([await here.status(), here.turn.mock.calls.length]).toEqual(["needs_human", 1]);
    expect(here.errors()[0]).toMatch(/must return exit_code/);
  },
);

test("checks with no runCheck are reported", async () => {
  expect((await asked({ policy: CHECKED })).errors()).toEqual([
    expect.stringMatching(/no runCheck/),
  ]);
});

test("a host with no runCheck does not finish a task that has checks", async () => {
  const store = memoryStore();
  const first = await asked({ store, policy: CHECKED, runCheck: () => FAIL, turn: never });
  await first.close();
  const clock = manualClock();
  const second = await openWorkstreams({ store, clock, turn: () => "Done." });
  await clock.advance(200_000);
  const { status, reasons } = await second.summary("a");
  expect([status, reasons.at(-1).message]).toEqual([
    "needs_human",
    expect.stringMatching(/runCheck/),
  ]);
});

test.each([{ tokenUsage: { promptTokens: 500 } }, { inputTokens: { total: 500, cached: 1 } }])(
  "usage of %j counts",
  async (usage) => {
    const policy = { ...CHECKED, workstream: { max_tokens: 100 } };
    const here = await asked({
      policy,
      runCheck: () => FAIL,
      turn: () => ({ text: "Done.", usage }),
    });
    await here.clock.advance(60_000);
    expect([await here.status(), here.turn.mock.calls.length]).toEqual(["needs_human", 1]);
  },
);

test("an onError that throws costs no turn", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const onError = (error) => {
    throw error;
  };
  const here = await asked({ onError, turn: () => ({ text: "Done.", extra: 1 }) });
  expect([await here.status(), logged.mock.calls.length]).toEqual(["done", 1]);
  logged.mockRestore();
});

test("a turn that was taken over outlives close, and its end is stored", async () => {
  const here = await asked({ turn: () => {} });
  await here.close();
  expect(here.turn.mock.calls[0][0].signal.aborted).toBe(false);
  expect((await here.send("a", { type: "turn_ended", text: "Done." })).status).toBe("done");
});

test("a notify that hangs is tried again", async () => {
  const notify = vi.fn().mockImplementationOnce(never);
  const policy = { notify: [{ url: "https://person.example/" }] };
  const here = await asked({ policy, notify, turn: () => "BLOCKED: no key" });
  await here.clock.advance(30_000);
  expect(notify.mock.calls.map(([{ signal }]) => signal.aborted)).toEqual([
    true,
    expect.any(Boolean),
  ]);
});

test("checks that always run see a fix, when only reads are reported", async () => {
  const runCheck = vi.fn().mockReturnValueOnce(FAIL).mockReturnValue(PASS);
  const policy = { checks: ["pytest"], gate: { baseline: false, when: "always" } };
  const gate = await openGate({ policy, runCheck });
  await gate.send("a", TASK);
  await gate.send("a", { type: "tool_used", kind: "read" });
  await gate.claim("a", "Done.");
  expect((await gate.claim("a", "Done.")).result).toBe("accept");
});
