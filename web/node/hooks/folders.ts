// Which project, and which of its git work trees, a folder is in. It starts no process.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";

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

/** Where a `.git` file leads. */
const gitFolderOf = (top: string): string =>
  resolve(top, readFileSync(join(top, ".git"), "utf8").replace("gitdir:", "").trim());

/** What all the work trees of one repository share. */
function repositoryOf(top: string): string {
  const mark = join(top, ".git");
  if (statSync(mark).isDirectory()) return realpathSync(mark);
  const own = gitFolderOf(top);
  const link = join(own, "commondir");
  return realpathSync(existsSync(link) ? resolve(own, readFileSync(link, "utf8").trim()) : own);
}

/** Undefined outside git. `path` leads from the top of the work tree to the folder. */
export function placeInRepository(
  folder: string,
): { repository: string; path: string } | undefined {
  const top = nearest(folder, [".git"]);
  if (!top) return undefined;
  const [mark, path] = [join(top, ".git"), relative(top, folder) || "."];
  try {
    if (statSync(mark).isDirectory()) return { repository: realpathSync(mark), path };
    // Anyone can write a `.git` file that names a repository, but only a work tree is named in return.
    const named = readFileSync(join(gitFolderOf(top), "gitdir"), "utf8").trim();
    const [own, repository] = [realpathSync(gitFolderOf(top)), repositoryOf(top)];
    const isListed = dirname(own) === join(repository, "worktrees");
    if (isListed && realpathSync(resolve(own, named)) === mark) return { repository, path };
  } catch {
    // A submodule, or a work tree that git has forgotten.
  }
  return { repository: mark, path };
}

/**
 * The project's folder in another work tree of its repository, if `cwd` is in one. Any other
 * repository is not the person's project, so its checks are not ours to run.
 */
export function counterpartOf(root: string, cwd: string): string | undefined {
  try {
    const [own, other] = [nearest(root, [".git"]), nearest(realpathSync(cwd), [".git"])];
    if (!own || !other || own === other || repositoryOf(own) !== repositoryOf(other))
      return undefined;
    return realpathSync(join(other, relative(own, root)));
  } catch {
    return undefined;
  }
}
