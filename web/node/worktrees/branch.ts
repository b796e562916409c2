// Commits a card's work to its chain's branch. Paths are raw here, so that any name reaches git as it is.

import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { CardChanges, ChainResult, FileChange } from "../../../pkg/types.js";
import { addedByChecks } from "../tree/check-output.ts";
import { isUnder, type RawPath, toRaw, toText } from "../tree/paths.ts";
import { isInside } from "./copy-files.ts";
import { skippedAt, skippedWork } from "./fixtures.ts";
import { askGit, commitAt, git, identityIn, isAncestor, merge, tipOf } from "./git.ts";
import { attach, changedSince, gitPath, isAdded, pathsOf, requireFree, rewind } from "./head.ts";
import { checkOutSubmodules, requireOnlyPinsMoved, submodulesIn } from "./submodules.ts";
import type { Worktree } from "./worktree.ts";

type Committed = Extract<ChainResult, { type: "committed" }>;

const isDeleted = ({ change }: FileChange): boolean => change === "deleted";

export async function commitChecked(worktree: Worktree, work: CardChanges, checked: string | null) {
  await requireChecked(worktree, checked);
  if (work.merged) await requireResolved(worktree, work.merged);
  return commitWork(worktree, work);
}

/** Rewinds to `since` first, so a repeat, or commits that the agent made, still leave one commit. */
export async function commitWork(worktree: Worktree, work: CardChanges): Promise<Committed> {
  const { top } = worktree;
  const { branch, since, merged, message } = work;
  const isByproduct = await byproducts(worktree, work);
  const ownChanges = async () =>
    (await changedSince(worktree, work.start_tree, await worktree.fingerprint())).filter(
      ({ path, tracked }) => tracked || !isByproduct(path),
    );
  const before = await ownChanges();
  const untracked = before.filter(({ tracked }) => !tracked);
  await requireOnlyPinsMoved(worktree.original, top, pathsOf(untracked));
  await requireFree(worktree, branch);
  if (merged) await requireMerging(worktree, work, merged);
  await rewind(worktree, since);
  // No fingerprint shows these now: ignored files that were added by force, and some test data.
  const forced = pathsOf(before.filter(isAdded)).filter((path) => skippedAt(path) < 0);
  const unseen = [...forced, ...(await skippedWork(top, worktree.prefix))];
  await stage(
    top,
    await ownChanges(),
    unseen.filter((path) => !isByproduct(path)),
  );
  const staged = await git(top, ["diff-index", "--cached", "--name-only", "-z", since, "--"]);
  const changed_files = staged.split("\0").slice(0, -1);
  let head_commit = since;
  if (staged || merged) {
    const parents = [merged ?? [], since].flat().flatMap((parent) => ["-p", parent]);
    const commit = ["commit-tree", await git(top, ["write-tree"]), ...parents, "-m", message];
    head_commit = await git(top, [...(await identityIn(top)), ...commit]);
  }
  await attach(worktree, branch, head_commit);
  return { type: "committed", head_commit, changed_files, tree: await worktree.fingerprint() };
}

async function stage(top: string, all: FileChange[], unseen: RawPath[]): Promise<void> {
  const submodules = (await submodulesIn(top)).map(toRaw);
  const isOutside = (path: RawPath) => !submodules.some((folder) => isUnder(folder, path));
  const changes = all.filter(({ path }) => isOutside(path));
  const written = [
    ...pathsOf(changes.filter((change) => !isDeleted(change))),
    ...unseen.filter(isOutside),
  ];
  await git(
    top,
    ["update-index", "--force-remove", "-z", "--stdin"],
    pathsOf(changes.filter(isDeleted)),
  );
  await git(top, ["update-index", "--add", "--replace", "-z", "--stdin"], written);
  await git(top, ["update-index", "--add", "--remove", "-z", "--stdin"], submodules);
}

/** Whether that merge is under way, or has been committed. */
const isMerging = async ({ top }: Worktree, commit: string): Promise<boolean> =>
  (await commitAt(top, "MERGE_HEAD")) === commit || isAncestor(top, commit, "HEAD");

/** The commit must not name a parent whose work it lacks, nor replace one that a person has made since. */
async function requireMerging(worktree: Worktree, { branch, since }: CardChanges, merged: string) {
  const { top } = worktree;
  if (!(await isMerging(worktree, merged))) throw new Error("the agent aborted the merge");
  const tip = (await tipOf(top, branch)) ?? merged;
  const isOurs =
    tip === merged || (await git(top, ["rev-parse", `${tip}^@`])) === `${merged}\n${since}`;
  if (!isOurs)
    throw new Error(
      `${branch} has moved during the merge; move your commits to another branch, and put it back at ${merged}`,
    );
  // For a repeat, since the rewind drops the agent's own commit of the merge.
  await writeFile(await gitPath(top, "MERGE_HEAD"), `${merged}\n`);
}

export async function beginMerge(worktree: Worktree, commit: string): Promise<void> {
  const { top, original } = worktree;
  if (await isMerging(worktree, commit)) return;
  await merge(top, commit, ["--no-ff", "--no-commit"]);
  await checkOutSubmodules(original, top);
}

/** Git ends each conflict with the name of what was merged. */
async function requireResolved({ top }: Worktree, merged: string): Promise<void> {
  const marked = await askGit(top, ["grep", "-l", "-E", `^>{7,} ${merged}`]);
  if (marked)
    throw new Error(`these still hold conflict markers: ${marked.replaceAll("\n", ", ")}`);
}

async function requireChecked(worktree: Worktree, checked: string | null): Promise<void> {
  if (!checked) throw new Error("no check has accepted the work");
  const moved = await worktree.changes(checked, await worktree.fingerprint());
  if (moved.length > 0) {
    throw new Error(`these changed after the checks passed: ${toText(pathsOf(moved).join(", "))}`);
  }
}

/** Gives a test for new files that are not the agent's work: copied in, or written by a check. */
async function byproducts(worktree: Worktree, { check_spans, copy_files }: CardChanges) {
  const written = await addedByChecks(check_spans, (from, to) => worktree.changes(from, to));
  const wasCopied = (path: string): boolean =>
    path.startsWith(worktree.prefix) &&
    copy_files.some((name) => isInside(resolve(worktree.dir, name), join(worktree.top, path))) &&
    existsSync(join(worktree.checkout, path.slice(worktree.prefix.length)));
  return (path: RawPath): boolean => written.has(path) || wasCopied(toText(path));
}
