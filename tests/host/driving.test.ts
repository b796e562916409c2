import { describe, expect, test, vi } from "vitest";
import { memoryStore, replay } from "../../web/node/entry.ts";
import {
  ASK,
  EDIT,
  editedGate,
  fallibleStore,
  manual,
  openGate,
  openWorkstreams,
  PASS,
  settle,
  virtualClock,
} from "./support.ts";

const DONE = { text: "Done." };
const statusOf = async (workstreams) => (await workstreams.summary("a")).status;

/** A host on `store` whose turns the test ends. One without `schedule` acts only on `tick()`. */
async function host(store, clock, options = {}) {
  const turn = manual();
  const workstreams = await openWorkstreams({ store, clock, turn, ...options });
  return { ...workstreams, turns: turn.calls };
}

describe("a commit that loses a race", () => {
  test("is decided again on the winner's state", async () => {
    const store = memoryStore();
    const rival = await editedGate({ store });
    const commit = vi.fn(store.commit).mockImplementationOnce(async (...args) => {
      await rival.send("a", { ...EDIT, paths: ["rival.py"] });
      return store.commit(...args);
    });
    const gate = await openGate({ store: { ...store, commit } });
    await gate.send("a", { ...EDIT, paths: ["ours.py"] });
    expect(commit).toHaveBeenCalledTimes(2);
    expect((await gate.state("a")).definition).toMatchObject({
      touched_files: ["a.py", "ours.py", "rival.py"],
      line_changes: 3,
    });
    expect(store.journal("gate/a", 0, 10).map(({ seq }) => seq)).toEqual([1, 2, 3, 4]);
  });

  test("starts no effect, so two hosts run a turn once", async () => {
    const [store, clock] = [fallibleStore(), virtualClock()];
    const hosts = [await host(store, clock), await host(store, clock)];
    await Promise.all(hosts.map((one) => one.send("a", ASK, { eventId: "first" })));
    await clock.advance(3000);
    expect(hosts.flatMap(({ turns }) => turns)).toHaveLength(1);
  });
});

describe("a lease", () => {
  test("is renewed for as long as a turn runs, without growing the journal", async () => {
    const [store, clock] = [memoryStore(), virtualClock()];
    const [other, holder] = [await host(store, clock), await host(store, clock)];
    await holder.send("a", ASK);
    await settle();
    const journal = store.journal("workstream/a", 0, 100);
    await clock.advance(120_000);
    expect(other.turns).toEqual([]);
    expect(holder.turns.map(({ signal }) => signal.aborted)).toEqual([false]);
    expect(store.journal("workstream/a", 0, 100)).toEqual(journal);
    holder.turns[0].answer(DONE);
    expect((await holder.settled("a")).status).toBe("done");
  });

  /** One host starts a turn and then freezes. */
  async function frozenHolder() {
    const [store, clock, endProcess] = [memoryStore(), virtualClock(), vi.fn()];
    const holder = await host(store, { now: clock.now });
    const other = await host(store, clock, { endProcess });
    await holder.send("a", ASK);
    await settle();
    return { clock, holder, other, endProcess };
  }

  test("runs out after 15 s, and another host ends what is left and tries again", async () => {
    const { clock, holder, other, endProcess } = await frozenHolder();
    const group = { pid: 4242, started: "then" };
    holder.turns[0].onProcess(group);
    await clock.advance(14_000);
    expect(await statusOf(other)).toBe("working");
    await clock.advance(5_000);
    expect(other.turns).toEqual([]);
    await clock.advance(1_000);
    expect(other.turns).toMatchObject([{ turn: 2, message: holder.turns[0].message }]);
    expect(endProcess.mock.calls).toEqual([[group]]);
  });

  test("once lost, aborts its holder", async () => {
    const { clock, holder, other } = await frozenHolder();
    await clock.advance(20_000);
    await holder.tick();
    await holder.idle();
    expect(holder.turns[0].signal.aborted).toBe(true);
    other.turns[0].answer(DONE);
    expect(await other.settled("a")).toMatchObject({ status: "done", turns: 2 });
  });

  test("once lost, has its holder's result refused", async () => {
    const { clock, holder, other } = await frozenHolder();
    await clock.advance(20_000);
    holder.turns[0].answer(DONE);
    await holder.idle();
    expect(await statusOf(other)).toBe("working");
    expect(other.turns[0].signal.aborted).toBe(false);
  });

  test("is kept by a host that slept, if no other took the work", async () => {
    const clock = virtualClock();
    const sleeper = await host(memoryStore(), { now: clock.now });
    await sleeper.send("a", ASK);
    await clock.advance(3_600_000);
    await sleeper.tick();
    sleeper.turns[0].answer(DONE);
    await sleeper.idle();
    expect(await sleeper.summary("a")).toMatchObject({ status: "done", turns: 1 });
  });

  test("is not taken by a host in another place", async () => {
    const [store, clock] = [memoryStore(), virtualClock()];
    const holder = await host(store, { now: clock.now }, { place: "caller:one" });
    const stranger = await host(store, clock, { place: "caller:two" });
    await holder.send("a", ASK);
    await clock.advance(60_000);
    expect([holder.turns.length, stranger.turns.length]).toEqual([1, 0]);
  });

  test("on a gate's checks does not keep a later host from its verdict", async () => {
    const [store, clock] = [memoryStore(), virtualClock()];
    const dead = await editedGate({ store, clock: { now: clock.now }, runCheck: manual() });
    await dead.send("a", { type: "completion_claimed", response: "Done." });
    await settle();
    const later = await openGate({ store, clock });
    const verdict = later.claim("a", "Done.").catch((error) => error);
    await clock.advance(20_000);
    expect(await verdict).toMatchObject({ reason: "verification_passed" });
  });
});

