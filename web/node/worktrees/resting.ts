// Looks at a worktree between cards, and puts it back as the last one left it.
import { rm } from "node:fs/promises";
import type { ChainWork } from "../../../pkg/types.js";
import { onDisk, type RawPath, toRaw, toText } from "../tree/paths.ts";
import { askGit, commitAt, git } from "./git.ts";
import { attach, changedSince, isAdded, pathsOf, rewind } from "./head.ts";
import type { Worktree } from "./worktree.ts";

/** Where the last finished card left the worktree. */
type RestingPlace = Omit<Extract<ChainWork, { type: "inspect" }>, "type">;

const fileIn = ({ top }: Worktree, path: RawPath): Buffer => onDisk(toRaw(top), path);

/** What has changed since. A branch that has moved or been left is named `HEAD`. */
export async function inspect(worktree: Worktree, place: RestingPlace): Promise<string[]> {
  const changes = await changedSince(worktree, place.clean_tree, await worktree.fingerprint());
  const isInPlace =
    (await askGit(worktree.top, ["symbolic-ref", "HEAD"])) === `refs/heads/${place.branch}` &&
    (await commitAt(worktree.top, "HEAD")) === place.commit;
  return [...(isInPlace ? [] : ["HEAD"]), ...pathsOf(changes).map(toText)];
}

/** Such as a client's log. It is no part of what was reviewed, and must be no part of a repair. */
export async function deleteUntrackedSince(worktree: Worktree, tree: string): Promise<void> {
  for (const { path, tracked } of await changedSince(
    worktree,
    tree,
    await worktree.fingerprint(),
  )) {
    if (!tracked) await rm(fileIn(worktree, path));
  }
}

export async function reset(worktree: Worktree, place: RestingPlace): Promise<void> {
  await rewind(worktree, place.commit);
  await attach(worktree, place.branch, place.commit);
  const changes = await changedSince(worktree, place.clean_tree, await worktree.fingerprint());
  for (const { path } of changes.filter(isAdded)) await rm(fileIn(worktree, path));
  const restored = pathsOf(changes.filter((change) => !isAdded(change)));
  await git(worktree.top, ["checkout-index", "--force", "-u", "-z", "--stdin"], restored);
}
