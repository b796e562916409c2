import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Verdict } from "../../../pkg/types.js";
import { hasCode } from "../../host/errors.ts";
import { createGate, type Gate } from "../../host/gate.ts";
import type { Store } from "../../host/store.ts";
import { memoryStore } from "../../host/stores/memory.ts";
import { baseOf } from "../checks/base.ts";
import { type LocalProject, localProject } from "../checks/local-project.ts";
import { ProjectTree } from "../checks/project-tree.ts";
import { localPolicy, type PolicyFlags, withFlags } from "../runtime/policy.ts";
import { taskViewOf, withFiles } from "../runtime/receipt.ts";
import {
  type CheckList,
  describeCheck,
  describeLeftOut,
  HOW_TO_NAME_CHECKS,
} from "../terminal/checks.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { paint, printEvidence, printJson, warn, withProgress } from "../terminal/output.ts";
import { inMarkdown } from "../terminal/receipt.ts";
import { toRaw } from "../tree/paths.ts";
import { findRepository } from "../tree/repository.ts";

const ID = "check";

interface CheckOptions {
  check?: string[];
  base?: string;
  allowTestChanges?: string[];
  json?: boolean;
  markdown?: boolean;
}

interface Checked extends CheckList {
  verdict: Verdict;
}

interface Scratch {
  stateDir: string;
  store: Store;
}

async function checked(gate: Gate, options?: { sinceStart: boolean }): Promise<Checked> {
  const verdict = await gate.check(ID, options);
  return { verdict, verification_commands: [], ...(await gate.state(ID))?.definition };
}

async function checkNow(flags: PolicyFlags, { stateDir, store }: Scratch): Promise<Checked> {
  const policy = await localPolicy(".", flags);
  await findRepository(toRaw(resolve("."))).catch(warn);
  const { runCheck, readFile, exists, discover, scratchTree } = localProject(".", { stateDir });
  const project = { readFile, exists, discover, scratchTree };
  const gate = await createGate({ ...project, store, policy, runCheck: withProgress(runCheck) });
  onInterrupt(() => void gate.close());
  return checked(gate);
}

/** A task is started on the base's files, under the base's policy, and judged on those of now. */
async function checkSince(
  ref: string,
  flags: PolicyFlags,
  { stateDir, store }: Scratch,
): Promise<Checked> {
  const project = localProject(".", { stateDir });
  const base = await baseOf(ref, stateDir);
  const policy = withFlags(base.policy, flags);
  let files: Pick<LocalProject, keyof typeof base.callbacks> = base.callbacks;
  const gate = await createGate({
    ...project,
    store,
    policy: { ...policy, gate: { ...policy.gate, baseline: false } },
    runCheck: withProgress(project.runCheck),
    readFile: (args) => files.readFile(args),
    exists: (args) => files.exists(args),
    fingerprint: (args) => files.fingerprint(args),
    discover: (args) => files.discover(args),
  });
  onInterrupt(() => void gate.close());
  await gate.send(ID, { type: "task_started", task: `The changes since ${ref}` });
  files = project;
  return checked(gate, { sinceStart: true });
}

export async function check(options: CheckOptions): Promise<number> {
  const { base, check: checks, allowTestChanges: allow_test_changes } = options;
  const flags = { checks, allow_test_changes };
  // Nothing is stored for later.
  const stateDir = mkdtempSync(join(tmpdir(), "afterturn-check-"));
  process.on("exit", () => rmSync(stateDir, { recursive: true, force: true }));

  const scratch = { stateDir, store: memoryStore() };

  let outcome: Checked;
  try {
    outcome = await (base === undefined
      ? checkNow(flags, scratch)
      : checkSince(base, flags, scratch));
  } catch (error) {
    if (!hasCode(error, "stale")) throw error;
    console.error("Interrupted before a verdict.");
    return EXIT.needsPerson;
  }

  const { verdict, verification_commands: pinned, left_out } = outcome;
  const named = checks?.length ? "--check" : undefined;
  const { reason, cause, evidence, result, summary, notes, violations } = verdict;
  if (options.markdown) {
    const { receipt } = await taskViewOf(scratch.store, `gate/${ID}`);
    const tree = base === undefined ? undefined : new ProjectTree(resolve("."), "", stateDir);
    const title = base === undefined ? "The project's checks" : receipt.title;
    console.log(inMarkdown(await withFiles(tree, { ...receipt, title })));
  } else if (options.json) {
    const checks = evidence.map(({ command, dir, reading: { outcome, excerpt } }) => {
      const source = pinned.find((one) => one.command === command && one.dir === dir)?.source;
      return { command, dir: dir || undefined, source, outcome, excerpt };
    });
    printJson({ reason, cause: cause ?? undefined, checks, left_out, notes, violations });
  } else {
    for (const one of pinned) console.log(paint("dim", `Check: ${describeCheck(one, named)}`));
    for (const one of left_out ?? []) console.log(paint("yellow", `${describeLeftOut(one)}.`));
    printEvidence(verdict);
    if (result === "accept") console.log(paint("green", summary));
    else if (!cause || cause === "checks_weakened") console.log(paint("red", summary));
    else console.log(paint("yellow", `Could not verify. ${summary}`));
    if (evidence.length === 0)
      console.log(`${HOW_TO_NAME_CHECKS}\nOr name one for now with --check.`);
  }
  if (result === "accept") return EXIT.ok;
  return cause ? EXIT.needsPerson : EXIT.failed;
}
