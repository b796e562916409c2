// A project as it was at a commit, for judging everything done since.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Policy } from "../../../pkg/types.js";
import type { ProjectCallbacks } from "../../host/project.ts";
import { BadInput } from "../errors.ts";
import { policyAmong } from "../runtime/policy.ts";
import { stateDir } from "../state-dir.ts";
import { askGit, commitAt, hasCommit } from "../worktrees/git.ts";
import { discoverIn } from "./discover.ts";
import { type Files, readText } from "./local-project.ts";
import { ProjectTree, textOf } from "./project-tree.ts";

type Start = Files & Required<Pick<ProjectCallbacks, "discover">> & { fingerprint(): string };

/** What git ignores counts as having been there. */
export async function filesAt(root: string, commit: string, state = stateDir()): Promise<Start> {
  const tree = new ProjectTree(resolve(root), "", state);
  const start = await tree.whole.fingerprintAt(commit);
  const changes = await tree.changes(start, await tree.whole.fingerprint());
  const changed = new Map(changes.map(({ path, change }) => [path, change]));
  const hasLostFile = (folder: string) =>
    changes.some(({ path, change }) => change === "deleted" && path.startsWith(`${folder}/`));
  const files: Files = {
    exists: ({ path }) =>
      changed.has(path)
        ? changed.get(path) !== "added"
        : existsSync(resolve(root, path)) || hasLostFile(path),
    async readFile({ path }) {
      if (!changed.has(path)) return readText(resolve(root, path));
      const [file] = await tree.read(start, [path]);
      return file ? textOf(file) : null;
    },
  };
  return {
    ...files,
    fingerprint: () => start,
    discover: () => discoverIn(tree.root, files, changes),
  };
}

/** The current folder, where it parted from `ref`. */
export async function baseOf(
  ref: string,
  state: string,
): Promise<{ policy: Policy; callbacks: Start }> {
  const callbacks = await filesAt(".", await mergeBase(ref), state);
  return { policy: await policyAmong(callbacks, ref), callbacks };
}

async function mergeBase(ref: string): Promise<string> {
  if (!(await hasCommit("."))) throw new BadInput("--base needs a git repository with a commit");
  const commit = ref.startsWith("-") ? undefined : await commitAt(".", ref);
  if (!commit)
    throw new BadInput(`--base: git knows no commit ${ref}; check the name, or fetch it first`);
  const base = await askGit(".", ["merge-base", commit, "HEAD"]);
  if (base) return base;
  throw new BadInput(
    `--base: ${ref} and HEAD share no commit; in a shallow clone, fetch more history`,
  );
}
