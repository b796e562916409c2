// Which project, and which of its git work trees, a folder is in. It starts no process.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";

/** Stops short of the home folder, whose settings apply to every project. */
function nearest(start: string, marks: string[]): string | undefined {
  for (let dir = start; dir !== homedir() && dir !== dirname(dir); dir = dirname(dir)) {
    if (marks.some((mark) => existsSync(join(dir, mark)))) return dir;
  }
  return undefined;
}

/** The nearest folder that has the hooks, a policy or a repository. */
export function rootOf(settingsFile: string | undefined, cwd: string): string {
  const start = realpathSync(cwd);
  return (
    nearest(start, [
      ...(settingsFile ? [settingsFile] : []),
      "afterturn.yaml",
      "afterturn.yml",
      ".git",
    ]) ?? start
  );
}

export const isProjectFolder = (root: string): boolean =>
  root !== dirname(root) && root !== (existsSync(homedir()) && realpathSync(homedir()));

/** Undefined outside git. `path` leads from the top of the work tree to the folder. */
export function placeInRepository(
  folder: string,
): { repository: string; top: string; path: string } | undefined {
  const top = nearest(folder, [".git"]);
  if (!top) return undefined;
  const [mark, path] = [join(top, ".git"), relative(top, folder) || "."];
  try {
    if (statSync(mark).isDirectory()) return { repository: realpathSync(mark), top, path };
    // Anyone can write a `.git` file that names a repository, but only a work tree is named in return.
    const textAt = (...path: string[]) => readFileSync(join(...path), "utf8").trim();
    const own = realpathSync(resolve(top, textAt(mark).replace("gitdir:", "").trim()));
    const isNamed = realpathSync(resolve(own, textAt(own, "gitdir"))) === mark;
    if (isNamed && basename(dirname(own)) === "worktrees")
      return { repository: dirname(dirname(own)), top, path };
  } catch {
    // A submodule, or a work tree that git has forgotten.
  }
  return { repository: mark, top, path };
}

/**
 * The project's folder in another work tree of its repository, if `cwd` is in one. Any other
 * repository is not the person's project, so its checks are not ours to run.
 */
export function counterpartOf(root: string, cwd: string): string | undefined {
  try {
    const there = realpathSync(cwd);
    const [own, other] = [placeInRepository(root), placeInRepository(there)];
    if (!own || !other || own.top === other.top || own.repository !== other.repository)
      return undefined;
    return realpathSync(join(other.top, own.path));
  } catch {
    return undefined;
  }
}
