import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { ChainResult, ChainWork, FileChange } from "../../../pkg/types.js";
import { isInside } from "./copy-files.ts";
import { askGit, commitAt, git } from "./git.ts";
import type { Worktree } from "./worktree.ts";

type Commit = Extract<ChainWork, { type: "commit" }>;
/** Where the last finished card left the worktree. */
type RestingPlace = Omit<Extract<ChainWork, { type: "inspect" }>, "type">;

const STAND_IN = { "user.name": "Afterturn", "user.email": "afterturn@localhost" };

const pathsOf = (changes: FileChange[]): string[] => changes.map(({ path }) => path);
const isAdded = ({ change }: FileChange): boolean => change === "added";
const isDeleted = ({ change }: FileChange): boolean => change === "deleted";

/** Rewinds to `since` first, so a repeat, or commits that the agent made, still leave one commit. */
export async function commitWork(worktree: Worktree, work: Commit): Promise<ChainResult> {
  const { top } = worktree;
  const { branch, since, message } = work;
  await requireChecked(worktree, work.checked_tree);
  await rewind(worktree, branch, since);
  const tree = await worktree.fingerprint();
  const isByproduct = await byproducts(worktree, work);
  const changes = (await changedSince(worktree, work.start_tree, tree)).filter(
    (change) => change.tracked || !isByproduct(change.path),
  );
  const deleted = pathsOf(changes.filter(isDeleted));
  const written = pathsOf(changes.filter((change) => !isDeleted(change)));
  await git(top, ["update-index", "--force-remove", "-z", "--stdin"], deleted);
  await git(top, ["update-index", "--add", "--replace", "-z", "--stdin"], written);
  const staged = await git(top, ["diff-index", "--cached", "--name-only", "-z", since, "--"]);
  const changed_files = staged.split("\0").slice(0, -1);
  if (!staged) return { type: "committed", head_commit: since, changed_files, tree };

  const commit = ["commit-tree", await git(top, ["write-tree"]), "-p", since, "-m", message];
  const head_commit = await git(top, [...(await missingIdentity(top)), ...commit]);
  await git(top, ["update-ref", `refs/heads/${branch}`, head_commit]);
  return { type: "committed", head_commit, changed_files, tree: await worktree.fingerprint() };
}

/** What has changed since. A branch that has moved or been left is named `HEAD`. */
export async function inspect(worktree: Worktree, place: RestingPlace): Promise<string[]> {
  const changes = await changedSince(worktree, place.clean_tree, await worktree.fingerprint());
  const isInPlace =
    (await askGit(worktree.top, ["symbolic-ref", "HEAD"])) === `refs/heads/${place.branch}` &&
    (await commitAt(worktree.top, "HEAD")) === place.commit;
  return [...(isInPlace ? [] : ["HEAD"]), ...pathsOf(changes)];
}

export async function reset(worktree: Worktree, place: RestingPlace): Promise<void> {
  await rewind(worktree, place.branch, place.commit);
  const changes = await changedSince(worktree, place.clean_tree, await worktree.fingerprint());
  for (const { path } of changes.filter(isAdded)) await rm(join(worktree.top, path));
  const restored = pathsOf(changes.filter((change) => !isAdded(change)));
  await git(worktree.top, ["checkout-index", "--force", "-u", "-z", "--stdin"], restored);
}

/** An untracked file that was there before came from a copy, the setup or a check. */
async function changedSince(worktree: Worktree, from: string, to: string): Promise<FileChange[]> {
  return (await worktree.changes(from, to)).filter((change) => change.tracked || isAdded(change));
}

/** Puts HEAD, the branch and the index at `commit`, and leaves the files as they are. */
async function rewind(worktree: Worktree, branch: string, commit: string): Promise<void> {
  const { top } = worktree;
  if (!worktree.exists) throw new Error(`the worktree ${top} is gone`);
  const ref = `refs/heads/${branch}`;
  // Nothing else works here now, so a lock is that of a git that was killed.
  for (const locked of ["index", "HEAD", ref]) {
    const lock = await git(top, ["rev-parse", "--git-path", locked]);
    await rm(resolve(top, `${lock}.lock`), { force: true });
  }
  await git(top, ["update-ref", ref, commit]);
  await git(top, ["symbolic-ref", "HEAD", ref]);
  await git(top, ["read-tree", "--reset", commit]);
}

async function requireChecked(worktree: Worktree, checked: string | null): Promise<void> {
  if (!checked) throw new Error("no check has accepted the work");
  // An ignored file that the agent staged drops out of the fingerprint at the first rewind.
  const moved = (await worktree.changes(checked, await worktree.fingerprint())).filter(
    (change) => !isDeleted(change) || !existsSync(join(worktree.top, change.path)),
  );
  if (moved.length > 0) {
    throw new Error(`these changed after the checks passed: ${pathsOf(moved).join(", ")}`);
  }
}

/** Gives a test for new files that are not the agent's work: copied in, or written by a check. */
async function byproducts(worktree: Worktree, { check_spans, copy_files }: Commit) {
  const written = new Set<string>();
  for (let at = 0; at < check_spans.length; at += 2) {
    const [before = "", after = ""] = check_spans.slice(at, at + 2);
    const added = (await worktree.changes(before, after)).filter(isAdded);
    for (const { path } of added) written.add(path);
  }
  const wasCopied = (path: string): boolean =>
    path.startsWith(worktree.prefix) &&
    copy_files.some((name) => isInside(resolve(worktree.dir, name), join(worktree.top, path))) &&
    existsSync(join(worktree.checkout, path.slice(worktree.prefix.length)));
  return (path: string): boolean => written.has(path) || wasCopied(path);
}

async function missingIdentity(top: string): Promise<string[]> {
  const settings: string[] = [];
  for (const [key, value] of Object.entries(STAND_IN)) {
    if (!(await askGit(top, ["config", key]))) settings.push("-c", `${key}=${value}`);
  }
  return settings;
}
