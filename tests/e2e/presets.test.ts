// What the presets share, through a stand-in for Claude Code. The real one is never run.
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { serve } from "./serve-support.ts";
import { project } from "./support.ts";

const STAND_IN = fileURLToPath(new URL("claude-stand-in.mjs", import.meta.url));
const FLAGS = "--print --input-format stream-json --output-format stream-json --verbose".split(" ");
const EDITS = ["--permission-mode", "acceptEdits"];
const FIX = { shell: "touch made", say: "Made it." };
const failure = (more) => ({ result: { is_error: true, ...more } });

function withStandIn(steps, policy = {}) {
  const defaults = { checks: ["test -f made"], workstream: { backoff_seconds: 0 } };
  const here = project({ "afterturn.yaml": JSON.stringify({ ...defaults, ...policy }) });
  const script = `#!/bin/sh\nexec "${process.execPath}" "${STAND_IN}" "$@"\n`;
  fs.writeFileSync(join(here.notes, "claude"), script, { mode: 0o755 });
  fs.writeFileSync(join(here.notes, "steps.json"), JSON.stringify(steps));
  here.env.PATH = [here.notes, here.env.PATH].join(delimiter);
  const starts = () =>
    here
      .note("starts.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return {
    ...here,
    starts,
    resumed: () => starts().map(({ args }) => args.includes("--resume") && args.at(-1)),
    run: (...args) => here.afterturn("run", "Make the file", "--json", "--agent", ...args),
    turnEnds: async (result) =>
      (await here.afterturn("export", result.last().workstream))
        .lines()
        .map(({ input }) => input?.result)
        .filter((end) => end?.usage || end?.stop),
  };
}

test("it stays in one conversation, adds no permission, and counts each token once", async () => {
  const denied = { permission_denials: [{ tool_name: "Edit" }] };
  const here = withStandIn([
    { shell: "touch begun", say: "Done.", total: 4, result: denied },
    failure({ subtype: "error_during_execution", errors: ["It broke"] }),
    { ...FIX, total: 6 },
  ]);
  const result = await here.run("claude");
  expect(result.last()).toMatchObject({ outcome: "done", turns: 3 });
  expect(result.stderr).toMatch(/^afterturn: claude cannot edit .* --permission-mode acceptEdits/);
  expect(result.stderr).toContain("│ It was not permitted to use: Edit\n");
  expect(result.stderr).toContain("│ > Bash touch made\n  │ Made it.\n");
  const [first, second] = here.starts();
  expect([first.args, second.args]).toEqual([FLAGS, [...FLAGS, "--resume", "session-1"]]);
  expect(first.input).toMatchObject({
    message: { content: expect.stringMatching(/^Make the file\n/) },
    client_composed: true,
  });
  expect(await here.turnEnds(result)).toMatchObject([
    { text: "Done.", usage: { input_tokens: 12, output_tokens: 4, cost: 1 } },
    { stop: "crashed", error: "It broke", usage: { cost: 0 } },
    { text: "Made it.", usage: { input_tokens: 6, output_tokens: 2, cost: 0.5 } },
  ]);
});

test("an overflow or a lost conversation starts a new one, which is told the task", async () => {
  const here = withStandIn([
    failure({ terminal_reason: "prompt_too_long" }),
    { say: "Done." },
    { unstarted: true, ...failure({ subtype: "error_during_execution" }) },
    { say: "Done.", shell: "touch other" },
    FIX,
  ]);
  expect((await here.run("claude")).last()).toMatchObject({ outcome: "done", turns: 4 });
  expect(here.resumed()).toEqual([false, false, "session-2", false, "session-4"]);
  for (const { input } of here.starts()) expect(input.message.content).toContain("Make the file");
});

test("a rate limit is waited out until it resets", async () => {
  const rate_limit_info = { status: "rejected", resetsAt: Math.round(Date.now() / 1000) + 9000 };
  const events = [{ type: "rate_limit_event", rate_limit_info }];
  const here = withStandIn([{ events, ...failure({ api_error_status: 429, result: "Limit" }) }]);
  const { printed } = here.start(["run", "Make the file", "--agent", "claude"]);
  await expect
    .poll(() => printed.stdout, { timeout: 60_000 })
    .toMatch(/rate limit: Limit\. Trying again in (2 h|1[45]\d min)/);
});

test("an endless line is skipped, and an exit without a result is a crash", async () => {
  const flood = "head -c 20000000 /dev/zero | tr '\\0' x; echo";
  const here = withStandIn([
    { shell: "echo Log in. >&2", result: null },
    { shell: `${flood}; touch made`, say: "Made it." },
  ]);
  const result = await here.run("claude");
  expect(result.stderr.length).toBeLessThan(2000);
  expect(await here.turnEnds(result)).toMatchObject([
    { stop: "crashed", error: 'claude ended without a result, "Log in."' },
    { text: "Made it." },
  ]);
});

test("a conversation outlasts Ctrl-C in its first turn, and the server takes it up", async () => {
  const here = withStandIn([{ shell: "exec sleep 600" }, FIX]);
  const { child, printed, ended } = here.start(["run", "Make", "--json", "--agent", "claude"]);
  await expect.poll(() => printed.stderr, { timeout: 60_000 }).toContain("> Bash");
  child.kill("SIGINT");
  const { workstream } = (await ended).last();
  const server = await serve(here);
  await server.steer(workstream, { action: "resume" });
  await server.reaches(workstream, "done");
  expect(here.resumed()).toEqual([false, "session-1"]);
});

test("each card of a chain has its own conversation", async () => {
  const agents = { coder: { preset: "claude", args: ["--model", "m"] }, reviewer: "claude" };
  const here = withStandIn([{ say: "Done." }, FIX, { say: "Verdict: SHIP" }], { agents });
  await here.afterturn("board", "add", "Make the file");
  const { stderr } = await here.afterturn("supervise", "--once");
  expect(stderr.match(/cannot edit files/g)).toHaveLength(1);
  expect((await here.afterturn("board", "list")).stdout).toContain("Ready for a person");
  expect(here.resumed()).toEqual([false, "session-1", false]);
  expect(here.starts().map(({ args }) => args[0])).toEqual(["--model", "--model", "--print"]);
});

test("--agent takes any name under agents, and more arguments for a preset", async () => {
  const agents = { mine: { preset: "claude", args: EDITS }, plain: "cat > /dev/null; touch made" };
  const here = withStandIn([FIX], { agents });
  const preset = await here.run("mine", "--", "--model", "m");
  expect([preset.code, preset.stderr.includes("cannot edit")]).toEqual([0, false]);
  expect(here.starts()[0].args).toEqual([...EDITS, "--model", "m", ...FLAGS]);
  fs.rmSync(join(here.root, "made"));
  expect((await here.run("plain")).last()).toMatchObject({ outcome: "done", turns: 1 });
});

test.each([
  [{}, ["constructor"], "choose from claude, codex, gemini"],
  [{ plain: "true" }, ["plain", "--", "-x"], "only a preset takes arguments"],
  [{ a: { preset: "other" } }, ["a"], "agents.a"],
  [{ a: { preset: "claude", args: "--model m" } }, ["a"], "a list of words"],
  [{ a: { preset: "claude", arg: [] } }, ["a"], "agents.a"],
  [{ a: { args: [] } }, ["a"], "agents.a"],
])("agents %j with --agent %j is refused", async (agents, args, cause) => {
  const here = withStandIn([], { agents });
  expect(await here.run(...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(await here.stored()).toEqual([]);
});
