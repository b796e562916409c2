import type { Verdict } from "../../../pkg/types.js";
import type { RunCheck } from "../../host/checks.ts";
import { createGate } from "../../host/gate.ts";
import { localProject } from "../checks/local-project.ts";
import { localPolicy } from "../runtime/policy.ts";
import { lastRunOf } from "./last-run.ts";

/** Runs the project's checks and records how they went. `wrap` is for showing progress. */
export async function recordBaseline(
  dir: string,
  wrap = (runCheck: RunCheck): RunCheck => runCheck,
): Promise<Verdict> {
  const project = localProject(dir);
  const policy = await localPolicy(dir, undefined);
  const gate = await createGate({ ...project, policy, runCheck: wrap(project.runCheck) });
  const id = "baseline";
  const verdict = await gate.check(id);
  lastRunOf(dir).write({ tree: await project.fingerprint({ id }), evidence: verdict.evidence });
  return verdict;
}
