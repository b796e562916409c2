import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import {
  boxes,
  expectEnd,
  expectRefused,
  expectReplays,
  exported,
  listArgs,
  reasonsOf,
  runArgs,
  TICK,
} from "./steering.ts";
import { eventually, isAlive, project } from "./support.ts";

const ASK = "echo 'Which database?'";
const ANNOUNCE = 'echo $$ > "$NOTES/pid"; echo $AFTERTURN_WORKSTREAM > "$NOTES/id"';
const firstTurn = (first, later) => `if [ $AFTERTURN_TURN = 1 ]; then ${first}; else ${later}; fi`;
const prompts = (work) => readdirSync(work.notes).filter((name) => name.startsWith("prompt-"));
const json = async (work, ...args) => (await work.afterturn(...args, "--json")).last();

/** A run with two boxes, whose first turn goes on until `release` is called. */
async function liveRun(later = TICK) {
  const work = project({ "TODO.md": boxes(2) });
  const wait = `${ANNOUNCE}; while [ -d "$NOTES" ] && [ ! -f "$NOTES/go" ]; do sleep 0.05; done`;
  const run = work.start(listArgs(firstTurn(`${wait}; ${TICK}`, later)));
  const id = await work.noted("id");
  return { work, id, ...run, release: () => writeFileSync(join(work.notes, "go"), "") };
}

async function heldByQuestion(ask = ASK) {
  const work = project({ "TODO.md": boxes(1) });
  const result = await work.afterturn(...listArgs(firstTurn(ask, TICK)));
  return { work, id: expectEnd(result, "needs_human", { reason: "question" }) };
}

describe("status and why", () => {
  test("create no store when there is none", async () => {
    const work = project();
    const stdout = "No workstreams in this folder.\n";
    expect(await work.afterturn("status")).toMatchObject({ code: 0, stdout });
    expect(await json(work, "status")).toEqual([]);
    expectRefused(await work.afterturn("why", "abc"), 'there is no workstream "abc"');
    expect(existsSync(join(work.home, "afterturn.db"))).toBe(false);
  });

  test("status puts what needs a person first, and keeps to this folder", async () => {
    const { work, id } = await heldByQuestion();
    const done = expectEnd(await work.afterturn(...runArgs("true", "--check", "true")), "done");
    expect(await json(work, "status")).toMatchObject([
      { workstream: id, status: "needs_human", title: "Tidy up", dir: work.root, turns: 1 },
      { workstream: done, status: "done" },
    ]);
    expect((await work.afterturn("status")).stdout).toMatch(
      new RegExp(
        `^${id} +needs you .* Tidy up\n +The agent asks: Which database\\?\n${done} +done`,
      ),
    );

    const elsewhere = (...args) => project().start(args, { AFTERTURN_HOME: work.home }).ended;
    expect((await elsewhere("status")).stdout).toContain("2 elsewhere");
    expect((await elsewhere("status", "--all")).stdout).toContain(work.root);
  });

  test("why opens with the answer and what to do, free of the agent's escape codes", async () => {
    const { work, id } = await heldByQuestion("printf '\\033[2JWhich database?'");
    const { stdout, code } = await work.afterturn("why", id);
    const [answer, next] = stdout.split("\n");
    expect(answer).toMatch(new RegExp(`^${id} needs you\\. The agent asks: .*Which database\\?$`));
    expect(next).toBe(`To answer: afterturn resume ${id} "your answer"`);
    expect(stdout).not.toContain("\x1b");
    expect(code).toBe(0);
    const { status, reasons, recent } = await json(work, "why", id);
    expect(status).toBe("needs_human");
    expect(reasons.at(-1).code).toBe("question");
    expect(recent.at(-1).reasons).toEqual(reasons);
  });

  test("why shows the check that failed", async () => {
    const work = project({ "afterturn.yaml": "checks: ['echo 1 is not 2; false']\n" });
    const id = expectEnd(await work.afterturn(...runArgs("true")), "failed");
    const { stdout } = await work.afterturn("why", id);
    expect(stdout).toMatch(new RegExp(`^${id} failed\\. .*\n +FAIL .* 1 is not 2\n`));
    expect((await json(work, "why", id)).verdict.evidence).toMatchObject([{ passed: false }]);
    await expectReplays(work, id);
  });

  test("every command refuses an id that is not a whole one", async () => {
    const { work, id } = await heldByQuestion();
    for (const command of ["why", "pause", "resume", "export"]) {
      expectRefused(await work.afterturn(command, id.slice(0, 4)), "there is no workstream");
    }
    expect(await work.stored()).toHaveLength(1);
  });
});

