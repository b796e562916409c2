import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createNudges, memoryStore } from "../../web/node/entry.ts";
import { manual, settle, virtualClock } from "./support.ts";

const TASKS = [{ id: "t1", status: "pending" }];
const CHILDREN = [{ ws_id: "c1", state: "running" }];
const IDLE = { type: "idle", messages: [{ role: "user" }, { role: "assistant", text: "Begun." }] };
const HELLO = { type: "interject", id: "m1", text: "Hello" };

/** Record "a" is attached, and has an open task and a running child unless `options` differ. */
async function open(options = {}) {
  const nudges = await createNudges({
    clock: virtualClock(),
    tasks: () => TASKS,
    children: () => CHILDREN,
    ...options,
  });
  onTestFinished(() => nudges.close());
  await nudges.send("a", { type: "attached", user: "ada" });
  return nudges;
}

const kinds = (entries) => entries.map(({ kind }) => kind);

describe.each([
  ["with a store", () => ({ store: memoryStore() })],
  ["without a store", () => ({})],
])("%s", (_, stored) => {
  test("a callback may change its arguments", async () => {
    const asked = [];
    const children = ({ states }) => asked.push(states.sort().splice(0)) && CHILDREN;
    const nudges = await open({ ...stored(), children });
    for (const by of ["send", "send"]) {
      expect((await nudges.send("a", IDLE)).planning.idle_children).toBe("fired");
      await nudges.send("a", { type: "left_idle", by });
    }
    expect(asked.at(-1)).toEqual(["attention", "running", "thinking"]);
  });

  test("an event is decided and announced once, and only after it has gone through", async () => {
    const onDecision = vi.fn();
    const nudges = await open({ ...stored(), onDecision });
    const once = { eventId: "e1" };
    const misspelt = nudges.send("a", { ...HELLO, txet: "" }, once);
    await expect(misspelt).rejects.toMatchObject({ code: "invalid_event", path: "txet" });
    expect((await nudges.send("a", HELLO, once)).seq).toBe(2);
    const again = await nudges.send("a", HELLO, once);
    expect([again.seq, again.reasons[0].code]).toEqual([2, "repeated_event"]);
    expect(onDecision).toHaveBeenCalledTimes(2);
  });

  test("events wait their turn behind a slow read", async () => {
    const nudges = await open({ ...stored(), tasks: () => settle().then(() => TASKS) });
    const events = [IDLE, { type: "stopped" }, IDLE];
    const decisions = await Promise.all(events.map((event) => nudges.send("a", event)));
    expect(decisions.map(({ wake }) => wake)).toEqual([true, false, false]);
    expect(decisions[2].planning.idle_tasks).toBe("abandoned");
  });

  test("an event sent on a decision goes behind those that are waiting", async () => {
    const late = [];
    const onDecision = ({ planning }) => {
      if (planning) late.push(nudges.send("a", { type: "retract", id: "m1" }));
    };
    const nudges = await open({ ...stored(), onDecision, tasks: () => settle().then(() => TASKS) });
    const [, early] = await Promise.all([nudges.send("a", IDLE), nudges.send("a", HELLO)]);
    expect([early.seq, (await late[0]).seq]).toEqual([3, 4]);
  });

  test.each([
    [{ id: "a\0b" }, "item 1"],
    [{ id: "" }, "item 1"],
    [{ id: 7 }, "task 7"],
    [{ id: "é" }, "task é"],
    [{ line: 12 }, "line 12"],
    [{}, "item 1"],
  ])("a row with %j is read as %s", async (row, pointer) => {
    const tasks = () => [{ ...row, status: "needs_user" }, ...TASKS];
    const { reasons } = await (await open({ ...stored(), tasks })).send("a", IDLE);
    expect(reasons[0].message).toContain(`${pointer} needs you`);
  });
});

test.each(["plain", '"quoted" at the start', "a\0b", "{", "é 🚀"])(
  "decisions about %j are the same with a store and without",
  async (text) => {
    const WAKE = { type: "drain", seam: "wake" };
    async function play(options) {
      let stored = JSON.stringify({ tasks: TASKS });
      const tasks = () => stored ?? Promise.reject(new Error(text));
      const nudges = await open({ ...options, tasks, cooldownSeconds: () => 0 });
      const decisions = [];
      async function send(...events) {
        for (const event of events) decisions.push(await nudges.send("a", event));
      }
      await send({ type: "enqueue", kind: text, text, metadata: { text } }, IDLE, WAKE);
      await send({ type: "send_ended" }, { ...HELLO, text }, WAKE, { type: "send_ended" });
      for (stored of [text, '{"tasks": []}', undefined]) {
        await send({ type: "left_idle", by: "send" }, IDLE, { type: "drain", seam: "user" });
      }
      return decisions;
    }
    const decisions = await play({});
    expect(decisions).toStrictEqual(await play({ store: memoryStore() }));
    expect(kinds(decisions[2].delivery.entries)).toEqual([text, "idle_tasks", "idle_children"]);
    expect(decisions.at(-2).planning.veto.code).toBe("read_failed");
  },
);

