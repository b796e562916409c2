// Cards in order, and a person who changes their mind.
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { BLOCK, board, SHIP, WORK } from "./board-support.ts";
import { expectRefused, expectReplays } from "./steering.ts";
import { eventually, isAlive } from "./support.ts";

/** Writes a file that is named by the first word of its task. */
const NAMED = `ls > "$(head -n 1 "$NOTES/prompt-$AFTERTURN_WORKSTREAM" | cut -d' ' -f1).txt"`;
const serial = (policy = {}) => board({ coder: NAMED, board: { workers: 1 }, ...policy });

test.concurrent("a card starts when those that it follows are ready, on top of their work", async () => {
  const made = serial();
  const [a, b] = [await made.add("a"), await made.add("b")];
  const c = await made.add("c", "--after", a, "--after", b);
  expect((await made.statuses()).c).toBe("pending");
  expectRefused(
    await made.afterturn("board", "add", "d", "--after", "nobody"),
    "there is no card nobody",
  );
  expectRefused(await made.afterturn("board", "edit", a, "--after", c), "in a cycle");
  await made.supervise();
  expect(made.git("show", `afterturn/${c}:c.txt`)).toMatch(/a\.txt.*b\.txt/s);
  expect((await made.afterturn("diff", c, "--json")).lines().map(({ path }) => path)).toEqual([
    "c.txt",
  ]);
});

test.concurrent("a card whose predecessor is cancelled says so, and can start without it", async () => {
  const made = serial();
  const a = await made.add("a");
  const b = await made.add("b", "--after", a);
  await made.afterturn("cancel", a);
  expect((await made.afterturn("board", "list")).stdout).toContain(
    `follows ${a}, which was cancelled`,
  );
  await made.resume(b);
  await made.supervise();
  expect(await made.statuses()).toEqual({ a: "cancelled", b: "ready" });
  expect(made.turns()).toEqual(["root", "review1"]);
});

test.concurrent("a checklist becomes cards, once, as people save it", async () => {
  const made = serial();
  const list =
    "\uFEFF# Tonight\r\n\r\n- [x] old\r\n- [ ] a\r\n\t- [ ] part\r\n\r\n\tMind this.\r\n* [ ] b\r\n";
  made.write({ "TODO.md": list });
  const add = () => made.afterturn("board", "add", "--from", "TODO.md", "--in-order");
  expect((await add()).stdout).toContain("Added 2 of its 2 open tasks.");
  made.write({ "TODO.md": `${list}* [ ] c\r\n` });
  expect((await add()).stdout).toContain("Added 1 of its 3 open tasks.");
  const { a, b, c } = Object.fromEntries(
    (await made.chains()).map((chain) => [chain.title, chain]),
  );
  expect(a.task).toBe("a\n\n- [ ] part\n\nMind this.");
  expect([a, b, c].map(({ after }) => after.map(({ chain }) => chain))).toEqual([
    [],
    [a.chain],
    [b.chain],
  ]);
});

test.concurrent("stories follow those that they depend on, and a faulty list adds none", async () => {
  const made = serial();
  const add = (...userStories) => {
    made.write({ "prd.json": JSON.stringify({ userStories }) });
    return made.afterturn("board", "add", "--from", "prd.json");
  };
  const [one, two] = [
    { id: "US-1", title: "a" },
    { id: "US-2", title: "b", dependsOn: ["US-1"] },
  ];
  expectRefused(await add({ ...one, dependsOn: ["US-2"] }, two), "US-1 would wait in a cycle");
  expectRefused(await add(two), "there is no card US-1");
  expectRefused(await add(one, { id: "US-3", title: " " }), "a card needs a title");
  expect(await made.stored()).toEqual([]);
  await add(two, { ...one, acceptanceCriteria: ["It is fast"] });
  expect(await made.statuses()).toEqual({ a: "waiting", b: "pending" });
  await made.supervise();
  expect(await made.statuses()).toEqual({ a: "ready", b: "ready" });
});

