import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  BLOCK,
  board,
  commentsOf,
  expectShippedAfterOneRepair,
  npmBoard,
  policyFile,
  SHIP,
  WORK,
} from "./board-support.ts";
import { eventually, isAlive } from "./support.ts";

test.concurrent("work that is blocked, repaired and approved is announced once", async () => {
  const made = npmBoard();
  const head = made.git("rev-parse", "HEAD");
  const id = await made.add("Fix add", "--body", "It subtracts.");
  const actions = (await made.supervise()).lines().map(({ action }) => action);
  expect(actions).toEqual(["spawn", "spawn", "spawn", "ship"]);
  expect((await made.supervise()).stdout).toBe("");

  await expectShippedAfterOneRepair(made, id);
  expect(made.git("rev-parse", "HEAD")).toBe(head);
  expect(made.note("prompt-root")).toContain("Fix add\n\nIt subtracts.");
  expect(made.note("prompt-repair1")).toContain("| - Say what add does.");
  expect((await made.chain()).cards[0].result).toEqual({
    changed_files: ["add.js"],
    head_commit: made.git("rev-parse", `afterturn/${id}^`).trim(),
    pull_request: `afterturn/${id}`,
  });
  expect((await made.afterturn("board", "list")).stdout).toContain(`merge branch afterturn/${id}`);
  expect((await made.afterturn("board", "list", "--json")).last()).toEqual(await made.chains());
  expect((await made.afterturn("status", "--json")).last()).toHaveLength(4);
});

test.concurrent("a reviewer is given the gate's notes, as quoted text", async () => {
  const made = board({ coder: "echo 'import os  # noqa' > a.py" });
  await made.add();
  await made.supervise();
  expect(made.note("prompt-review1")).toContain("| a.py has a new suppression.");
});

test.concurrent("a reviewer that always blocks ends in one escalation at the cycle limit", async () => {
  const made = board({ reviewer: BLOCK, kanban: { supervise_max_cycles: 2 } });
  const id = await made.add();
  await made.supervise();
  await made.supervise();
  const chain = await made.chain();
  expect(chain.status).toBe("escalated");
  expect(made.turns()).toEqual(["root", "review1", "repair1", "review2"]);
  expect(commentsOf(chain, "needs a person")).toHaveLength(1);
  expect(commentsOf(chain, "cycle_limit")).toHaveLength(1);
  expect(fs.existsSync(made.worktree(id))).toBe(false);
  expect(made.committed(id)).toEqual(["A\twork.txt"]);
});

test.concurrent("a repair that changes nothing is escalated", async () => {
  const made = board({ coder: "echo same > work.txt", reviewer: BLOCK });
  await made.add();
  await made.supervise();
  expect(commentsOf(await made.chain(), "(no_progress)")).toHaveLength(1);
});

test.concurrent("a review runs no checks, and its closing question waits for no one", async () => {
  const checks = ['echo ran >> "$NOTES/checks"'];
  const made = board({ checks, reviewer: `${SHIP}; echo 'Anything else?'` });
  await made.add();
  await made.supervise();
  expect((await made.chain()).status).toBe("ready");
  // The baseline, and the coder's work.
  expect(made.note("checks")).toBe("ran\nran\n");
});

test.concurrent("no more cards than there are workers run at once, and a blocked one frees its own", async () => {
  const coder = `echo start >> "$NOTES/log"
    until [ -e "$NOTES/go" ]; do sleep 0.1; done
    echo 'BLOCKED: no key'`;
  const made = board({ coder, board: { workers: 2 } });
  for (const title of ["One", "Two", "Three"]) await made.add(title);
  const running = made.start(["supervise", "--once"]);
  await eventually(() => made.note("log") === "start\nstart\n");
  const statuses = async () => (await made.chains()).map(({ status }) => status).sort();
  expect(await statuses()).toEqual(["waiting", "working", "working"]);
  expect((await made.afterturn("board", "list")).stdout).toContain("waits for a worker");
  fs.writeFileSync(join(made.notes, "go"), "");
  expect((await running.ended).code).toBe(0);
  expect(await statuses()).toEqual(["blocked", "blocked", "blocked"]);
});

const unlessTold = (script) =>
  `if grep -q Please "$NOTES/prompt-$ROLE"; then ${WORK}; rm -f bad; else ${script}; fi`;

