import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withClient } from "./clients-support.ts";

const NO_WAIT = { workstream: { backoff_seconds: 0 } };
const TRANSCRIPTS = { codex: ".codex/sessions", gemini: ".gemini/tmp" };
const RATE_LIMIT = { status: 429, error: { code: 429, message: "Quota exceeded" } };
const OVERFLOW = {
  codex: {
    events: [{ type: "response.failed", response: { error: { code: "context_length_exceeded" } } }],
  },
  gemini: {
    status: 400,
    error: { code: 400, message: "The input token count (9) exceeds the maximum number of tokens" },
  },
};

const turnEnds = async (here, id) =>
  (await here.afterturn([], "export", id))
    .lines()
    .map(({ input }) => input?.result)
    .filter((result) => result?.usage || result?.stop);

const ANSWERS = ["All done.", "BLOCKED: what is it called?", "Made it."];

/** The agent is sent back for a false claim, asks a question, and finishes when it is resumed. */
async function askAndResume(here, run) {
  const first = await here.afterturn([{ say: ANSWERS[0] }, { say: ANSWERS[1] }], ...run);
  expect(first.last(), first.stderr).toMatchObject({ outcome: "needs_human", turns: 2 });
  expect(first.asked[1]).toContain(ANSWERS[0]);
  expect(first.asked[1].at(-1)).toContain("test -f made");

  const { workstream } = first.last();
  const fix = [{ shell: "touch made" }, { say: ANSWERS[2] }];
  const second = await here.afterturn(fix, "resume", workstream, "Call it made", "--json");
  expect(second.last(), second.stderr).toMatchObject({ outcome: "done", turns: 3 });
  return { first, second, ends: await turnEnds(here, workstream) };
}

describe.concurrent.each(["codex", "gemini"])("run --agent %s", (client) => {
  test("sends a false claim back within one conversation, which resume takes up", async () => {
    const here = withClient(client);
    const task = "/help --version, and tell a@b.example of @afterturn";
    const run = ["run", task, "--json", "--agent", client, "--", ...here.mayEdit];
    const { first, second, ends } = await askAndResume(here, run);
    expect(first.stderr).not.toContain("cannot edit");
    expect(first.asked[0].at(-1).replaceAll("\\@", "@")).toContain(task);
    expect(second.asked[0]).toContain(ANSWERS[0]);
    expect(second.stderr).toMatch(/│ > \w+ .*touch made.*\n {2}│ Made it\.\n/);
    expect(ends).toEqual([
      { text: ANSWERS[0], usage: { input_tokens: 100, output_tokens: 10 } },
      { text: ANSWERS[1], usage: { input_tokens: 100, output_tokens: 10 } },
      { text: ANSWERS[2], usage: { input_tokens: 200, output_tokens: 20 } },
    ]);
  });

  test("warns that it cannot edit, and keeps the task when the conversation is lost", async () => {
    const here = withClient(client);
    const steps = [{ shell: "touch made" }, { say: "BLOCKED: I may not write." }];
    const first = await here.afterturn(steps, "run", "Make the file", "--json", "--agent", client);
    expect(first.stderr).toMatch(new RegExp(`^afterturn: ${client} cannot edit files`));
    expect(first.code, first.stderr).toBe(3);
    expect(fs.existsSync(join(here.root, "made"))).toBe(false);

    fs.rmSync(join(here.home, TRANSCRIPTS[client]), { recursive: true });
    here.write({ made: "" });
    const resume = ["resume", first.last().workstream, "I made it", "--json"];
    const second = await here.afterturn([{ say: "Thanks." }], ...resume);
    expect(second.last(), second.stderr).toMatchObject({ outcome: "done", turns: 2 });
    expect(second.stderr).toContain("could not be resumed");
    expect(second.asked).toHaveLength(1);
    expect(second.asked[0].at(-1)).toMatch(/I made it.*Make the file/s);
  });

  test("tells a rate limit from an overflow, after which it starts afresh once", async () => {
    const here = withClient(client, NO_WAIT);
    const run = ["run", "Make the file", "--json", "--agent", client];
    const result = await here.afterturn([RATE_LIMIT, OVERFLOW[client]], ...run);
    expect(result.last(), result.stderr).toMatchObject({ reason: "context_overflow", turns: 3 });
    const stops = (await turnEnds(here, result.last().workstream)).map(({ stop }) => stop);
    expect(stops).toEqual(["rate_limited", "context_overflow", "context_overflow"]);
    expect(result.asked[2]).toHaveLength(result.asked[0].length);
  });
});

test("Codex takes a card through review and repair, as both coder and reviewer", async () => {
  const agents = {
    coder: { preset: "codex", args: ["--sandbox", "danger-full-access"] },
    reviewer: "codex",
  };
  const here = withClient("codex", { agents });
  const { card } = (await here.afterturn([], "board", "add", "Make the file", "--json")).last();
  const steps = [
    ...[{ shell: "echo draft > made" }, { say: "Made it." }],
    { say: '{"verdict": "BLOCK", "findings": ["It is only a draft."]}' },
    ...[{ shell: "echo final > made" }, { say: "Finished it." }],
    { say: "Verdict: SHIP" },
  ];
  const { asked, stderr } = await here.afterturn(steps, "supervise", "--once");
  expect(asked, stderr).toHaveLength(6);
  expect(asked[2].at(-1)).toMatch(/git diff \w+\.\.\w+.*Make the file/s);
  expect(asked[3].at(-1)).toContain("It is only a draft.");
  expect((await here.afterturn([], "board", "land", card)).code).toBe(0);
  expect(fs.readFileSync(join(here.root, "made"), "utf8")).toBe("final\n");
});

describe.concurrent.each([
  ["copilot", "copilot --acp"],
  ["opencode", ["opencode", "acp"]],
])("%s over ACP", (client, acp) => {
  const run = ["run", "/help Make the file", "--json", "--agent", "it"];

  test("is sent back, let go on BLOCKED:, and resumed in the same session", async () => {
    const here = withClient(client, { agents: { it: { acp, allow: ["execute"] } } });
    const { ends } = await askAndResume(here, run);
    expect(ends.map(({ text }) => text)).toEqual(ANSWERS);
    expect(ends[1].usage).toMatchObject({ input_tokens: 100, output_tokens: 10 });
  });

  test("is granted nothing by default", async () => {
    const here = withClient(client, { agents: { it: { acp } } });
    const result = await here.afterturn([{ shell: "touch made" }, { say: "I could not." }], ...run);
    expect(result.last(), result.stderr).toMatchObject({ outcome: "needs_human", turns: 1 });
    expect(result.stderr).toContain('of the kind "execute"');
    expect(fs.existsSync(join(here.root, "made"))).toBe(false);
  });

  test("calls a person when its key is refused", async () => {
    const here = withClient(client, { agents: { it: { acp } } });
    const refusal = { status: 401, error: { message: "Incorrect API key provided." } };
    const result = await here.afterturn([refusal], ...run);
    expect(result.last(), result.stderr).toMatchObject({ outcome: "needs_human", turns: 1 });
  });
});
