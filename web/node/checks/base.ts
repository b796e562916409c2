// A project as it was where it parted from another branch, for judging everything done since.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Policy } from "../../../pkg/types.js";
import type { ProjectCallbacks } from "../../host/project.ts";
import { BadInput } from "../errors.ts";
import { POLICY_NAMES, parsePolicy } from "../runtime/policy.ts";
import { askGit, commitAt, hasCommit } from "../worktrees/git.ts";
import { discoverIn } from "./discover.ts";
import { type Files, readText } from "./local-project.ts";
import { ProjectTree, textOf } from "./project-tree.ts";

export interface Base {
  policy: Policy;
  callbacks: Required<Pick<ProjectCallbacks, "readFile" | "exists" | "fingerprint" | "discover">>;
}

/** For the current folder. What git ignores counts as having been there. */
export async function baseOf(ref: string, stateDir: string): Promise<Base> {
  const tree = new ProjectTree(resolve("."), "", stateDir);
  const start = await tree.whole.fingerprintAt(await mergeBase(ref));
  const changes = await tree.changes(start, await tree.whole.fingerprint());
  const changed = new Map(changes.map(({ path, change }) => [path, change]));

  const files = await tree.read(start, POLICY_NAMES);
  const index = files.findIndex((file) => file);
  const policyFile = files[index];
  const asAtStart: Files = {
    exists: ({ path }) =>
      changed.has(path) ? changed.get(path) !== "added" : existsSync(resolve(path)),
    async readFile({ path }) {
      if (!changed.has(path)) return readText(resolve(path));
      const [file] = await tree.read(start, [path]);
      return file ? textOf(file) : null;
    },
  };
  return {
    policy: policyFile
      ? await parsePolicy(`${POLICY_NAMES[index]} in ${ref}`, () => policyFile.bytes)
      : {},
    callbacks: {
      ...asAtStart,
      fingerprint: () => start,
      discover: () => discoverIn(tree.root, asAtStart),
    },
  };
}

async function mergeBase(ref: string): Promise<string> {
  if (!(await hasCommit("."))) throw new BadInput("--base needs a git repository with a commit");
  const commit = ref.startsWith("-") ? undefined : await commitAt(".", ref);
  if (!commit) throw new BadInput(`--base: git knows no commit ${ref}; fetch it first`);
  const base = await askGit(".", ["merge-base", commit, "HEAD"]);
  if (base) return base;
  throw new BadInput(
    `--base: ${ref} and HEAD share no commit; in a shallow clone, fetch more history`,
  );
}
