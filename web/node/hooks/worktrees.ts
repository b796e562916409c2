// Follows an agent into another git work tree of its project.

import type { StoredWorkstream } from "../../../pkg/types.js";
import type { Store } from "../../host/store.ts";
import { summaryOf } from "../../host/views.ts";
import { commitToWorkstream } from "../runtime/commit.ts";
import { policyAmong } from "../runtime/policy.ts";
import { keyOf } from "../runtime/store.ts";
import { sha256 } from "../text.ts";
import { type Conversation, homeOf } from "./conversation.ts";

/**
 * The conversation's workstream in that tree, which is begun if this is its first event. `lastCallAt`
 * is when the agent last used a tool before it came, if that was since the last decision.
 */
export const enter = (
  ...args: Parameters<typeof workstreamIn>
): Promise<Conversation | undefined> =>
  // A tree that cannot be read must not keep the conversation's own from being checked.
  workstreamIn(...args).catch((error) => void args[1].onFault(error));

async function workstreamIn(
  store: Store,
  own: Conversation,
  { task }: StoredWorkstream,
  root: string,
  lastCallAt: number | undefined,
): Promise<Conversation> {
  const id = `${own.id}@${sha256(root).slice(0, 6)}`;
  if (await store.load(keyOf(id))) return { ...own, id, root };

  // The first tool there may have edited and committed already, so the work starts from the commit
  // that was checked out before. Git counts in whole seconds.
  const { updated_at = 0 } = (await summaryOf(store, keyOf(own.id), 0)) ?? {};
  const { commitAt } = await import("../worktrees/git.ts");
  const { filesAt } = await import("../checks/base.ts");
  const before = `HEAD@{${new Date((lastCallAt ?? updated_at) - 1000).toISOString()}}`;
  const start = await filesAt(root, (await commitAt(root, before)) ?? "HEAD");
  // By now the agent may have edited the policy too.
  const { place, config } = homeOf(store, id, root, () => policyAmong(start, root));
  const submitter = {
    store,
    place,
    config: { ...config, project: { ...config.project, ...start } },
  };
  await commitToWorkstream(submitter, id, { type: "hook_prompt", text: task }, { adopt: true });
  return { ...own, id, root };
}
