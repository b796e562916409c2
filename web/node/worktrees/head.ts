// Moves a worktree's HEAD and branch, and says what has changed in its files.
import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import type { FileChange } from "../../../pkg/types.js";
import type { RawPath } from "../tree/paths.ts";
import { checkoutOf, git } from "./git.ts";
import type { Worktree } from "./worktree.ts";

export const pathsOf = (changes: FileChange[]): RawPath[] => changes.map(({ path }) => path);
export const isAdded = ({ change }: FileChange): boolean => change === "added";

/** To move a branch under another checkout would show there as changes that no one made. */
export async function requireFree({ checkout, top }: Worktree, branch: string): Promise<void> {
  const holder = await checkoutOf(checkout, branch);
  if (holder && holder !== top)
    throw new Error(`${branch} is checked out in ${holder}; switch away from it`);
}

/** An untracked file that was there before came from a copy, the setup or a check. */
export async function changedSince(
  worktree: Worktree,
  from: string,
  to: string,
): Promise<FileChange[]> {
  return (await worktree.changes(from, to)).filter((change) => change.tracked || isAdded(change));
}

/** Puts HEAD and the index at `commit`, and leaves the files and the branch as they are. */
export async function rewind(worktree: Worktree, commit: string): Promise<void> {
  const { top } = worktree;
  if (!worktree.exists) throw new Error(`the worktree ${top} is gone`);
  await unlock(top, "index", "HEAD");
  await git(top, ["update-ref", "--no-deref", "HEAD", commit]);
  await git(top, ["read-tree", "--reset", commit]);
}

export async function attach({ top }: Worktree, branch: string, commit: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  await unlock(top, ref);
  await git(top, ["update-ref", ref, commit]);
  await git(top, ["symbolic-ref", "HEAD", ref]);
  await git(top, ["merge", "--quit"]);
}

/** Nothing else works here now, so a lock is that of a git that was killed. */
async function unlock(top: string, ...names: string[]): Promise<void> {
  for (const name of names) await rm(`${await gitPath(top, name)}.lock`, { force: true });
}

export const gitPath = async (top: string, name: string): Promise<string> =>
  resolve(top, await git(top, ["rev-parse", "--git-path", name]));