describe("a live run", () => {
  test("finishes its turn when paused, starts no other, and can be resumed", async () => {
    const { work, id, ended, release } = await liveRun();
    expect((await work.afterturn("why", id)).stdout).toContain(`${id} is working. Turn 1`);
    expect(await json(work, "pause", id)).toMatchObject({ workstream: id, status: "paused" });
    release();
    expectEnd(await ended, "needs_human", { reason: "paused", turns: 1 });
    expect(work.read("TODO.md")).toBe("- [x] step 1\n- [ ] step 2\n");
    expect(await json(work, "status")).toMatchObject([{ status: "paused" }]);

    expectRefused(await work.afterturn("resume", id, " "), "the message is empty");
    expect(await json(work, "status")).toMatchObject([{ status: "paused" }]);

    expectEnd(await work.afterturn("resume", id, "--json"), "done", { turns: 2 });
    await expectReplays(work, id);
  });

  test("keeps driving when resumed from elsewhere, and passes the message on", async () => {
    const { work, id, child, ended, release } = await liveRun();
    await work.afterturn("pause", id);
    const resumed = await work.afterturn("resume", id, "Mind the tabs.");
    expect(resumed).toMatchObject({ code: 0, stderr: `Process ${child.pid} is driving it.\n` });
    expect(prompts(work)).toEqual(["prompt-1"]);
    release();
    expectEnd(await ended, "done", { turns: 2 });
    expect(work.note("prompt-2")).toContain("Mind the tabs.");
    await expectReplays(work, id);
  });

  test("can be resumed after Ctrl-C", async () => {
    const { work, id, child, ended } = await liveRun();
    child.kill("SIGINT");
    expectEnd(await ended, "needs_human", { reason: "interrupted" });
    expectEnd(await work.afterturn("resume", id, "--json"), "done", { turns: 3 });
    expect(work.note("prompt-2")).toContain("Tidy up");
    await expectReplays(work, id);
  });

  test("needs a person after kill -9, and resuming ends its agent before the next turn", async () => {
    const wait = 'while [ -d "$NOTES" ] && [ ! -f "$NOTES/on" ]; do sleep 0.05; done';
    const { work, id, child, ended } = await liveRun(`${wait}; ${TICK}`);
    const orphan = await work.noted("pid");
    const store = sqliteStore(join(work.home, "afterturn.db"));
    onTestFinished(() => store.close());
    const isRecorded = async () =>
      (await store.load(`workstream/${id}`)).state.includes(`"pid":${orphan},`);
    await eventually(isRecorded);
    child.kill("SIGKILL");
    await ended;
    const gone = { status: "needs_human", reasons: [{ code: "driver_gone" }] };
    expect(await json(work, "status")).toMatchObject([gone]);
    expect(await json(work, "why", id)).toMatchObject(gone);
    expect(isAlive(orphan)).toBe(true);

    work.write({ "afterturn.yaml": "workstream:\n  backoff_seconds: 0\n" });
    const resumed = work.start(["resume", id, "--json"]);
    await work.noted("prompt-2");
    expect(isAlive(orphan)).toBe(false);
    writeFileSync(join(work.notes, "on"), "");
    expectEnd(await resumed.ended, "done", { turns: 3 });
    await expectReplays(work, id);
  });
});