test.concurrent.each([
  ["asks a question", "echo 'Which file?'", "Which file?"],
  ["never passes its checks", "touch bad", "Gave up"],
  ["changes nothing", "echo Done.", "changed nothing"],
])("a card whose agent %s is blocked with one comment until resumed", async (_, script, cause) => {
  const policy = { coder: unlessTold(script), checks: ["test ! -e bad"], gate: { retries: 0 } };
  const made = board(policy);
  const id = await made.add();
  await made.supervise();
  const chain = await made.chain();
  expect(chain.status).toBe("blocked");
  expect(commentsOf(chain).map(({ body }) => body)).toEqual([expect.stringContaining(cause)]);
  expect(made.committed(id)).toEqual([]);

  await made.resume(id, "Please write work.txt.");
  await made.supervise();
  expect((await made.chain()).status).toBe("ready");
  expect(made.turns()).toEqual(["root", "root", "review1"]);
  expect(made.committed(id)).toEqual(["A\twork.txt"]);
  expect((await made.afterturn("resume", id)).code).toBe(2);
});

test.concurrent("a card takes no more turns than it is given", async () => {
  const made = board({ checks: ["false"] });
  await made.add("Try", "--max-turns", "2");
  await made.supervise();
  expect((await made.chain()).status).toBe("blocked");
  expect(made.turns()).toEqual(["root", "root"]);
});

test.concurrent("a running supervisor takes new cards, a changed policy, a pause and a resume", async () => {
  const made = board({ board: { setup: "echo no network; exit 7" } });
  const running = made.start(["supervise"]);
  const id = await made.add();
  const reaches = (status) => eventually(async () => (await made.chain()).status === status);
  await reaches("blocked");
  expect(commentsOf(await made.chain())).toEqual([
    { author: "afterturn", body: expect.stringContaining("exit code 7: no network") },
  ]);
  expect(made.turns()).toEqual([]);

  const coder = `echo > "$NOTES/started"; until [ -e "$NOTES/go" ]; do sleep 0.1; done; ${WORK}`;
  made.write(policyFile({ coder }));
  await made.resume(id, "Be brief.");
  await eventually(() => made.note("started"));
  expect(made.note("prompt-root")).toContain("Do the work\n\nBe brief.");
  expect((await made.afterturn("pause", id)).code).toBe(0);
  fs.writeFileSync(join(made.notes, "go"), "");
  await reaches("blocked");
  expect((await made.afterturn("why", id)).stdout).toContain("is paused");
  await made.resume(id);
  await reaches("ready");
  expect(made.turns()).toEqual(["root", "review1"]);
  running.child.kill();
  expect((await running.ended).code).toBe(0);
});

test.concurrent("stopping the supervisor ends its agent, and the next one goes on", async () => {
  const coder = `[ -e "$NOTES/pid" ] || { echo $$ > "$NOTES/pid"; exec sleep 600; }; ${WORK}`;
  const made = board({ coder, workstream: { backoff_seconds: 0 } });
  await made.add();
  const running = made.start(["supervise"]);
  const pid = await made.noted("pid");
  running.child.kill();
  await running.ended;
  expect(isAlive(pid)).toBe(false);
  await made.supervise();
  expect((await made.chain()).status).toBe("ready");
});

test.concurrent("a dry run shows what a finished card would lead to, and writes nothing", async () => {
  const made = board({ kanban: { supervise_assignees: ["someone else"] } });
  const id = await made.add();
  await made.supervise();
  expect((await made.chain()).status).toBe("deciding");
  made.write(policyFile({}));
  const before = await made.stored();
  const dry = await made.afterturn("supervise", "--dry-run", "--json");
  expect(dry.lines()).toMatchObject([{ action: "spawn", target: id }]);
  expect(await made.stored()).toEqual(before);
});

test.concurrent('a title or a message that starts with a dash can follow "--"', async () => {
  const made = board({ board: { setup: "false" } });
  const id = (await made.afterturn("board", "add", "--json", "--", "--help crashes")).last().card;
  await made.supervise();
  made.write(policyFile({ coder: "echo Done." }));
  await made.afterturn("resume", id, "--", "- Be brief.");
  await made.supervise();
  expect(made.note("prompt-root")).toContain("--help crashes\n\n- Be brief.");
});

test.concurrent("a card that could not be worked on is refused, and nothing is stored", async () => {
  const made = board();
  const empty = board({}, {}, false);
  const refusal = async (where, ...args) => {
    const { code, stderr } = await where.afterturn("board", "add", ...args);
    expect(code).toBe(2);
    expect(await where.stored()).toEqual([]);
    return stderr;
  };
  expect(await refusal(made, " ")).toContain("needs a title");
  expect(await refusal(made, "Do", "--assignee", "nobody")).toContain('no agent is named "nobody"');
  expect(await refusal(made, "Do", "--max-turns", "few")).toContain("whole number");
  expect(await refusal(empty, "Do")).toContain("git repository");
  empty.git("init", "--quiet");
  expect(await refusal(empty, "Do")).toContain("has a commit");
});
