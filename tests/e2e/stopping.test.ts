import { spawn, spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { serve } from "./serve-support.ts";
import { agent, eventually, isAlive, MAIN, project } from "./support.ts";

// A parent, a child that ignores SIGTERM, and a child in a process group of its own.
const HANG = `
const { spawn } = require("node:child_process");
const deaf = spawn("sh", ["-c", "trap '' TERM INT; echo; exec sleep 100"]);
const apart = spawn("sleep", ["100"], { detached: true });
deaf.stdout.once("data", () => {
  const pids = [process.pid, deaf.pid, apart.pid].join(" ");
  require("node:fs").writeFileSync(process.env.NOTES + "/pids", pids + "\\n");
});
`;
const hang = "node hang.cjs";

async function interrupt(sums, args, signal = "SIGINT") {
  const { child, ended } = sums.start(args);
  const pids = (await sums.noted("pids")).split(" ");
  expect(pids.filter(isAlive)).toHaveLength(3);
  child.kill(signal);
  const result = await ended;
  expect(pids.filter(isAlive)).toEqual([]);
  expect(result.code).toBe(3);
  return result;
}

async function expectKept(sums, result) {
  const { workstream, outcome } = result.last();
  expect(outcome).toBe("needs_human");
  const [record, ...others] = await sums.stored();
  expect(record).toMatchObject({ key: `workstream/${workstream}`, status: "needs_human" });
  expect(record.summary).toContain("Tidy up");
  expect(others).toEqual([]);
}

test("a check that runs out of time fails, and its whole process tree is killed", async () => {
  const policy = JSON.stringify({ checks: [{ command: hang, timeout_seconds: 3 }, "true"] });
  const sums = project({ "hang.cjs": HANG, "afterturn.yaml": policy });
  const result = await sums.afterturn("check", "--json");
  expect(result.last().checks).toMatchObject([{ outcome: "timed_out" }, { outcome: "passed" }]);
  expect(result.code).toBe(1);
  expect((await sums.noted("pids")).split(" ").map(isAlive)).toEqual([false, false, false]);
});

describe("Ctrl-C", () => {
  const run = (check, script) => ["run", "Tidy up", "--json", "--check", check, ...agent(script)];

  test("ends `check` without starting the next one", async () => {
    const sums = project({ "hang.cjs": HANG });
    const args = ["check", "--json", "--check", hang, "--check", "touch second"];
    expect((await interrupt(sums, args)).stdout).not.toContain("verification_passed");
    expect(sums.git("status", "--porcelain")).toBe("");
  });

  test("ends a turn, and keeps the workstream and the agent's edits", async () => {
    const sums = project({ "hang.cjs": HANG });
    await expectKept(sums, await interrupt(sums, run("true", `echo half > work.txt; ${hang}`)));
    expect(sums.read("work.txt")).toBe("half\n");
  });

  test("ends the checks after a turn, and keeps the workstream", async () => {
    const sums = project({ "hang.cjs": HANG });
    await expectKept(sums, await interrupt(sums, run(`[ ! -f work ] || ${hang}`, "touch work")));
  });

  test("ends the checks before the first turn, and starts no agent", async () => {
    const sums = project({ "hang.cjs": HANG });
    await expectKept(sums, await interrupt(sums, run(hang, "touch work")));
    expect(sums.git("status", "--porcelain")).toBe("");
  });

  test.each(["SIGTERM", "SIGQUIT", "SIGUSR2"])("is matched by %s", async (signal) => {
    const sums = project({ "hang.cjs": HANG });
    await expectKept(sums, await interrupt(sums, run("true", hang), signal));
  });
});

/** An agent that works until the note `on` exists. */
const WAITS = agent(`echo $$ > "$NOTES/pid"
while [ -d "$NOTES" ] && [ ! -f "$NOTES/on" ]; do sleep 0.05; done`);
const RUN = ["run", "Tidy up", "--json", "--check", "true"];
const release = ({ notes }) => writeFileSync(join(notes, "on"), "");

describe("a hangup", () => {
  test("does not end a run that has no terminal, as under nohup", async () => {
    const sums = project();
    const { child, ended } = sums.start([...RUN, ...WAITS]);
    await sums.noted("pid");
    child.kill("SIGHUP");
    release(sums);
    expect((await ended).last()).toMatchObject({ outcome: "done", turns: 1 });
  });

  test("ends a run in a terminal, and its agent", async () => {
    const sums = project();
    // Node cannot open a terminal. Killing Python closes the one that it made.
    const inTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", process.execPath, MAIN];
    const terminal = spawn("python3", [...inTerminal, ...RUN, ...WAITS], {
      cwd: sums.root,
      env: sums.env,
    });
    onTestFinished(() => void terminal.kill());
    const pid = await sums.noted("pid");
    terminal.kill("SIGKILL");
    await eventually(() => !isAlive(pid));
    await eventually(async () => (await sums.stored())[0].status === "needs_human");
  });
});

test("a second Ctrl-C ends the agents of a server's threads too", async () => {
  const sums = project();
  const asks = 'if [ "$AFTERTURN_TURN" = 1 ]; then echo "Shall I go on?"; exit; fi';
  const { workstream } = (
    await sums.afterturn(...RUN, ...agent(`${asks}\n${WAITS.at(-1)}`))
  ).last();
  const server = await serve(sums);
  await server.steer(workstream, { action: "resume", text: "Yes." });
  const pid = await sums.noted("pid");
  server.child.kill("SIGINT");
  server.child.kill("SIGTERM");
  expect((await server.ended).code).toBe(3);
  await eventually(() => !isAlive(pid));
});

test("a suspended run is not called gone until it is dead", async () => {
  const sums = project();
  const { child, ended } = sums.start([...RUN, ...WAITS]);
  await sums.noted("pid");
  child.kill("SIGSTOP");
  onTestFinished(() => void child.kill("SIGCONT"));
  const hourLater = "const now = Date.now; Date.now = () => now() + 3_600_000;";
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(hourLater)}` };
  const server = await serve(sums, env, ["--workers", "0"]);
  const ask = async (...args) => (await sums.start([...args, "--json"], env).ended).last();
  const [{ workstream }] = await ask("status");
  const statuses = async () =>
    [
      (await ask("status"))[0],
      await ask("why", workstream),
      await server.read(workstream),
      (await server.api("/page/overview")).body.rows[0],
    ].map(({ status }) => status);
  expect(await statuses()).toEqual(Array(4).fill("working"));
  child.kill("SIGKILL");
  await ended;
  expect(await statuses()).toEqual(Array(4).fill("needs_human"));
});

describe("standard output", () => {
  const shell = ({ root, env }, script, args) =>
    spawnSync("sh", ["-c", script, "sh", process.execPath, MAIN, ...args], {
      cwd: root,
      env,
      encoding: "utf8",
    });

  test.runIf(existsSync("/dev/full"))(
    "that cannot be written fails the command, once its work is done",
    async () => {
      const sums = project();
      const full = (...args) => shell(sums, '"$@" > /dev/full', args);
      const failed = { status: 1, stderr: expect.stringContaining("ENOSPC") };
      expect(full(...RUN, ...agent("true"))).toMatchObject(failed);
      const [{ workstream, status }] = (await sums.afterturn("status", "--json")).last();
      expect(status).toBe("done");
      for (const args of [["export", workstream], ["status"]])
        expect(full(...args)).toMatchObject(failed);
    },
  );

  test("that fits only in part fails the command", () => {
    const result = shell(project(), 'ulimit -f 1; "$@" > "$NOTES/help"', ["--help"]);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("EFBIG") });
  });

  test("whose reader has gone neither stops nor fails a run", async () => {
    const sums = project();
    const { child, ended } = sums.start([...RUN, ...WAITS]);
    await sums.noted("pid");
    child.stdout.destroy();
    release(sums);
    expect((await ended).code).toBe(0);
    expect(await sums.stored()).toMatchObject([{ status: "done" }]);
  });
});
