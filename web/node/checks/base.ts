// A project as it was where it parted from another branch, for judging everything done since.
import { resolve } from "node:path";
import type { Policy } from "../../../pkg/types.js";
import type { ProjectCallbacks } from "../../host/project.ts";
import { BadInput } from "../errors.ts";
import { POLICY_NAMES, parsePolicy } from "../runtime/policy.ts";
import { askGit, commitAt } from "../worktrees/git.ts";
import type { LocalProject } from "./local-project.ts";
import { ProjectTree, textOf } from "./project-tree.ts";

export interface Base {
  policy: Policy;
  callbacks: Required<Pick<ProjectCallbacks, "readFile" | "exists" | "fingerprint">>;
}

/** `project` is that of the current folder. What git ignores counts as having been there. */
export async function baseOf(ref: string, project: LocalProject, stateDir: string): Promise<Base> {
  const tree = new ProjectTree(resolve("."), "", stateDir);
  const start = await tree.whole.fingerprintAt(await mergeBase(ref));
  const changes = await tree.changes(start, await tree.whole.fingerprint());
  const changed = new Map(changes.map(({ path, change }) => [path, change]));

  const files = await tree.read(start, POLICY_NAMES);
  const index = files.findIndex((file) => file);
  const policyFile = files[index];
  return {
    policy: policyFile
      ? await parsePolicy(`${POLICY_NAMES[index]} in ${ref}`, () => policyFile.bytes)
      : {},
    callbacks: {
      fingerprint: () => start,
      exists: (args) =>
        changed.has(args.path) ? changed.get(args.path) !== "added" : project.exists(args),
      async readFile(args) {
        if (!changed.has(args.path)) return project.readFile(args);
        const [file] = await tree.read(start, [args.path]);
        return file && textOf(file);
      },
    },
  };
}

async function mergeBase(ref: string): Promise<string> {
  if (!(await commitAt(".", "HEAD")))
    throw new BadInput("--base needs a git repository with a commit");
  const commit = ref.startsWith("-") ? undefined : await commitAt(".", ref);
  if (!commit) throw new BadInput(`--base: git knows no commit ${ref}; fetch it first`);
  const base = await askGit(".", ["merge-base", commit, "HEAD"]);
  if (base) return base;
  throw new BadInput(
    `--base: ${ref} and HEAD share no commit; in a shallow clone, fetch more history`,
  );
}
