import { rm } from "node:fs/promises";
import type { ChainResult, ChainWork, Policy, Verdict } from "../../../../pkg/types.js";
import type { Execution } from "../../../host/driver.ts";
import { messageOf } from "../../../host/errors.ts";
import { createGate } from "../../../host/gate.ts";
import { projectIn } from "../../checks/local-project.ts";
import { ProjectTree } from "../../checks/project-tree.ts";
import type { Worktree } from "../../worktrees/worktree.ts";
import { runSetup } from "./setup.ts";

const ID = "landing";

/** Runs the gate on a merge. A repeat starts from nothing, so nothing of it is kept. */
export async function verify(
  scratch: Worktree,
  work: Extract<ChainWork, { type: "verify" }>,
  policy: Policy,
  execution: Execution,
): Promise<ChainResult> {
  try {
    await discard(scratch);
    await scratch.create(work.commit);
    await scratch.furnish(work.copy_files);
    // A merge can break an install. If the fault lies elsewhere, the repair's own setup fails before any turn.
    const fault = await runSetup(scratch.dir, work, execution).then(() => "", messageOf);
    if (fault)
      return { type: "verified", outcome: "failed", summary: "The setup fails.", output: fault };
    const { result, cause, summary, evidence } = await judge(scratch, work.onto, policy, execution);
    const failed = evidence.filter(({ passed, skipped }) => !passed && !skipped);
    const output = failed
      .map(({ command, reading }) => `${command}\n${reading.excerpt}`)
      .join("\n");
    const outcome = result === "accept" ? "passed" : cause ? "inconclusive" : "failed";
    return { type: "verified", outcome, summary, output };
  } finally {
    await discard(scratch);
  }
}

const snapshotsOf = ({ top }: Worktree): string => `${top}.state`;

export async function discard(scratch: Worktree): Promise<void> {
  await scratch.remove();
  await rm(snapshotsOf(scratch), { recursive: true, force: true });
}

/** As a task that started at `onto`, so that old failures can be told from new ones. */
async function judge(
  scratch: Worktree,
  onto: string,
  policy: Policy,
  { signal, onProcess }: Execution,
): Promise<Verdict> {
  const [{ top, prefix }, state] = [scratch, snapshotsOf(scratch)];
  const project = projectIn(top, prefix, state);
  let start: string | undefined = await new ProjectTree(top, prefix, state).whole.fingerprintAt(
    onto,
  );
  const gate = await createGate({
    ...project,
    // Each card's own gate has audited what it did to the tests.
    policy: {
      checks: policy.checks,
      gate: { ...policy.gate, baseline: false, when: "always", allow_weakened_checks: true },
    },
    fingerprint: (args) => start ?? project.fingerprint(args),
    runCheck: (run) => project.runCheck({ ...run, onProcess }),
  });
  const close = () => void gate.close();
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    await gate.send(ID, { type: "task_started", task: "Land" });
    start = undefined;
    return await gate.check(ID, { sinceStart: true });
  } finally {
    signal.removeEventListener("abort", close);
    await gate.close();
  }
}
