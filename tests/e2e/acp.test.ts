import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { project } from "./support.ts";

const acp = [process.execPath, fileURLToPath(new URL("acp-stand-in.mjs", import.meta.url))];

function withAgent(steps, entry = {}) {
  const agents = { coder: { acp, allow: ["edit"], ...entry }, reviewer: "echo Verdict: SHIP" };
  const policy = {
    checks: ["test -f made"],
    agents,
    workstream: { backoff_seconds: 0, max_failures: 2 },
  };
  const here = project({ "afterturn.yaml": JSON.stringify(policy) });
  writeFileSync(join(here.notes, "steps.json"), JSON.stringify(steps));
  async function run() {
    const { last, stderr } = await here.afterturn("run", "Make it", "--json", "--agent", "coder");
    const journal = (await here.afterturn("export", last().workstream)).lines();
    const ends = journal.map(({ input }) => input?.result).filter((end) => end?.usage || end?.stop);
    return { ...last(), stderr, ends };
  }
  return { ...here, run };
}

test("a session's replayed history is no answer, and its cost is counted once", async () => {
  const { outcome, ends } = await withAgent([{ cost: 2 }, { asks: "edit", cost: 5 }]).run();
  expect(outcome).toBe("done");
  expect(ends).toEqual([
    { text: "Done.", usage: { cost: 2 } },
    { text: "Done.", usage: { cost: 3 } },
  ]);
});

test.each([
  [["edit"], "needs_human"],
  [["all"], "done"],
])("with allow: %j, asking to run a command ends as %s", async (allow, outcome) => {
  expect(await withAgent([{ asks: "execute" }], { allow }).run()).toMatchObject({
    outcome,
    turns: 1,
  });
});

test.each([
  ["refused", { error: [-32000, "Authentication required"] }],
  ["refused", { stopReason: "refusal" }],
  ["rate_limited", { error: [-32603, "Internal error", { details: "Rate limit reached" }] }],
  ["context_overflow", { error: [-32603, "The context window is full"] }],
  ["crashed", { stopReason: "max_tokens" }],
  ["crashed", { exit: 7 }],
  ["crashed", { say: "x".repeat(9 << 20) }],
  [undefined, { say: "Error: 429 is what it prints now." }],
])("a turn is %s, case %#", async (stop, step) => {
  expect((await withAgent([step, { asks: "edit" }]).run()).ends[0].stop).toBe(stop);
});

test("a command that does not speak the protocol is quoted", async () => {
  const { outcome, ends } = await withAgent([], { acp: "echo unknown flag >&2; exit 2" }).run();
  expect([outcome, ends[0].error]).toEqual([
    "needs_human",
    expect.stringMatching(/ACP.*exit code 2, "unknown flag"/),
  ]);
});

test("the board drives it in a card's worktree", async () => {
  const here = withAgent([{ asks: "edit" }]);
  const { card } = (await here.afterturn("board", "add", "Make it", "--json")).last();
  await here.afterturn("supervise", "--once");
  expect((await here.afterturn("board", "land", card)).code).toBe(0);
  expect(here.read("made")).toBe("");
});
