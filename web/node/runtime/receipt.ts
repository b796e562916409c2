// A task's receipt, with the files that only this machine's snapshots can add to it.

import { existsSync } from "node:fs";
import type { FileChange, Receipt, TaskView } from "../../../pkg/types.js";
import { core } from "../../host/core.ts";
import { messageOf } from "../../host/errors.ts";
import type { TaskReceipt } from "../../host/page-api.ts";
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { ProjectTree } from "../checks/project-tree.ts";
import { BadInput } from "../errors.ts";
import { stateDir } from "../state-dir.ts";
import { addedByChecks } from "../tree/check-output.ts";
import { Worktree } from "../worktrees/worktree.ts";
import { chainKeyOf, chainState } from "./board/chains.ts";
import { firstTreeOf, keyOf } from "./store.ts";

export const LISTED_FILES = 500;

export async function taskViewOf(store: Store, key: string): Promise<TaskView> {
  const state = (await store.load(key))?.state ?? "";
  return core(({ view_task }) => view_task(key, state));
}

/** Where the workstream's files are, or were. Nothing if it has no folder. */
export async function treeOf(store: Store, id: string): Promise<ProjectTree | undefined> {
  const folderOf = async (id: string) => (await viewOf(store, "workstream", keyOf(id)))?.cwd;
  const cwd = await folderOf(id);
  if (!cwd) return undefined;
  if ((await chainState(store, chainKeyOf(id)))?.cards.some((card) => card.id === id)) {
    return (await Worktree.of(cwd, id.replace(/-.*/s, ""), stateDir())).tree;
  }
  // A conversation's other work tree is often removed, and its first has the same commits.
  const first = existsSync(cwd) ? undefined : firstTreeOf(id);
  return new ProjectTree(cwd, "", stateDir(), (first && (await folderOf(first))) || undefined);
}

/** The latest, unless `task` gives its number. */
export function chooseReceipt({ receipt, earlier }: TaskView, task?: number): Receipt {
  const kept = [...earlier, receipt];
  const chosen = task === undefined ? receipt : kept.find((one) => one.task === task);
  if (chosen) return chosen;
  throw new BadInput(`there is a receipt for task ${kept.map((one) => one.task).join(", ")} only`);
}

export interface Work {
  tree: ProjectTree;
  span: [string, string];
  changes: FileChange[];
}

/** What the task changed, without what its checks left behind. Throws if that cannot be known. */
export async function workOf(tree: ProjectTree | undefined, receipt: Receipt): Promise<Work> {
  const { start_tree: from, end_tree, check_spans } = receipt;
  if (!tree || !from) throw new Error("no snapshot was taken when the task began");
  const to = end_tree ?? (await tree.whole.fingerprint());
  const changes = from === to ? [] : await tree.changes(from, to);
  const written = await addedByChecks(changes.length > 0 ? check_spans : [], (before, after) =>
    tree.changes(before, after).catch(() => []),
  );
  const isOwn = ({ path, tracked }: FileChange) => tracked || !written.has(path);
  return { tree, span: [from, to], changes: changes.filter(isOwn) };
}

export async function withFiles(
  tree: ProjectTree | undefined,
  receipt: Receipt,
): Promise<TaskReceipt> {
  const { start_tree, end_tree, check_spans, ...shown } = receipt;
  if (!tree || !start_tree) return shown;
  return { ...shown, ...(await filesOf(workOf(tree, receipt))) };
}

/** The part of a receipt that lists the changed files, or says why they are not known. */
export const filesOf = (work: Promise<Pick<Work, "changes">>) =>
  work.then(
    ({ changes }) => ({
      files: changes.slice(0, LISTED_FILES).map(({ path, change }) => ({ path, change })),
      file_count: changes.length,
    }),
    (error) => ({ files_unknown: messageOf(error) }),
  );

export const receiptOf = async (store: Store, id: string, task?: number): Promise<TaskReceipt> =>
  withFiles(
    await treeOf(store, id).catch(() => undefined),
    chooseReceipt(await taskViewOf(store, keyOf(id)), task),
  );
