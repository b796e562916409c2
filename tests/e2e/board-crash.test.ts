import { expect, test, vi } from "vitest";
import {
  clockAhead,
  expectShippedAfterOneRepair,
  firstTime,
  npmBoard,
  stallingGit,
} from "./board-support.ts";
import { isAlive } from "./support.ts";

const STEPS = ["setup", "checks", "review1", "repair1"];
/** The git command to stop at, and a condition in shell. */
const GIT_STEPS = {
  "before the commit": ["commit-tree", "true"],
  "after the commit": ["ls-files", '[ -n "$("$GIT" rev-list --all --not HEAD)" ]'],
  "removing the worktree": ["worktree remove", "true"],
};

/** What npm would do, for a fraction of its start-up time. */
const WITHOUT_NPM = {
  board: {
    setup: "mkdir node_modules; tar -xzf plus.tgz; mv package node_modules/plus; sh setup.sh",
  },
  checks: ["sh check.sh && node add.test.js"],
};

async function killAt(step: string, secondsLater: number) {
  const made = npmBoard(
    (here) => `if [ "${here}" = "${step}" ]; then ${firstTime("exec sleep 600")}; fi`,
    step === "setup" ? {} : WITHOUT_NPM,
  );
  const id = await made.add();
  const inGit = GIT_STEPS[step];
  const first = made.start(["supervise"], inGit && stallingGit(made.notes, inGit));
  const stalled = await made.noted("stalled");
  if (!inGit) await made.hasRecordedProcess();
  first.child.kill("SIGKILL");
  await first.ended;

  const { code, stderr } = await made.start(["supervise", "--once"], clockAhead(secondsLater))
    .ended;
  expect(code, stderr).toBe(0);
  await expectShippedAfterOneRepair(made, id);
  expect(isAlive(stalled)).toBe(false);
}

vi.setConfig({ maxConcurrency: 10 });
test.concurrent.each([
  // This one waits out a real lease while the others run.
  ["root", 0],
  ...[...STEPS, ...Object.keys(GIT_STEPS)].map((step) => [step, 15]),
  // By then its workstream reads as abandoned.
  ["root", 3_600],
])(
  "kill -9 (%s), then a restart %i s later, ends the same way and repeats no turn",
  killAt,
  240_000,
);
