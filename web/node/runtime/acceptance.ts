// What a repin would accept: the tests, scripts and policy that differ from those in force.

import { isDeepStrictEqual } from "node:util";
import type { Policy } from "../../../pkg/types.js";
import { core } from "../../host/core.ts";
import type { Acceptance, FilePatch } from "../../host/page-api.ts";
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { hunksOf, shownPatches } from "../checks/patch.ts";
import { sha256 } from "../text.ts";
import { pinnedFileOf } from "./pinning.ts";
import { POLICY_NAMES } from "./policy.ts";
import { taskViewOf, treeOf } from "./receipt.ts";
import { keyOf } from "./store.ts";

export interface Accepted extends Acceptance {
  /** The fingerprint and the policy that it shows, which a repin must then be to. */
  tree?: string;
  file?: Policy;
}

const EXPIRED: FilePatch = {
  path: "All files",
  change: "modified",
  hunks: "",
  remark: "The changes cannot be shown, because the snapshot of the task's start has expired.",
};

export async function acceptanceOf(store: Store, id: string): Promise<Accepted> {
  const key = keyOf(id);
  const [stored, file] = [await viewOf(store, "workstream", key), await pinnedFileOf(store, key)];
  const policy = stored && file && (await policyPatch(stored.policy, file));
  const { tree, files } = stored ? await changedChecks(store, id) : { tree: undefined, files: [] };
  // What could not be shown must not change unnoticed either.
  const unseen = files.some(({ remark }) => remark) && tree;
  return { policy, files, digest: sha256(JSON.stringify([policy, files, unseen])), tree, file };
}

async function changedChecks(store: Store, id: string) {
  const { pinned_tree, rules, receipt } = await taskViewOf(store, keyOf(id));
  const project = await treeOf(store, id);
  if (!project || !pinned_tree) return { tree: undefined, files: [] };
  const tree = await project.whole.fingerprint();
  // The person must be able to go on after the first snapshot has expired.
  const changes = await project.changes(pinned_tree, tree).catch(() => undefined);
  if (!changes) return { tree, files: [EXPIRED] };
  const roles = core(({ roles_of }) => roles_of(changes, rules));
  const named = [...receipt.violations, ...receipt.notes].map(({ file }) => file);
  const concerned = changes.filter(
    ({ path }, index) =>
      (roles[index] !== "product" || named.includes(path)) && !POLICY_NAMES.includes(path),
  );
  return { tree, files: await shownPatches(project, [pinned_tree, tree], concerned) };
}

/** From what is in force and not from the file as it was, which git may ignore or never have had. */
async function policyPatch(inForce: Policy, file: Policy): Promise<FilePatch | undefined> {
  if (isDeepStrictEqual(inForce, JSON.parse(JSON.stringify(file)))) return undefined;
  const { stringify } = await import("yaml");
  const print = (policy: Policy) =>
    stringify(policy, { sortMapEntries: true }).replace(/^{}\n/, "");
  return {
    path: "afterturn.yaml",
    change: "modified",
    hunks: hunksOf(print(inForce), print(file)),
  };
}
