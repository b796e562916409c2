import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Launch, Policy } from "../../../pkg/types.js";
import { checkPolicy } from "../../host/decider.ts";
import { messageOf } from "../../host/errors.ts";
import type { Log } from "../../host/supervisor/log.ts";
import { BadInput } from "../errors.ts";
import { registerModelKey } from "../processes/secrets.ts";

export const POLICY_NAMES = ["afterturn.yaml", "afterturn.yml"];

/** What the command line sets, over the file. */
export type PolicyFlags = Pick<Launch, "checks" | "allow_test_changes">;

export const readPolicy = (path: string): Promise<Policy> =>
  parsePolicy(path, () => readFileSync(path));

export async function parsePolicy(path: string, read: () => Uint8Array): Promise<Policy> {
  // Loading the parser takes as long as starting Node, and many projects have no policy file.
  const { parseYaml } = await import("../../host/policy-yaml.ts");
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(read());
    const policy: Policy = parseYaml(text) ?? {};
    await checkPolicy(policy);
    registerModelKey(policy.post_task);
    return policy;
  } catch (error) {
    throw new BadInput(`${path}: ${messageOf(error).split("\n")[0]?.replace(/:$/, "")}`);
  }
}

/** A folder's policy. */
export async function localPolicy(folder: string, flags: PolicyFlags | undefined): Promise<Policy> {
  const [path, other] = POLICY_NAMES.map((name) => join(folder, name)).filter((file) =>
    existsSync(file),
  );
  if (other) throw new BadInput(`both ${path} and ${other} exist; keep one`);
  return withFlags(path ? await readPolicy(path) : {}, flags);
}

/** Checks from the command line replace the file's, and globs add to the file's. */
export function withFlags(
  policy: Policy,
  { checks, allow_test_changes: globs }: PolicyFlags = {},
): Policy {
  if (checks?.some((command) => !command.trim())) throw new BadInput("--check needs a command");
  if (globs?.some((glob) => !glob.trim())) throw new BadInput("--allow-test-changes needs a glob");
  const allow_test_changes = [...(policy.gate?.allow_test_changes ?? []), ...(globs ?? [])];
  return {
    ...policy,
    ...(checks && { checks }),
    ...(globs && { gate: { ...policy.gate, allow_test_changes } }),
  };
}

/** Gives a reader of the current policy. While the file is broken, it gives the last good one. */
export async function followPolicy(dir: string, log: Log): Promise<() => Promise<Policy>> {
  let good = await localPolicy(dir, undefined);
  let reported: string | undefined;
  return async () => {
    try {
      good = await localPolicy(dir, undefined);
      reported = undefined;
    } catch (error) {
      if (reported !== messageOf(error))
        log(`${messageOf(error)}; the last good policy stands`, "notice");
      reported = messageOf(error);
    }
    return good;
  };
}
