// Which project, and which of its git work trees, a folder is in. It starts no process.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import type { Client } from "./clients.ts";

/** Stops short of the home folder, whose settings apply to every project. */
function nearest(start: string, marks: string[]): string | undefined {
  for (let dir = start; dir !== homedir() && dir !== dirname(dir); dir = dirname(dir)) {
    if (marks.some((mark) => existsSync(join(dir, mark)))) return dir;
  }
  return undefined;
}

/** The nearest folder that has the hooks, a policy or a repository. */
export function rootOf(client: Client, cwd: string): string {
  const start = realpathSync(cwd);
  return nearest(start, [client.settingsFile, "afterturn.yaml", "afterturn.yml", ".git"]) ?? start;
}

/** What all the work trees of one repository share. */
function repositoryOf(top: string): string {
  const mark = join(top, ".git");
  if (statSync(mark).isDirectory()) return realpathSync(mark);
  const own = resolve(top, readFileSync(mark, "utf8").replace("gitdir:", "").trim());
  const link = join(own, "commondir");
  return realpathSync(existsSync(link) ? resolve(own, readFileSync(link, "utf8").trim()) : own);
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
