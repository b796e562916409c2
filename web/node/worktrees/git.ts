import { resolve } from "node:path";
import { tryGit } from "../tree/git.ts";
import { toRaw, toText } from "../tree/paths.ts";
import { findRepository } from "../tree/repository.ts";

const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/** What git prints, less the last newline. `paths` go to its standard input, each ended by NUL. */
export async function git(cwd: string, args: string[], paths: string[] = []): Promise<string> {
  const input = paths.map((path) => `${toRaw(path)}\0`).join("");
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
