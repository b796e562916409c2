// Where a chain's worktree starts.
import { readdir } from "node:fs/promises";
import type { ChainResult, ChainWork } from "../../../pkg/types.js";
import { commitAt, git, isAncestor, merge, targetIn, tipOf } from "./git.ts";
import { requireFree } from "./head.ts";
import type { Worktree } from "./worktree.ts";

type Open = Extract<ChainWork, { type: "open_worktree" }>;

/** Replaces whatever an earlier try left, unless a person may have work in it. */
export async function openWorktree(worktree: Worktree, work: Open): Promise<ChainResult> {
  const { top, checkout } = worktree;
  const { branch, copy_files, start = { from: "checkout", heads: [], base: null } } = work;
  const edited = await worktree.edits();
  if (edited) throw new Error(`commit or undo the edits in ${top}: ${edited}`);
  if (start.from !== "checkout" && start.was_kept && worktree.exists) {
    throw new Error(`${top} was kept for the changes in it; take what you need, and delete it`);
  }
  await requireFree(worktree, branch);
  const target = await targetIn(checkout);
  const tip = await tipOf(checkout, branch);
  // A person has committed a fix to the branch itself.
  const isFixed =
    start.from === "checkout" &&
    tip &&
    tip !== start.base &&
    !(await isAncestor(checkout, tip, "HEAD"));
  if (start.from === "commit") await worktree.create(start.commit);
  else if (start.from === "branch") await worktree.create(tip ?? start.head);
  else await (isFixed ? worktree.create(tip) : startFromCheckout(worktree, start.heads));
  if (start.from !== "commit") await git(top, ["checkout", "--quiet", "-B", branch]);
  await worktree.furnish(copy_files);
  const base = (isFixed && start.base) || (await git(top, ["rev-parse", "HEAD"]));
  return {
    type: "opened",
    base,
    target,
    tip: await tipOf(top, branch),
    files: await readdir(worktree.dir),
  };
}

async function startFromCheckout(worktree: Worktree, heads: string[]): Promise<void> {
  const { checkout } = worktree;
  const now = await commitAt(checkout, "HEAD");
  if (!now) throw new Error(`${checkout} has no commit to start from`);
  let conflicts: string[] = [];
  // If the checkout has moved on in a way that conflicts, that is for a landing to settle.
  for (const first of [now, ...heads.slice(0, 1)]) {
    await worktree.create(first);
    conflicts = await mergeAll(worktree.top, heads);
    if (conflicts.length === 0) return;
  }
  await worktree.remove();
  throw new Error(
    `the cards that it follows conflict in ${conflicts.join(", ")}; land them, then resume it`,
  );
}

async function mergeAll(top: string, heads: string[]): Promise<string[]> {
  for (const head of heads) {
    const conflicts = await merge(top, head, [
      "--ff",
      "--commit",
      "-m",
      "Merge the cards before this one",
    ]);
    if (conflicts.length > 0) return conflicts;
  }
  return [];
}