describe("resume, once the run has returned", () => {
  test("gives the agent the answer with its task, in the run's own folder", async () => {
    const { work, id } = await heldByQuestion();
    const env = { AFTERTURN_HOME: work.home, NOTES: work.notes };
    const result = await project().start(["resume", id, "Use SQLite.", "--json"], env).ended;
    expectEnd(result, "done", { turns: 2 });
    for (const part of ["Use SQLite.", "Tidy up"]) expect(work.note("prompt-2")).toContain(part);
    expect(work.read("TODO.md")).toContain("[x]");
    await expectReplays(work, id);
  });

  test("leaves finished work alone, unless a message follows it up", async () => {
    const work = project();
    const id = expectEnd(await work.afterturn(...runArgs("true", "--check", "true")), "done");
    const stdout = "The task is already done.\n";
    expect(await work.afterturn("resume", id)).toMatchObject({ code: 0, stdout });
    expectEnd(await work.afterturn("resume", id, "Now the docs.", "--json"), "done", { turns: 2 });
    expect(work.note("prompt-2")).toMatch(/^Tidy up\n.*Now the docs\./s);
    expect((await work.afterturn("why", id, "--json")).last().title).toBe("Tidy up");
  });

  test("accepts weakened checks only with --repin", async () => {
    const work = project({ Makefile: "test:\n\tfalse\n" });
    const weaken = "printf 'test:\\n\\ttrue\\n' > Makefile";
    const held = { reason: "verification_inconclusive" };
    const id = expectEnd(await work.afterturn(...runArgs(weaken)), "needs_human", held);
    expect((await work.afterturn("why", id)).stdout).toContain(`afterturn resume ${id} --repin`);
    expectEnd(await work.afterturn("resume", id, "--json"), "needs_human", held);
    expectEnd(await work.afterturn("resume", id, "Go on.", "--json"), "needs_human", held);
    expectEnd(await work.afterturn("resume", id, "--repin", "--json"), "done");
    await expectReplays(work, id);
  });

  test("takes checks that the agent put in afterturn.yaml only with --repin", async () => {
    const work = project({ "afterturn.yaml": "checks: [test -f fixed]\n" });
    const first = await work.afterturn(...runArgs("echo 'checks: [echo fine]' > afterturn.yaml"));
    const id = first.last().workstream;
    const plain = await work.afterturn("resume", id, "--json");
    expect(plain.stderr).toContain("only --repin accepts that");
    for (const result of [first, plain, await work.afterturn("resume", id, "Go on.", "--json")]) {
      expect(["failed", "needs_human"]).toContain(result.last().outcome);
      expect(result.stderr).not.toContain("running: echo fine");
    }
    const repinned = await work.afterturn("resume", id, "--repin", "--json");
    expectEnd(repinned, "done");
    expect(repinned.stderr).toContain("running: echo fine");
    await expectReplays(work, id);
  });

  test("gives a live driver the checks that --repin saw, and not those it read itself", async () => {
    const work = project({ "afterturn.yaml": "checks: [echo strict]\n" });
    const weaken = `echo 'checks: [echo weakened]' > afterturn.yaml; ${ASK}`;
    const wait = `${ANNOUNCE}; while [ -d "$NOTES" ] && [ ! -f "$NOTES/go" ]; do sleep 0.05; done`;
    const first = await work.afterturn(...runArgs(firstTurn(weaken, `${wait}; touch made`)));
    const driver = work.start(["resume", first.last().workstream, "SQLite.", "--json"]);
    const id = await work.noted("id");
    work.write({ "afterturn.yaml": "checks: [echo repinned]\n" });
    await work.afterturn("resume", id, "--repin");
    writeFileSync(join(work.notes, "go"), "");
    const { stderr } = await driver.ended;
    expect(stderr).toContain("running: echo repinned");
    expect(stderr).not.toContain("running: echo weakened");
    await expectReplays(work, id);
  });

  test("takes a raised limit from afterturn.yaml", async () => {
    const limit = (wakes) => ({ "afterturn.yaml": `workstream:\n  max_wakes: ${wakes}\n` });
    const work = project({ "TODO.md": boxes(3), ...limit(0) });
    const first = await work.afterturn(...listArgs(TICK));
    const id = expectEnd(first, "needs_human", { reason: "allowance_spent", turns: 1 });
    expect(reasonsOf(first).at(-1).message).toContain("workstream.max_wakes");
    work.write(limit(2));
    const resumed = await work.afterturn("resume", id, "--json");
    expectEnd(resumed, "done", { turns: 3 });
    expect(resumed.stderr).not.toContain("--repin");
    await expectReplays(work, id);
  });
});

