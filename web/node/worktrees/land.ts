// The git side of a landing. Only `advance` touches the user's branch or files.
import { readdir } from "node:fs/promises";
import type { ChainResult, ChainWork } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import { askGit, checkoutOf, git, identityIn, isAncestor, MERGE, merge, tipOf } from "./git.ts";
import type { Worktree } from "./worktree.ts";

type Step<Type> = Extract<ChainWork, { type: Type }>;

async function requireTip(dir: string, target: string): Promise<string> {
  const tip = await tipOf(dir, target);
  if (tip) return tip;
  throw new Error(`the branch that it came from, ${target}, is gone`);
}

export async function mergeWithTarget(
  scratch: Worktree,
  work: Step<"merge">,
): Promise<ChainResult> {
  const { checkout, top } = scratch;
  const onto = await requireTip(checkout, work.target);
  const head = (await tipOf(checkout, work.branch)) ?? work.head;
  if (await isAncestor(checkout, head, onto)) return { type: "landed", commit: onto };
  try {
    await scratch.create(onto);
    const paths = await merge(top, head, ["--ff", "--commit", "-m", work.message]);
    if (paths.length > 0) return { type: "conflicted", onto, head, paths };
    const commit = await git(top, ["rev-parse", "HEAD"]);
    return { type: "merged", onto, head, commit, files: await readdir(scratch.dir) };
  } finally {
    await scratch.remove();
  }
}

export async function advance(
  dir: string,
  { target, onto, commit }: Step<"advance">,
): Promise<ChainResult> {
  const tip = await requireTip(dir, target);
  if (await isAncestor(dir, commit, tip)) return { type: "landed", commit: tip };
  if (tip !== onto) return { type: "target_moved" };
  const ref = `refs/heads/${target}`;
  const checkout = await checkoutOf(dir, target);
  try {
    // Git itself refuses to overwrite a file, or to move a branch that is being rebased.
    if (checkout) await git(checkout, [...MERGE, "--ff-only", "--no-overwrite-ignore", commit]);
    else
      await git(dir, [
        "fetch",
        "--quiet",
        "--no-write-fetch-head",
        "--no-auto-gc",
        ".",
        `${commit}:${ref}`,
      ]);
  } catch (error) {
    if ((await tipOf(dir, target)) !== onto)
      return advance(dir, { type: "advance", target, onto, commit });
    throw new Error(`${target} could not be moved, and is as it was. ${messageOf(error)}`);
  }
  return { type: "landed", commit };
}

/** Whether the work from `base` to `head` is in `tip`, by a merge, a rebase or a squash. */
export async function isMerged(
  dir: string,
  base: string,
  head: string,
  tip: string,
): Promise<boolean> {
  if (await isAncestor(dir, head, tip)) return true;
  const hasEachPatch = async (last: string) =>
    /^(- \w+\n?)+$/.test((await askGit(dir, ["cherry", tip, last, base])) ?? "");
  if (await isAncestor(dir, tip, head)) return false;
  if (await hasEachPatch(head)) return true;
  const squash = ["commit-tree", `${head}^{tree}`, "-p", base, "-m", "Squash"];
  const squashed = await askGit(dir, [...(await identityIn(dir)), ...squash]);
  return !!squashed && hasEachPatch(squashed);
}
