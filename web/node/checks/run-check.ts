// Runs one check with `CI=1`, no standard input and its timeout, and collects its runner's report.
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Check } from "../../../pkg/types.js";
import type { CheckResult, CheckRun } from "../../host/checks.ts";
import { runProcess } from "../processes/run.ts";
import { collectReports } from "../reports/index.ts";
import { replacePaths } from "../scratch/copy.ts";
import { toRaw } from "../tree/paths.ts";
import type { ProjectTree } from "./project-tree.ts";
import { findingsOf, reportOf } from "./results.ts";

export async function runCheckIn(
  tree: ProjectTree,
  { check, scratch, write, signal, onProcess }: CheckRun,
): Promise<CheckResult> {
  const root = scratch?.root ?? tree.root;
  const cwd = resolve(root, check.dir);
  const where = scratch && { ran_in_scratch: true };
  // It fails as `cd` would. The trailing slash rules out a file.
  if (!existsSync(`${cwd}/`)) {
    return { exit_code: 1, stderr: `error: this check's folder, ${cwd}, does not exist`, ...where };
  }
  const env = { ...scratch?.env, ...activation(check, cwd, scratch?.env.PATH), CI: "1" };
  const reports = await collectReports({
    command: scratch ? replacePaths(check.command, [tree.root], () => root) : check.command,
    cwd,
    root,
    env: { ...process.env, ...env },
    report: check.report ? [check.report] : undefined,
    only: check.only,
    isDerived: check.origin === "project",
  });
  // A copy is gone by the time anyone reads the output.
  const shown = (bytes: Uint8Array) =>
    scratch && Buffer.from(bytes).includes(root)
      ? Buffer.from(
          Buffer.from(bytes)
            .toString("latin1")
            .replaceAll(toRaw(root), () => toRaw(tree.root)),
          "latin1",
        )
      : bytes;
  const started = performance.now();
  try {
    const exit = await runProcess({
      command: reports.command,
      cwd,
      env: { ...env, ...reports.env },
      timeoutMs: check.timeout_seconds * 1000,
      signal,
      onStart: onProcess,
      onOutput(stream, bytes) {
        reports.onOutput(stream, bytes);
        write(stream, shown(bytes));
      },
    });
    const duration_ms = performance.now() - started;
    const collected = await reports.finish();
    const report = await reportOf(tree, collected, check.only);
    const findings = exit.exit_code && (await findingsOf(tree, collected, reports.findings()));
    return {
      ...exit,
      duration_ms,
      ...(report && { report }),
      ...(findings && { findings }),
      ...where,
    };
  } catch (error) {
    await reports.finish();
    throw error;
  }
}

/** A derived check that starts in a virtual environment finds its other programs there too. */
function activation({ origin, command }: Check, cwd: string, path = process.env.PATH) {
  const folder = origin === "project" && /^(?:\w+=\S* )*([\w./]+)\/bin\//.exec(command)?.[1];
  if (!folder || !existsSync(resolve(cwd, folder, "pyvenv.cfg"))) return undefined;
  return {
    VIRTUAL_ENV: resolve(cwd, folder),
    PATH: resolve(cwd, folder, "bin") + delimiter + path,
  };
}