describe.each([3, 17, 62])("a store that is down for %i s", (seconds) => {
  test.each(["during", "after"])("loses no turn that ends %s that", async (when) => {
    const [store, clock, onError] = [fallibleStore(), virtualClock(), vi.fn()];
    const one = await host(store, clock, { onError });
    await one.send("a", ASK);
    await settle();
    store.down = true;
    if (when === "during") one.turns[0].answer(DONE);
    await clock.advance(seconds * 1000);
    store.down = false;
    await clock.advance(2000);
    one.turns[0].answer(DONE);
    await clock.advance(10_000);
    expect(await one.summary("a")).toMatchObject({ status: "done", turns: 1 });
    expect(onError.mock.calls[0][0].code).toBe("store_failed");
  });
});

describe("a host that is alive", () => {
  const RUN = { place: "caller:run-1" };

  /** A clock whose `sleep` passes without any timer firing, as on a suspended machine. */
  function sleepyClock() {
    const clock = virtualClock();
    let slept = 0;
    const sleep = (ms) => {
      slept += ms;
    };
    return { ...clock, now: () => clock.now() + slept, sleep };
  }

  /** A project whose every fingerprint takes 40 s. */
  const slowProject = (clock) => ({
    policy: { checks: ["pytest"] },
    runCheck: () => PASS,
    fingerprint: () => new Promise((done) => clock.schedule(() => done("tree"), 40_000)),
  });

  test("does not take itself for gone after it has slept", async () => {
    const clock = sleepyClock();
    const one = await host(memoryStore(), clock, RUN);
    await one.send("a", ASK);
    await settle();
    clock.sleep(3_600_000);
    const settled = one.settled("a");
    await clock.advance(10_000);
    one.turns[0].answer(DONE);
    expect(await settled).toMatchObject({ status: "done", turns: 1 });
  });

  test("keeps its turn from a host that slept with it and woke first", async () => {
    const [store, clock] = [memoryStore(), sleepyClock()];
    const other = await host(store, clock);
    const holder = await host(store, clock);
    await holder.send("a", ASK);
    await settle();
    clock.sleep(3_600_000);
    await other.tick();
    await clock.advance(30_000);
    holder.turns[0].answer(DONE);
    expect(await holder.settled("a")).toMatchObject({ status: "done", turns: 1 });
  });

  test("keeps its turn when the store stalls between a renewal and a tick", async () => {
    const [store, clock] = [memoryStore(), virtualClock()];
    let stallsAt = Infinity;
    const load = async (key) => {
      if (clock.now() >= stallsAt) {
        stallsAt = Infinity;
        await new Promise((resume) => clock.schedule(resume, 16_000));
      }
      return store.load(key);
    };
    // A poll that was answered late can name a record that is no longer due.
    const due = () => [{ key: "workstream/a", at: 0 }];
    const one = await host({ ...store, load, due }, clock);
    await one.send("a", ASK);
    await settle();
    stallsAt = clock.now();
    await clock.advance(40_000);
    one.turns[0].answer(DONE);
    expect(await one.settled("a")).toMatchObject({ status: "done", turns: 1 });
  });

  test("does what is due at the first tick() after its clock has jumped", async () => {
    const clock = sleepyClock();
    const turn = vi.fn().mockRejectedValueOnce(new Error("crashed")).mockReturnValue(DONE);
    const one = await host(memoryStore(), clock, { turn });
    await one.send("a", ASK);
    await one.idle();
    clock.sleep(3_600_000);
    await one.tick();
    await one.idle();
    expect(await one.summary("a")).toMatchObject({ status: "done", turns: 2 });
  });

  test("takes over a dead host's turn although its timers fire once a minute", async () => {
    const [store, clock] = [memoryStore(), virtualClock()];
    const dead = await host(store, { now: clock.now });
    const schedule = (callback) => clock.schedule(callback, 60_000);
    const throttled = await host(store, { now: clock.now, schedule });
    await dead.send("a", ASK);
    await clock.advance(180_000);
    expect(throttled.turns).toMatchObject([{ turn: 2 }]);
  });

  test.each([1, 2])(
    "repeats no turn when reads outlast a lease, with %i at its place",
    async (count) => {
      const [store, clock, onError] = [memoryStore(), virtualClock(), vi.fn()];
      const turn = vi.fn(() => new Promise((end) => clock.schedule(() => end(DONE), 20_000)));
      const options = { ...RUN, ...slowProject(clock), turn, onError };
      const one = await host(store, clock, options);
      if (count === 2) await host(store, clock, options);
      const settled = one.send("a", ASK).then(() => one.settled("a"));
      await clock.advance(900_000);
      expect(await settled).toMatchObject({ status: "done", turns: 1 });
      expect(turn).toHaveBeenCalledOnce();
      expect(onError).not.toHaveBeenCalled();

      const journal = store.journal("workstream/a", 0, 100).map(({ text }) => text);
      expect(journal.flatMap((text) => JSON.parse(text).expired ?? [])).toEqual([]);
      const differs = [];
      for await (const entry of replay(journal)) differs.push(entry.differs);
      expect(differs).toEqual(journal.map(() => false));
    },
  );

  test("keeps a process that it reported while an event was being committed", async () => {
    const [store, clock] = [fallibleStore(), virtualClock()];
    const one = await host(store, clock);
    await one.send("a", ASK);
    await settle();
    const paused = one.send("a", { type: "pause" });
    one.turns[0].onProcess({ pid: 4242, started: "then" });
    expect((await paused).status).toBe("paused");
    await settle();
    const { state } = await store.load("workstream/a");
    expect(JSON.parse(state).effects).toMatchObject([{ process: { pid: 4242 } }]);
  });

  test("goes on waiting for its workstream while the store is down", async () => {
    const [store, clock] = [fallibleStore(), virtualClock()];
    const one = await host(store, clock, { ...RUN, onError() {} });
    await one.send("a", ASK);
    const settled = one.settled("a");
    await settle();
    store.down = true;
    await clock.advance(40_000);
    store.down = false;
    await clock.advance(10_000);
    one.turns[0].answer(DONE);
    expect(await settled).toMatchObject({ status: "done", turns: 1 });
  });
});

