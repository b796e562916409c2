import { createGate } from "../../host/gate.ts";
import { localProject } from "../checks/local-project.ts";
import { localPolicy } from "../runtime/policy.ts";
import type { CheckList } from "../terminal/checks.ts";

/** A folder's checks, without running them. */
export async function projectChecks(folder = "."): Promise<CheckList> {
  const policy = await localPolicy(folder, undefined);
  const { readFile, exists, discover } = localProject(folder);
  const gate = await createGate({
    policy: { ...policy, gate: { ...policy.gate, baseline: false } },
    readFile,
    exists,
    discover,
  });
  await gate.send("checks", { type: "task_started", task: "List the checks." });
  return (await gate.state("checks"))?.definition ?? { verification_commands: [] };
}