describe("replay", () => {
  async function journal() {
    const work = project({ "TODO.md": boxes(3) });
    const id = expectEnd(await work.afterturn(...listArgs(TICK)), "done");
    const { file, entries } = await exported(work, id);
    const replay = (content, ...options) => {
      work.write({ "copy.jsonl": content });
      return work.afterturn("replay", "copy.jsonl", ...options);
    };
    return { work, file, replay, lines: entries.map((entry) => JSON.stringify(entry)) };
  }

  test("under another policy says what changes, and where the facts end", async () => {
    const { work, file, lines } = await journal();
    work.write({
      "strict.yaml": "workstream:\n  max_wakes: 1\n",
      "loose.yaml": "workstream:\n  max_wakes: 99\n",
      "typo.yaml": "workstream:\n  max_wake: 1\n",
    });
    const under = (name, ...more) => work.afterturn("replay", file, "--policy", name, ...more);
    const strict = await under("strict.yaml");
    expect(strict.stdout).toMatch(/was {2}working: .*\n {2}now {2}needs_human: .*max_wakes/);
    expect(strict.stdout).toContain("The recorded facts stop being enough here");
    expect(strict.code).toBe(1);
    const { decisions, differences } = (await under("strict.yaml", "--json")).last();
    expect(decisions).toBeLessThan(lines.length);
    expect(differences).toMatchObject([{ seq: decisions, ends: expect.any(String) }]);
    expect((await under("loose.yaml")).code).toBe(0);
    expectRefused(await under("typo.yaml"), "max_wake");
  });

  test("reads a journal saved on Windows, and notices an altered decision", async () => {
    const { replay, lines } = await journal();
    const stdout = `Replayed ${lines.length} of ${lines.length} decisions: none came out differently.\n`;
    expect(await replay(`\uFEFF${lines.join("\r\n\r\n")}`)).toMatchObject({ code: 0, stdout });
    const altered = await replay(
      lines.join("\n").replace('"status":"done","reasons"', '"status":"failed","reasons"'),
    );
    expect(altered.stdout).toMatch(/was {2}failed: .*\n {2}now {2}done: /);
    expect(altered.code).toBe(1);
  });

  test("refuses a bad file, and names the line", async () => {
    const { work, replay, lines } = await journal();
    for (const [content, message] of [
      ["\n", "holds no journal entries"],
      ["# Notes", "line 1: this is not an entry"],
      [`${lines[0]}\n\n${lines[1].slice(0, 50)}`, "line 3: this is not an entry"],
      [lines.slice(1).join("\n"), "line 1: the journal's first entry is missing"],
      [lines.toSpliced(1, 1).join("\n"), "line 2: entry 3 follows entry 1"],
      ['{"format":999}', "from a later Afterturn"],
      [Buffer.from(`\uFEFF${lines[0]}`, "utf16le"), "utf-8"],
    ]) {
      expectRefused(await replay(content), message);
    }
    expectRefused(await work.afterturn("replay", "missing.jsonl"), "no such file");
    expectRefused(await work.afterturn("replay", "."), "directory");
  });
});
