import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Launch, Policy } from "../../../pkg/types.js";
import { checkPolicy } from "../../host/decider.ts";
import { messageOf } from "../../host/errors.ts";
import type { Log } from "../../host/supervisor/log.ts";
import type { Files } from "../checks/local-project.ts";
import { BadInput } from "../errors.ts";
import { registerModelKey } from "../processes/secrets.ts";
import { configDir } from "../state-dir.ts";

export const POLICY_NAMES = ["afterturn.yaml", "afterturn.yml"];

/** What the command line sets, over the file. */
export type PolicyFlags = Pick<Launch, "checks" | "allow_test_changes">;

export const readPolicy = (path: string): Promise<Policy> =>
  parsePolicy(path, () => readFileSync(path));

async function parsePolicy(path: string, read: () => Uint8Array): Promise<Policy> {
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

/** A folder's policy, over the user's. */
export async function localPolicy(folder: string, flags: PolicyFlags | undefined): Promise<Policy> {
  return withFlags(await overUserPolicy(await policyIn(folder)), flags);
}

/** Likewise for the files of some commit, which `where` names in an error. */
export async function policyAmong(files: Pick<Files, "readFile">, where: string): Promise<Policy> {
  for (const path of POLICY_NAMES) {
    const text = await files.readFile({ path });
    if (text !== null)
      return overUserPolicy(await parsePolicy(`${path} in ${where}`, () => Buffer.from(text)));
  }
  return overUserPolicy({});
}

async function policyIn(folder: string): Promise<Policy> {
  const [path, other] = POLICY_NAMES.map((name) => join(folder, name)).filter((file) =>
    existsSync(file),
  );
  if (other) throw new BadInput(`both ${path} and ${other} exist; keep one`);
  return path ? readPolicy(path) : {};
}

/** Each key of a section replaces the user's, and so does a whole list such as `notify`. */
async function overUserPolicy(policy: Policy): Promise<Policy> {
  const defaults = await policyIn(configDir());
  if (Object.keys(defaults).length === 0) return policy;
  const merged: Record<string, unknown> = { ...defaults };
  for (const [name, value] of Object.entries(policy)) {
    // A section that is left empty is null.
    merged[name] = Array.isArray(value)
      ? value
      : value
        ? { ...(merged[name] as object), ...value }
        : (merged[name] ?? null);
  }
  await checkPolicy(merged).catch((error) => {
    throw new BadInput(`the project's policy, with yours in ${configDir()}: ${messageOf(error)}`);
  });
  return merged;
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
