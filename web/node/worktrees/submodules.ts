// A worktree's submodules. They are cloned from the user's own copies, so no network is needed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { gitRecords, splitRecord } from "../tree/git.ts";
import { isUnder, type RawPath, toRaw, toText } from "../tree/paths.ts";
import { MODE } from "../tree/snapshot.ts";
import { askGit, commitAt, git } from "./git.ts";

const isCheckedOut = (folder: string): boolean => existsSync(join(folder, ".git"));

/** Each path in the index, with the commit that it is pinned to. */
async function pinsIn(top: string): Promise<Map<string, string>> {
  const entries = (await gitRecords(toRaw(top), ["ls-files", "--stage", "-z"])).map(splitRecord);
  const links = entries.filter(({ fields }) => fields[0] === MODE.submodule);
  return new Map(links.map(({ fields, path }) => [toText(path), String(fields[1])]));
}

/** Checks out in `top` those that are checked out in `original`, at the commits of its own index. */
export async function checkOutSubmodules(original: string, top: string): Promise<void> {
  for (const [path, commit] of await pinsIn(top)) {
    const [source, copy] = [join(original, path), join(top, path)];
    if (!isCheckedOut(source)) continue;
    if (!isCheckedOut(copy)) {
      await git(top, ["clone", "--quiet", "--no-checkout", "--origin=origin", source, copy]);
      const url = await askGit(source, ["remote", "get-url", "origin"]);
      if (url) await git(copy, ["remote", "set-url", "origin", url]);
    }
    if (!(await commitAt(copy, commit))) await git(copy, ["fetch", "--quiet", "origin"]);
    await git(copy, ["checkout", "--quiet", "--detach", commit]);
    await checkOutSubmodules(source, copy);
  }
}

/** Those of the index, and any that `.gitmodules` has gained. */
export async function submodulesIn(top: string): Promise<string[]> {
  const query = [
    "config",
    "--file",
    ".gitmodules",
    "-z",
    "--get-regexp",
    "^submodule\\..*\\.path$",
  ];
  const declared = ((await askGit(top, query)) ?? "")
    .split("\0")
    .map((line) => line.split("\n")[1]);
  const added = declared
    .filter((path) => path !== undefined)
    .filter((path) => isCheckedOut(join(top, path)));
  return [...new Set([...(await pinsIn(top)).keys(), ...added])];
}

/** A commit holds only a submodule's pin, so any other work in it would go with the worktree. */
export async function requireOnlyPinsMoved(
  original: string,
  top: string,
  added: RawPath[],
): Promise<void> {
  for (const path of await submodulesIn(top)) {
    const [source, copy] = [join(original, path), join(top, path)];
    if (!isCheckedOut(copy)) continue;
    const head = (await commitAt(copy, "HEAD")) ?? "";
    const isElsewhere =
      (isCheckedOut(source) && (await commitAt(source, head))) ||
      (await git(copy, ["for-each-ref", "--contains", head, "refs/remotes"]));
    const isEdited = await git(copy, ["status", "--porcelain", "--untracked-files=no"]);
    if (!isElsewhere || isEdited || added.some((file) => isUnder(toRaw(path), file))) {
      throw new Error(
        `the submodule ${copy} has changes that exist nowhere else; push or undo them`,
      );
    }
  }
}
