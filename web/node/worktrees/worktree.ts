// The git side of the board: a worktree for each chain, and the commits on its branch (branch.ts).
//
// It needs a repository with a commit. Worktrees live in the state folder, and git's hooks are not
// run. Each step can be repeated after a crash.
import { existsSync } from "node:fs";
import { mkdir, readdir, realpath, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { FileChange } from "../../../pkg/types.js";
import { type LocalProject, projectIn } from "../checks/local-project.ts";
import { ProjectTree } from "../checks/project-tree.ts";
import { copyFiles } from "./copy-files.ts";
import { askGit, commitAt, git, prefixOf } from "./git.ts";

let lastAdministration: Promise<unknown> = Promise.resolve();

/** Git fails if it reads the entry of a worktree that another git is still writing. */
function administer(checkout: string, args: string[]): Promise<string> {
  const next = lastAdministration.then(() => git(checkout, ["worktree", ...args]));
  lastAdministration = next.catch(() => {});
  return next;
}

/** One chain's worktree. Fingerprints and paths cover all of it, not only the project's folder. */
export class Worktree {
  /** The project's folder in it. */
  readonly dir: string;
  readonly tree: ProjectTree;

  /** `checkout` is the project's folder in the user's own checkout. */
  static async of(checkout: string, chain: string, stateDir: string): Promise<Worktree> {
    const folder = join(stateDir, "worktrees");
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const top = join(await realpath(folder), encodeURIComponent(chain));
    return new Worktree(checkout, top, await prefixOf(checkout), stateDir);
  }

  private constructor(
    readonly checkout: string,
    readonly top: string,
    readonly prefix: string,
    stateDir: string,
  ) {
    this.dir = resolve(top, prefix);
    this.tree = new ProjectTree(
      top,
      prefix,
      stateDir,
      resolve(checkout, prefix.replace(/[^/]+/g, "..")),
    );
  }

  get exists(): boolean {
    return existsSync(join(this.top, ".git"));
  }

  async fingerprint(): Promise<string> {
    // Git would otherwise look further up, and might find the user's own repository.
    if (!this.exists) throw new Error(`the worktree ${this.top} is gone`);
    return this.tree.whole.fingerprint();
  }

  async changes(from: string, to: string): Promise<FileChange[]> {
    return from === to ? [] : this.tree.whole.changes(from, to);
  }

  /** The gate's callbacks. It is told only of changes in the project's folder. */
  project(): LocalProject {
    const { top, prefix, stateDir } = this.tree;
    return { ...projectIn(top, prefix, stateDir), fingerprint: () => this.fingerprint() };
  }

  /** Replaces whatever an earlier try left, unless tracked files in it have been edited. */
  async open(branch: string, copied: string[]): Promise<{ base: string; files: string[] }> {
    const edits = ["diff", "--name-only", "--diff-filter=M", "HEAD"];
    const edited = this.exists && (await askGit(this.top, edits));
    if (edited) throw new Error(`commit or undo the edits in ${this.top}: ${edited}`);
    await this.remove();
    const ref = `refs/heads/${branch}`;
    const own = await askGit(this.checkout, ["rev-list", "--max-count=1", `HEAD..${ref}`]);
    const base = own || (await commitAt(this.checkout, "HEAD"));
    if (!base) throw new Error(`${this.checkout} has no commit to start from`);
    await administer(this.checkout, ["add", "--quiet", "-B", branch, this.top, base]);
    if (!existsSync(this.dir)) throw new Error(`no file in ${this.prefix} is committed`);
    await copyFiles(copied, this.checkout, this.dir);
    return { base, files: await readdir(this.dir) };
  }

  /** It is moved aside first, since one that was half deleted would look dirty. */
  async remove(): Promise<void> {
    const aside = `${this.top}.removed`;
    await rm(aside, { recursive: true, force: true });
    if (existsSync(this.top)) await rename(this.top, aside);
    const listed = await administer(this.checkout, ["list", "--porcelain"]);
    if (listed.includes(`worktree ${this.top}\n`)) {
      await administer(this.checkout, ["remove", "--force", "--force", this.top]);
    }
    await rm(aside, { recursive: true, force: true });
  }
}