test("a dead host's process is ended even if its work is never tried again", async () => {
  const [store, clock, endProcess] = [memoryStore(), virtualClock(), vi.fn()];
  const dead = await host(store, { now: clock.now });
  await dead.send("a", ASK);
  await settle();
  const group = { pid: 4242, started: "then" };
  dead.turns[0].onProcess(group);
  await settle();
  const next = await host(store, clock, { endProcess });
  await next.send("a", { type: "interrupt" });
  expect(endProcess.mock.calls).toEqual([[group]]);
});

test("tick() does what is due on a clock without timers, and otherwise writes nothing", async () => {
  const [store, clock] = [memoryStore(), virtualClock()];
  const turn = vi.fn().mockRejectedValueOnce(new Error("crashed")).mockReturnValue(DONE);
  const workstreams = await openWorkstreams({ store, clock: { now: clock.now }, turn });
  await workstreams.send("a", ASK);
  await workstreams.idle();
  const waiting = store.load("workstream/a");
  await clock.advance(4_999);
  await workstreams.tick();
  await clock.advance(1);
  expect(store.load("workstream/a")).toEqual(waiting);
  await workstreams.tick();
  await workstreams.idle();
  expect(await workstreams.summary("a")).toMatchObject({ status: "done", turns: 2 });
});

test("a listener that throws is reported, and holds nothing up", async () => {
  const [error, onError] = [new Error("bad listener"), vi.fn()];
  const onDecision = () => {
    throw error;
  };
  const gate = await editedGate({ onDecision, onError });
  expect((await gate.claim("a", "Done.")).result).toBe("accept");
  expect(onError).toHaveBeenCalledWith(error, "a");
});

describe("close()", () => {
  test("aborts a turn, cancels every timer and rejects whoever waits", async () => {
    const clock = virtualClock();
    const one = await host(memoryStore(), clock);
    await one.send("a", ASK);
    const waiting = one.settled("a").catch((error) => error);
    await settle();
    await one.close();
    expect(one.turns[0].signal.aborted).toBe(true);
    expect(clock.timers.size).toBe(0);
    expect(await waiting).toMatchObject({ code: "refused" });
  });

  test("hands checks back, so that the next host need not wait for their lease", async () => {
    const [store, runCheck] = [memoryStore(), manual()];
    const first = await editedGate({ store, runCheck });
    const claim = first.claim("a", "Done.").catch((error) => error);
    await settle();
    await first.close();
    expect(runCheck.calls[0].signal.aborted).toBe(true);
    expect(await claim).toMatchObject({ code: "stale" });

    const next = await openGate({ store, runCheck: () => PASS });
    await next.tick();
    await next.idle();
    expect((await next.state("a")).definition).toMatchObject({ status: "done", retry_count: 0 });
  });

  test("is not needed by a gate at rest, which holds no timer", async () => {
    const clock = virtualClock();
    const gate = await editedGate({ clock, fingerprint: async () => "tree" });
    await gate.claim("a", "Done.");
    await settle();
    expect(clock.timers.size).toBe(0);
  });
});
