// The git side of the board: a worktree for each chain, and the commits on its branch (branch.ts).
//
// It needs a repository with a commit. Worktrees live in the state folder, and git's hooks are not
// run. Each step can be repeated after a crash.
import { existsSync } from "node:fs";
import { mkdir, realpath, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { FileChange } from "../../../pkg/types.js";
import { type LocalProject, projectIn } from "../checks/local-project.ts";
import { ProjectTree } from "../checks/project-tree.ts";
import { copyFiles } from "./copy-files.ts";
import { askGit, git, prefixOf } from "./git.ts";
import { checkOutSubmodules } from "./submodules.ts";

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
  /** The top of the user's checkout. */
  readonly original: string;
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
    this.original = resolve(checkout, prefix.replace(/[^/]+/g, ".."));
    this.tree = new ProjectTree(top, prefix, stateDir, this.original);
  }

  get exists(): boolean {
    return existsSync(join(this.top, ".git"));
  }

  async fingerprint(): Promise<string> {
    // Git would otherwise look further up, and might find the user's own repository.
    if (!this.exists) throw new Error(`the worktree ${this.top} is gone`);
    return this.tree.whole.fingerprint();
  }

  /** Their paths are raw. */
  async changes(from: string, to: string): Promise<FileChange[]> {
    return from === to ? [] : this.tree.whole.rawChanges(from, to);
  }

  /** The gate's callbacks. It is told only of changes in the project's folder. */
  project(): LocalProject {
    const { top, prefix, stateDir } = this.tree;
    return { ...projectIn(top, prefix, stateDir), fingerprint: () => this.fingerprint() };
  }

  /** Replaces whatever is there. Its HEAD is detached. */
  async create(commit: string): Promise<void> {
    await this.remove();
    await administer(this.checkout, ["add", "--quiet", "--detach", this.top, commit]);
  }

  /** Adds what git does not: submodules and copied files. */
  async furnish(copied: string[]): Promise<void> {
    if (!existsSync(this.dir)) throw new Error(`no file in ${this.prefix} is committed`);
    await checkOutSubmodules(this.original, this.top);
    await copyFiles(copied, this.checkout, this.dir);
  }

  /** The tracked files that have been edited in it, one to a line. */
  async edits(): Promise<string | undefined> {
    const query = ["diff", "--name-only", "--diff-filter=M", "--ignore-submodules", "HEAD"];
    return this.exists ? askGit(this.top, query) : undefined;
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
