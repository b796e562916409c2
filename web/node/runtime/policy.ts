import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Policy } from "../../../pkg/types.js";
import { checkPolicy } from "../../host/decider.ts";
import { messageOf } from "../../host/errors.ts";
import type { Log } from "../../host/supervisor/log.ts";
import { BadInput } from "../errors.ts";
import { registerModelKey } from "../processes/secrets.ts";

const NAMES = ["afterturn.yaml", "afterturn.yml"];

export async function readPolicy(path: string): Promise<Policy> {
  // Loading the parser takes as long as starting Node, and many projects have no policy file.
  const { parseYaml } = await import("../../host/policy-yaml.ts");
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    const policy: Policy = parseYaml(text) ?? {};
    await checkPolicy(policy);
    registerModelKey(policy.post_task);
    return policy;
  } catch (error) {
    throw new BadInput(`${path}: ${messageOf(error).split("\n")[0]?.replace(/:$/, "")}`);
  }
}

/** A folder's policy. Checks from the command line replace the file's. */
export async function localPolicy(folder: string, checks: string[] | undefined): Promise<Policy> {
  const [path, other] = NAMES.map((name) => join(folder, name)).filter((file) => existsSync(file));
  if (other) throw new BadInput(`both ${path} and ${other} exist; keep one`);
  if (checks?.some((command) => !command.trim())) throw new BadInput("--check needs a command");
  const policy = path ? await readPolicy(path) : {};
  return checks ? { ...policy, checks } : policy;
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
