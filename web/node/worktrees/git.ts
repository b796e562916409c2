import { resolve } from "node:path";
import { tryGit } from "../tree/git.ts";
import { type RawPath, toRaw, toText } from "../tree/paths.ts";
import { findRepository } from "../tree/repository.ts";

const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/** What git prints, less the last newline. `paths` go to its standard input, each ended by NUL. */
export async function git(cwd: string, args: string[], paths: RawPath[] = []): Promise<string> {
  const input = paths.map((path) => `${path}\0`).join("");
  const { output, failure } = await tryGit(toRaw(cwd), [...NO_HOOKS, ...args], input);
  if (failure) throw new Error(`git failed: ${failure}`);
  return toText(output).replace(/\n$/, "");
}

/** For a question that git answers with "no" by failing. */
export const askGit = (cwd: string, args: string[]): Promise<string | undefined> =>
  git(cwd, args).catch(() => undefined);

export const commitAt = (cwd: string, ref: string): Promise<string | undefined> =>
  askGit(cwd, ["rev-parse", "--quiet", "--verify", `${ref}^{commit}`]);

/** Throws if git refuses the folder. */
export const hasCommit = async (dir: string): Promise<boolean> =>
  (await findRepository(toRaw(resolve(dir))))?.commit !== undefined;

/** The way from the top of its repository down to `dir`: empty, or ending in a slash. */
export const prefixOf = (dir: string): Promise<string> => git(dir, ["rev-parse", "--show-prefix"]);

/** The branch that is checked out, unless HEAD is detached or a person is looking at a chain's. */
export const targetIn = async (cwd: string): Promise<string | undefined> =>
  (await askGit(cwd, ["symbolic-ref", "--quiet", "HEAD"]))?.match(
    /^refs\/heads\/(?!afterturn\/)(.+)/,
  )?.[1];

/** The worktree that has the branch checked out, or nothing. */
export const checkoutOf = (cwd: string, branch: string): Promise<string> =>
  git(cwd, ["for-each-ref", "--format=%(worktreepath)", `refs/heads/${branch}`]);

export const tipOf = (cwd: string, branch: string) => commitAt(cwd, `refs/heads/${branch}`);

export const isAncestor = async (cwd: string, commit: string, of: string): Promise<boolean> =>
  (await askGit(cwd, ["merge-base", "--is-ancestor", commit, of])) !== undefined;

const STAND_IN = { "user.name": "Afterturn", "user.email": "afterturn@localhost" };

/** Options that let git make a commit where it has no identity. */
export async function identityIn(cwd: string): Promise<string[]> {
  const settings: string[] = [];
  for (const [key, value] of Object.entries(STAND_IN)) {
    if (!(await askGit(cwd, ["config", key]))) settings.push("-c", `${key}=${value}`);
  }
  return settings;
}

/** None of the user's settings may stash, sign, prompt or replay an old resolution. */
export const MERGE = [
  ...["-c", "rerere.enabled=false", "-c", "maintenance.auto=false", "-c", "gc.auto=0", "merge"],
  ...[
    "--quiet",
    "--no-edit",
    "--no-autostash",
    "--no-gpg-sign",
    "--no-verify-signatures",
    "--no-squash",
  ],
];

/** Merges `commit` into HEAD. Gives the paths that conflict, and then leaves the merge under way. */
export async function merge(top: string, commit: string, options: string[]): Promise<string[]> {
  try {
    await git(top, [...(await identityIn(top)), ...MERGE, ...options, commit]);
    return [];
  } catch (error) {
    const unmerged = await git(top, ["diff", "--name-only", "--diff-filter=U", "-z"]);
    if (!unmerged) throw error;
    return unmerged.split("\0").slice(0, -1);
  }
}
