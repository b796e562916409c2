import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  boxes,
  edit,
  expectEnd,
  expectRefused,
  expectReplays,
  listArgs,
  reasonsOf,
  runArgs,
  TICK,
} from "./steering.ts";
import { project } from "./support.ts";

const QUICK = { "afterturn.yaml": "workstream:\n  backoff_seconds: 0\n" };
const listed = (count, more = {}) => project({ "TODO.md": boxes(count), ...more });
const lastSaid = (result) => reasonsOf(result).at(-1).message;

test("an agent that ticks one of 20 boxes each turn finishes", async () => {
  const work = listed(20);
  const result = await work.afterturn(...listArgs(TICK));
  const id = expectEnd(result, "done", { reason: "verification_passed", turns: 20 });
  expect(work.read("TODO.md")).toBe(boxes(20).replaceAll("[ ]", "[x]"));
  expect(work.note("prompt-1")).toContain("TODO.md");
  for (const prompt of [work.note("prompt-2"), work.note("prompt-20")]) {
    for (const part of ["Tidy up", "TODO.md", "BLOCKED:"]) expect(prompt).toContain(part);
    expect(prompt).not.toContain("tasks(");
  }
  expect(work.note("prompt-20")).toContain("| line 20: step 20");
  await expectReplays(work, id);
});

test("ticking every box does not excuse a failing check", async () => {
  const args = runArgs(TICK, "--check", "false", "--tasks", "TODO.md");
  expectEnd(await listed(1).afterturn(...args), "failed");
});

test.each([
  ["toggles one box", edit("TODO.md", "1s/\\[x/[_/; 1s/\\[ /[x/; 1s/_/ /")],
  ["rewords a task", edit("TODO.md", "1s/$/ again/")],
  ["only adds tasks", 'echo "- [ ] extra $AFTERTURN_TURN" >> TODO.md'],
])("an agent that %s is held within 6 turns", async (_, script) => {
  const work = listed(3);
  const result = await work.afterturn(...listArgs(script));
  const id = expectEnd(result, "needs_human", { reason: "no_progress" });
  expect(result.last().turns).toBeLessThanOrEqual(6);
  await expectReplays(work, id);
});

test.each([
  ["blocked", "BLOCKED: the disk is full", "the disk is full"],
  ["question", "Which database shall I use?", "Which database shall I use?"],
])("with boxes open, the hold `%s` comes at once", async (reason, answer, said) => {
  const work = listed(3);
  const result = await work.afterturn(...listArgs(`${TICK}; echo One down.; echo '${answer}'`));
  const id = expectEnd(result, "needs_human", { reason, turns: 1 });
  expect(lastSaid(result)).toContain(said);
  await expectReplays(work, id);
});

test("an agent that keeps crashing is never done, even with every box ticked", async () => {
  const work = listed(1, QUICK);
  const result = await work.afterturn(...listArgs(`${TICK}; echo out of memory >&2; exit 1`));
  const id = expectEnd(result, "needs_human", { reason: "too_many_failures", turns: 5 });
  expect(lastSaid(result)).toContain("out of memory");
  expect(work.note("prompt-5")).toBe(work.note("prompt-1"));
  await expectReplays(work, id);
});

describe("a list that cannot be used is refused before any turn", () => {
  test.each([
    ["TODO.md: there is no such file", {}],
    ["TODO.md has no boxes", { "TODO.md": "- one\n\n```\n- [ ] example\n```\n" }],
    ["TODO.md: line 3 has a box that is not a list item", { "TODO.md": "- [x] a\n\n[ ] b\n" }],
  ])("%s", async (message, files) => {
    const work = project(files);
    expectRefused(await work.afterturn(...listArgs("true")), message);
    expect(readdirSync(work.notes)).toEqual([]);
    expect(await work.stored()).toEqual([]);
  });
});

describe("a person is called when the agent", () => {
  test.each([
    ["deletes the list", "rm TODO.md", "TODO.md is gone", 1],
    ["empties it", ": > TODO.md", "lost 3 open tasks", 2],
    [
      "ticks one box and drops the rest",
      `${TICK}; ${edit("TODO.md", "2,3d")}`,
      "lost 2 open tasks",
      2,
    ],
  ])("%s", async (_, script, said, turns) => {
    const work = listed(3);
    const result = await work.afterturn(...listArgs(script));
    const id = expectEnd(result, "needs_human", { reason: "task_list_damaged", turns });
    expect(lastSaid(result)).toContain(said);
    await expectReplays(work, id);
  });

  test("leaves a box that is not a list item", async () => {
    const work = listed(1, { "afterturn.yaml": "workstream:\n  max_failures: 1\n" });
    const result = await work.afterturn(...listArgs(edit("TODO.md", "s/^- //")));
    const id = expectEnd(result, "needs_human", { reason: "too_many_failures" });
    expect(lastSaid(result)).toContain("line 1 has a box");
    await expectReplays(work, id);
  });
});

test("an agent may split a task into smaller ones", async () => {
  const split = "printf -- '- [ ] half\\n- [ ] other half\\n' > TODO.md";
  const script = `if [ $AFTERTURN_TURN = 1 ]; then ${split}; else ${TICK}; fi`;
  expectEnd(await listed(1).afterturn(...listArgs(script)), "done", { turns: 3 });
});
