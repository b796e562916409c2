import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Verdict } from "../../../pkg/types.js";
import { hasCode } from "../../host/errors.ts";
import { createGate } from "../../host/gate.ts";
import { baseOf } from "../checks/base.ts";
import { localProject } from "../checks/local-project.ts";
import { localPolicy, type PolicyFlags, withFlags } from "../runtime/policy.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { paint, printEvidence, printJson, withProgress } from "../terminal/output.ts";

const ID = "check";

interface CheckOptions {
  check?: string[];
  base?: string;
  allowTestChanges?: string[];
  json?: boolean;
}

async function checkNow(flags: PolicyFlags, stateDir: string): Promise<Verdict> {
  const policy = await localPolicy(".", flags);
  const { runCheck, readFile, exists } = localProject(".", { stateDir });
  const gate = await createGate({ policy, readFile, exists, runCheck: withProgress(runCheck) });
  onInterrupt(() => void gate.close());
  return gate.check(ID);
}

/** A task is started on the base's files, under the base's policy, and judged on those of now. */
async function checkSince(ref: string, flags: PolicyFlags, stateDir: string): Promise<Verdict> {
  const project = localProject(".", { stateDir });
  const base = await baseOf(ref, project, stateDir);
  const policy = withFlags(base.policy, flags);
  let files = base.callbacks;
  const gate = await createGate({
    ...project,
    policy: { ...policy, gate: { ...policy.gate, baseline: false } },
    runCheck: withProgress(project.runCheck),
    readFile: (args) => files.readFile(args),
    exists: (args) => files.exists(args),
    fingerprint: (args) => files.fingerprint(args),
  });
  onInterrupt(() => void gate.close());
  await gate.send(ID, { type: "task_started", task: `The changes since ${ref}` });
  files = project;
  return gate.check(ID, { sinceStart: true });
}

export async function check(options: CheckOptions): Promise<number> {
  const { base, check: checks, allowTestChanges: allow_test_changes } = options;
  const flags = { checks, allow_test_changes };
  // Nothing is stored for later.
  const stateDir = mkdtempSync(join(tmpdir(), "afterturn-check-"));
  process.on("exit", () => rmSync(stateDir, { recursive: true, force: true }));

  let verdict: Verdict;
  try {
    verdict = await (base === undefined
      ? checkNow(flags, stateDir)
      : checkSince(base, flags, stateDir));
  } catch (error) {
    if (!hasCode(error, "stale")) throw error;
    console.error("Interrupted before a verdict.");
    return EXIT.needsPerson;
  }

  const { reason, cause, evidence, result, summary, notes, violations } = verdict;
  if (options.json) {
    const checks = evidence.map(({ command, reading: { outcome, excerpt } }) => ({
      command,
      outcome,
      excerpt,
    }));
    printJson({ reason, cause: cause ?? undefined, checks, notes, violations });
  } else {
    printEvidence(verdict);
    if (result === "accept") console.log(paint("green", summary));
    else if (!cause || cause === "checks_weakened") console.log(paint("red", summary));
    else console.log(paint("yellow", `Could not verify. ${summary}`));
    if (evidence.length === 0) console.log("Name one with --check, or in afterturn.yaml.");
  }
  if (result === "accept") return EXIT.ok;
  return cause ? EXIT.needsPerson : EXIT.failed;
}
