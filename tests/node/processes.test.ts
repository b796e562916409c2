import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { findCommand } from "../../web/node/processes/find-command.ts";
import { groupLedBy } from "../../web/node/processes/group.ts";
import { endProcessGroup, runProcess } from "../../web/node/processes/run.ts";
import { listProcesses } from "../../web/node/processes/table.ts";

vi.setConfig({ testTimeout: 30_000 });
const cwd = realpathSync(mkdtempSync(join(tmpdir(), "afterturn-processes-")));
afterAll(() => rmSync(cwd, { recursive: true }));

const alive = (pid) => listProcesses().some((row) => row.pid === Number(pid) && !row.zombie);
const node = (script) => [process.execPath, "-e", script];

async function run(command, options = {}) {
  const output = { stdout: "", stderr: "" };
  const onOutput = (stream, bytes) => {
    output[stream] += Buffer.from(bytes).toString();
    options.afterOutput?.();
  };
  return { ...(await runProcess({ command, cwd, onOutput, ...options })), ...output };
}

function abortOnOutput() {
  const controller = new AbortController();
  return { signal: controller.signal, afterOutput: () => controller.abort() };
}

describe("runProcess", () => {
  test("runs a string in the shell, with the folder and environment given", async () => {
    expect(await run('pwd; echo "$WORD" >&2; exit 3', { env: { WORD: "hi" } })).toEqual({
      exit_code: 3,
      signal: null,
      timed_out: false,
      stdout: `${cwd}\n`,
      stderr: "hi\n",
    });
  });

  test("passes an array's arguments literally", async () => {
    expect((await run(["printf", "%s", "$(id); *"])).stdout).toBe("$(id); *");
  });

  test.each([undefined, "", "héllo"])("gives input %j and then closes it", async (input) => {
    expect(await run(["cat"], { input })).toMatchObject({ exit_code: 0, stdout: input ?? "" });
  });

  test("does not mind a child that never reads its input", async () => {
    expect((await run("true", { input: "x".repeat(5_000_000) })).exit_code).toBe(0);
  });

  test("delivers more output than execa would buffer", async () => {
    let total = 0;
    await run("head -c 150000000 /dev/zero", { onOutput: (_, bytes) => (total += bytes.length) });
    expect(total).toBe(150_000_000);
  });

  test("reports the signal that killed the process", async () => {
    expect(await run("kill -9 $$")).toMatchObject({ exit_code: null, signal: "SIGKILL" });
  });

  test("times out", async () => {
    const result = await run(["sleep", "60"], { timeoutMs: 50 });
    expect(result).toMatchObject({ signal: "SIGTERM", timed_out: true });
  });

  test("honours a timeout longer than a timer can hold", async () => {
    expect((await run("sleep 0.1", { timeoutMs: 2 ** 40 })).timed_out).toBe(false);
  });

  test("kills a descendant that has its own session and ignores SIGTERM", async () => {
    const script = `require("child_process").spawn("sh", ["-c", "trap '' TERM; echo $$; sleep 60"],
      { detached: true, stdio: "inherit" })`;
    const result = await run(node(script), abortOnOutput());
    expect(result).toMatchObject({ signal: "SIGTERM", timed_out: false });
    expect(result.stdout).toMatch(/^\d+\n$/);
    expect(alive(result.stdout)).toBe(false);
  });

  test("ends background children once the leader exits", async () => {
    const result = await run("sleep 60 & echo $!");
    expect(result).toMatchObject({ exit_code: 0, timed_out: false });
    expect(alive(result.stdout)).toBe(false);
  });

  test("is not held up by a daemon that keeps the pipes", async () => {
    const result = await run(
      node(`const child = require("child_process").spawn("sleep", ["60"],
        { detached: true, stdio: "inherit" }); child.unref(); console.log("" + child.pid)`),
    );
    expect(result.stdout).toMatch(/^\d+\n$/);
    process.kill(Number(result.stdout));
    expect(result.exit_code).toBe(0);
  });

  test("starts nothing when already aborted", async () => {
    const onStart = vi.fn();
    expect((await run("true", { signal: AbortSignal.abort(), onStart })).exit_code).toBeNull();
    expect(onStart).not.toHaveBeenCalled();
  });

  test("ends the process and rejects when a callback throws", async () => {
    const onStart = vi.fn();
    const onOutput = () => {
      throw new Error("reader broke");
    };
    await expect(run("echo; sleep 60", { onStart, onOutput })).rejects.toThrow("reader broke");
    expect(alive(onStart.mock.calls[0][0].pid)).toBe(false);
  });

  test("says why a command cannot start", async () => {
    writeFileSync(join(cwd, "plain"), "");
    await expect(run(["./absent"], { input: "x" })).rejects.toThrow('"./absent": no such program');
    await expect(run(["./plain"])).rejects.toThrow("permission denied");
    await expect(run("true", { cwd: join(cwd, "gone") })).rejects.toThrow("gone does not exist");
    await expect(run("true", { cwd: join(cwd, "plain") })).rejects.toThrow("not a directory");
    await expect(run([])).rejects.toThrow("empty command");
  });
});

describe("endProcessGroup", () => {
  test("ends a recorded group, but not a later owner of its pid", async () => {
    const child = spawn("sleep", ["60"], { detached: true });
    const group = groupLedBy(child.pid);
    await endProcessGroup({ ...group, started: `${group.started}0` });
    await endProcessGroup({ ...group, started: `another boot ${group.started}` });
    expect(alive(child.pid)).toBe(true);
    await endProcessGroup(group);
    expect(alive(child.pid)).toBe(false);
  });

  test("ends a group whose leader has gone", async () => {
    const leader = spawn("sh", ["-c", "sleep 60 & echo $!; read line"], { detached: true });
    const group = groupLedBy(leader.pid);
    const orphan = String(await once(leader.stdout, "data"));
    leader.stdin.end();
    await once(leader, "exit");
    expect(alive(orphan)).toBe(true);
    await endProcessGroup(group);
    expect(alive(orphan)).toBe(false);
  });
});

test("findCommand finds only executable files", () => {
  writeFileSync(join(cwd, "tool"), "", { mode: 0o755 });
  writeFileSync(join(cwd, "notes"), "");
  expect(findCommand("sh", cwd)).toMatch(/\/sh$/);
  expect(findCommand("./tool", cwd)).toBe(join(cwd, "tool"));
  for (const name of ["tool", "./notes", "./", ""]) expect(findCommand(name, cwd)).toBeUndefined();
});
