// The receipt and the patch of a whole chain, from its branch and the workstreams of its cards.

import type { ChainRow, TaskReceipt } from "../../../host/page-api.ts";
import type { Store } from "../../../host/store.ts";
import { ProjectTree } from "../../checks/project-tree.ts";
import { stateDir } from "../../state-dir.ts";
import { git } from "../../worktrees/git.ts";
import { filesOf, taskViewOf, type Work } from "../receipt.ts";
import { keyOf } from "../store.ts";
import { requireChain } from "./cards.ts";

const TOTALS = ["turns", "duration_ms", "tokens", "cost"] as const;

/** What its finished cards have committed. */
export async function chainWork(store: Store, card: string): Promise<Work> {
  const { dir, base, head } = await requireChain(store, card);
  if (!base || !head) throw new Error("it has not started");
  const tree = new ProjectTree(await git(dir, ["rev-parse", "--show-toplevel"]), "", stateDir());
  const [from, to] = [await tree.whole.fingerprintAt(base), await tree.whole.fingerprintAt(head)];
  return { tree, span: [from, to], changes: from === to ? [] : await tree.changes(from, to) };
}

/** Nothing until one of its cards has had a turn. */
export async function chainReceipt(store: Store, row: ChainRow): Promise<TaskReceipt | undefined> {
  const all = [];
  for (const { id } of row.cards) {
    if (await store.load(keyOf(id)))
      all.push({ id, ...(await taskViewOf(store, keyOf(id))).receipt });
  }
  const checked = all.filter(({ id }) => !id.includes("-review"));
  const last = checked.at(-1);
  if (!last) return undefined;
  const { id, start_tree, end_tree, check_spans, ...latest } = last;
  const receipt: TaskReceipt = {
    ...latest,
    title: row.title,
    reasons: row.reasons,
    status:
      row.status === "escalated"
        ? "needs_human"
        : row.status === "cancelled"
          ? "cancelled"
          : latest.status,
    fixed: [...new Set(checked.flatMap(({ fixed }) => fixed))].filter(
      (test) => !latest.failing.includes(test),
    ),
    excused: [...new Set(checked.flatMap(({ excused }) => excused))],
    notes: [
      ...new Map(
        checked.flatMap(({ notes }) => notes).map((note) => [note.message, note]),
      ).values(),
    ],
  };
  for (const total of TOTALS) {
    const known = all.flatMap((one) => one[total] ?? []);
    receipt[total] = known.length > 0 ? known.reduce((sum, part) => sum + part) : null;
  }
  return { ...receipt, ...(await filesOf(chainWork(store, row.chain))) };
}