describe.each([
  ["synchronous", (callback) => callback],
  ["asynchronous", (callback) => (args) => settle().then(() => callback(args))],
])("%s callbacks", (_, style) => {
  test("lead from idle to one wake", async () => {
    const children = vi.fn(() => CHILDREN);
    const nudges = await open({ tasks: style(() => TASKS), children: style(children) });
    expect((await nudges.send("a", IDLE)).wake).toBe(true);
    expect(children).toHaveBeenCalledWith(expect.objectContaining({ id: "a", user: "ada" }));

    const run = vi.fn();
    expect(await nudges.wake("a", run)).toMatchObject({ turn: "wake", wake: false });
    expect((await nudges.wake("a", run)).turn).toBe("none");
    expect(run.mock.calls.map(([{ entries }]) => kinds(entries))).toEqual([
      ["idle_tasks", "idle_children"],
    ]);
  });

  test("may give a stored list whose title ends in half an emoji", async () => {
    const stored = JSON.stringify({ tasks: [{ ...TASKS[0], title: "Ship 🚀".slice(0, -1) }] });
    const nudges = await open({ tasks: style(() => stored) });
    expect((await nudges.send("a", IDLE)).planning.idle_tasks).toBe("fired");
  });

  test("silence both nudges when one throws", async () => {
    const children = style(() => {
      throw new Error("no such table");
    });
    const { planning, wake } = await (await open({ children })).send("a", IDLE);
    expect(planning.veto.hint).toContain("no such table");
    expect(wake).toBe(false);
  });

  test("drop only the entry that stillWanted refuses or throws on", async () => {
    const stillWanted = style(({ id, entry }) => {
      if (entry.kind === "broken") throw new Error("no such job");
      return id === "a" && entry.metadata.wanted;
    });
    const nudges = await open({ stillWanted });
    for (const kind of ["broken", "stale", "fresh"]) {
      const metadata = { wanted: kind !== "stale" };
      await nudges.send("a", { type: "enqueue", kind, text: "Done", metadata, recheck: true });
    }
    const { delivery } = await nudges.send("a", { type: "drain", seam: "tool" });
    expect(kinds(delivery.entries)).toEqual(["fresh"]);
  });
});

test("a send that throws passes its error on and keeps the person's message", async () => {
  const nudges = await open();
  await nudges.send("a", HELLO);
  const offline = () => {
    throw new Error("offline");
  };
  await expect(nudges.wake("a", offline)).rejects.toThrow("offline");
  expect((await nudges.wake("a", () => ({ appended: true }))).text).toBe("Hello");
  expect((await nudges.wake("a", offline)).turn).toBe("none");
});

test("wake says when its turn has earned another", async () => {
  const nudges = await open();
  await nudges.send("a", HELLO);
  const result = await nudges.wake("a", async () => {
    await nudges.send("a", { type: "left_idle", by: "send" });
    expect((await nudges.send("a", IDLE)).wake).toBe(false);
  });
  expect(result).toMatchObject({ turn: "interjection", wake: true });
});

test("a send that ends late does not settle the one that replaced it", async () => {
  const [clock, run] = [virtualClock(), manual()];
  const nudges = await open({ clock });
  await nudges.send("a", HELLO);
  const late = nudges.wake("a", run);
  await clock.advance(60_000);
  await nudges.send("a", { type: "interject", text: "Anyone there?" });
  await nudges.wake("a", async () => {
    run.calls[0].answer();
    await late;
    return { appended: false };
  });
  expect((await nudges.wake("a", () => {})).text).toContain("Anyone there?");
});

test("decide gives state and decision as values, and stores nothing", async () => {
  const nudges = await open();
  const decide = (state, event) => nudges.decide("b", state, { type: "event", event });
  const attached = await decide(undefined, { type: "attached" });
  const idle = await decide(attached.state, IDLE);
  expect(idle.decision.planning).toMatchObject({ idle_tasks: "fired", idle_children: "fired" });
  expect(await decide(attached.state, IDLE)).toEqual(idle);
  expect((await decide(idle.state, IDLE)).decision.planning.idle_tasks).toBe("capped");
  expect((await decide(idle.state, { type: "drain", seam: "wake" })).dueAt).toBeTypeOf("number");
  expect(await nudges.state("b")).toBeUndefined();
});

test("a restart keeps the caps, and recovers a message from a send that died", async () => {
  const shared = { store: memoryStore(), clock: virtualClock() };
  const first = await open(shared);
  await first.send("a", IDLE);
  await first.send("a", HELLO);
  await first.send("a", { type: "drain", seam: "wake" });
  await first.close();

  const second = await open(shared);
  expect((await second.send("a", IDLE)).planning.idle_children).toBe("capped");
  await shared.clock.advance(60_000);
  expect((await second.wake("a", () => {})).text).toBe("Hello");
});

test("a task list over the size limit costs only its own nudge", async () => {
  const tasks = () => JSON.stringify({ tasks: [{ ...TASKS[0], note: "x".repeat(8 << 20) }] });
  const { planning } = await (await open({ tasks })).send("a", IDLE);
  expect(planning).toMatchObject({ idle_tasks: "too_large", idle_children: "fired", veto: null });
});

describe("without a store, a detached coordinator", () => {
  test("is freed, with any nudge that could be planned again", async () => {
    const nudges = await open();
    await nudges.send("a", IDLE);
    await nudges.send("a", { type: "conditions", closed: true });
    await nudges.send("a", { type: "detached" });
    expect(await nudges.state("a")).toBeUndefined();
    await nudges.send("a", { type: "send_ended" });
    expect(await nudges.state("a")).toBeUndefined();
  });

  test("is kept until a person's message has been delivered", async () => {
    const nudges = await open();
    await nudges.send("a", HELLO);
    await nudges.send("a", { type: "detached" });
    expect((await nudges.wake("a", () => {})).text).toBe("Hello");
    expect(await nudges.state("a")).toBeUndefined();
  });

  test("that was never attached keeps the conditions that it was told", async () => {
    const nudges = await open();
    await nudges.send("b", { type: "conditions", worker_busy: true });
    await nudges.send("b", { type: "attached" });
    expect((await nudges.send("b", IDLE)).wake).toBe(false);
  });
});
