// Which policy a workstream is decided with. Its agent can edit the policy file, so a task keeps the
// `checks` and `gate` that it started with until a person accepts the file's with a repin.

import { isDeepStrictEqual } from "node:util";
import type { Policy, Reason } from "../../../pkg/types.js";
import type { Contents } from "../../host/views.ts";
import type { StoredWorkstream } from "./config.ts";

export interface PolicyChoice {
  policy: Policy | undefined;
  /** For the person, if the file has changes that were left out. */
  warning?: string;
}

const pinned = (current: Policy, { checks, gate }: Policy = {}): Policy => ({
  ...current,
  checks,
  gate,
});

export const hasPinChanged = (current: Policy, { checks, gate }: Policy = {}): boolean =>
  !isDeepStrictEqual([current.checks, current.gate], [checks, gate]);

/** For going on with a task: the file's limits, and its checks only with `repin`. */
export function policyToResume(
  current: Policy,
  stored: Policy | undefined,
  repin?: boolean,
): PolicyChoice {
  if (repin) return { policy: current };
  const warning = 'The policy\'s "checks" or "gate" has changed; only --repin accepts that.';
  return {
    policy: pinned(current, stored),
    warning: hasPinChanged(current, stored) ? warning : undefined,
  };
}

/** For a harness's workstream, which takes the whole of the server's policy between tasks. */
export function harnessPolicy(
  current: Policy,
  stored: StoredWorkstream | undefined,
  repin?: boolean,
): Policy {
  const isFresh = !stored || repin || stored.state.phase === "done";
  return isFresh ? current : pinned(current, stored.setup.policy);
}

/** For a hook's prompt or stop. Within a task, the file is read only when a person writes. */
export async function conversationPolicy(options: {
  stored: Contents<{ phase: unknown; pinning: unknown }> | undefined;
  currentPolicy(): Promise<Policy>;
  /** For a prompt, the reasons that deciding it would give. */
  previewPrompt?(): Promise<Reason[]>;
  /** Told of a broken file, when the stored policy can stand in for it. */
  onFault(error: unknown): void;
}): Promise<PolicyChoice> {
  const { stored, currentPolicy, previewPrompt, onFault } = options;
  if (!stored || stored.state.phase === "new" || stored.state.pinning === "repin") {
    return { policy: await currentPolicy() };
  }
  const { policy } = stored.setup;
  const codes = (await previewPrompt?.())?.map(({ code }) => code) ?? [];
  try {
    if (codes.includes("task_started")) return { policy: await currentPolicy() };
    if (codes.includes("human_message")) return policyToResume(await currentPolicy(), policy);
  } catch (error) {
    onFault(error);
  }
  return { policy };
}