test.concurrent("a card can be edited until it starts", async () => {
  const made = board();
  const id = await made.add("Fix teh sum", "--body", "In add.js.");
  expect((await made.afterturn("board", "edit", id, "--title", "Fix the sum")).code).toBe(0);
  expectRefused(
    await made.afterturn("board", "edit", id, "--assignee", "nobody"),
    "no agent is named",
  );
  await made.supervise();
  expect(made.note("prompt-root")).toMatch(/^Fix the sum\n\nIn add\.js\./);
  expectRefused(await made.afterturn("board", "edit", id, "--title", "Late"), "has not started");
});

test.concurrent("cancelling a running card frees its worker and worktree, and keeps its work", async () => {
  const hang = `if grep -q Hang "$NOTES/prompt-$ROLE"; then echo $$ > "$NOTES/pid"; exec sleep 600; fi`;
  const made = board({
    coder: `${WORK}; ${hang}`,
    board: { workers: 1 },
    notify: [{ command: 'cat >> "$NOTES/told"' }],
  });
  const id = await made.add("Hang");
  const { ended } = made.start(["supervise", "--once"]);
  const pid = await made.noted("pid");
  await made.add("Next");
  expect((await made.afterturn("cancel", id)).code).toBe(0);
  expect([isAlive(pid), fs.existsSync(made.worktree(id))]).toEqual([false, false]);
  expect(made.committed(id)).toEqual(["A\twork.txt"]);
  await ended;
  expect(await made.statuses()).toEqual({ Hang: "cancelled", Next: "ready" });
  expect(JSON.parse(await made.noted("told"))).toMatchObject({ event: "ready", title: "Next" });
  await expectReplays(made, id);

  await made.afterturn("prune", "--older-than", "0");
  expect(await made.statuses()).toEqual({ Next: "ready" });
  expect(made.committed(id)).toEqual(["A\twork.txt"]);
});

async function escalated(policy = {}) {
  const reviewer = `if grep -q Please "$NOTES"/prompt-repair*; then ${SHIP}; else ${BLOCK}; fi`;
  const made = board({ reviewer, kanban: { supervise_max_cycles: 1 }, ...policy });
  const id = await made.add();
  await made.supervise();
  return { made, id };
}

test.concurrent("an escalated chain lists its findings, and each resume buys one more round", async () => {
  const { made, id } = await escalated();
  expect((await made.afterturn("board", "list")).stdout).toContain("\n  - Say what add does.\n");
  expect((await made.afterturn("status")).stdout).toMatch(/^1 card needs you/);
  await made.resume(id);
  await made.supervise();
  expect((await made.chain()).status).toBe("escalated");
  await made.resume(id, "Please, a comment will do.");
  await made.supervise();
  expect(made.turns()).toEqual(["root", "review1", "repair1", "review2", "repair2", "review3"]);
  expect(made.note("prompt-repair2")).toMatch(/\| - Say what add does.*Please, a comment/s);
  expect(made.note("prompt-review3")).toContain("Please, a comment");
  const { status, base, head } = await made.chain();
  expect(status).toBe("ready");
  expect(made.note("prompt-review3")).toContain(`git diff ${base}..${head}`);
  expect((await made.afterturn("why", id)).stdout).toMatch(/6 turns.*added +work\.txt/s);
});

test.concurrent("a review that gave no verdict is run again, with no repair", async () => {
  const reviewer = `if [ $ROLE = review1 ]; then echo Hmm; else ${SHIP}; fi`;
  const { made, id } = await escalated({ reviewer });
  await made.resume(id);
  await made.supervise();
  expect((await made.chain()).status).toBe("ready");
  expect(made.turns()).toEqual(["root", "review1", "review1", "review2"]);
});

test.concurrent("an escalated chain lands only once it is accepted, and its follower then starts", async () => {
  const { made, id } = await escalated();
  await made.add("Follower", "--after", id);
  expectRefused(await made.land(id), "only a ready one can land");
  await made.afterturn("board", "accept", id);
  expect((await made.land(id)).code).toBe(0);
  await eventually(async () => (await made.statuses()).Follower === "waiting");
});
