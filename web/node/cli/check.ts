import type { Verdict } from "../../../pkg/types.js";
import { hasCode } from "../../host/errors.ts";
import { createGate } from "../../host/gate.ts";
import { localProject } from "../checks/local-project.ts";
import { localPolicy } from "../runtime/policy.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { paint, printEvidence, printJson, withProgress } from "../terminal/output.ts";

export async function check(options: { check?: string[]; json?: boolean }): Promise<number> {
  const policy = await localPolicy(".", options.check);
  // Without a fingerprint, nothing is written anywhere.
  const { runCheck, readFile, exists } = localProject(".");
  const gate = await createGate({ policy, readFile, exists, runCheck: withProgress(runCheck) });
  onInterrupt(() => void gate.close());

  let verdict: Verdict;
  try {
    verdict = await gate.check("check");
  } catch (error) {
    if (!hasCode(error, "stale")) throw error;
    console.error("Interrupted before a verdict.");
    return EXIT.needsPerson;
  }

  const { reason, cause, evidence, result, summary } = verdict;
  if (options.json) {
    const checks = evidence.map(({ command, reading: { outcome, excerpt } }) => ({
      command,
      outcome,
      excerpt,
    }));
    printJson({ reason, cause: cause ?? undefined, checks });
  } else {
    printEvidence(verdict);
    if (result === "accept") console.log(paint("green", summary));
    else if (!cause) console.log(paint("red", summary));
    else console.log(paint("yellow", `Could not verify. ${summary}`));
    if (evidence.length === 0) console.log("Name one with --check, or in afterturn.yaml.");
  }
  if (result === "accept") return EXIT.ok;
  return cause ? EXIT.needsPerson : EXIT.failed;
}
