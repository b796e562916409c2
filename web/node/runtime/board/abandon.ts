import type { ChainResult, ChainWork } from "../../../../pkg/types.js";
import type { Store } from "../../../host/store.ts";
import { viewOf } from "../../../host/views.ts";
import { commitWork } from "../../worktrees/branch.ts";
import type { Worktree } from "../../worktrees/worktree.ts";
import { cancelWorkstream } from "../cancel.ts";
import { keyOf } from "../store.ts";

/** Ends a cancelled chain's agent, keeps its work on the branch, and frees its worktree. */
export async function abandon(
  worktree: Worktree,
  { card, work }: Extract<ChainWork, { type: "abandon" }>,
  store: Store,
): Promise<ChainResult> {
  const stored = await viewOf(store, "workstream", keyOf(card));
  if (stored) await cancelWorkstream({ store, place: "caller:board" }, card);
  let head: string | undefined;
  if (work && worktree.exists) {
    const check_spans = [...work.check_spans, ...(stored?.check_spans ?? [])];
    const changes = await worktree.changes(work.start_tree, await worktree.fingerprint());
    // A merge that has not begun would take the branch's own work out of it.
    if (changes.length > 0 || !work.merged) {
      head = (await commitWork(worktree, { ...work, check_spans })).head_commit;
    }
  } else {
    const edited = await worktree.edits();
    if (edited) return { type: "closed", kept: `${worktree.top} has changes: ${edited}` };
  }
  await worktree.remove();
  return { type: "closed", head };
}
