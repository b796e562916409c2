// Deletes work that has been finished for long enough, with its journals and snapshots.

import { readdir, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Retention } from "../../../pkg/types.js";
import { core } from "../../host/core.ts";
import { isDamage } from "../../host/errors.ts";
import type { Store } from "../../host/store.ts";
import { summariesOf } from "../../host/views.ts";
import { conversationFile } from "../agents/conversation.ts";
import { BadInput } from "../errors.ts";
import { stateDir } from "../state-dir.ts";
import { ifReachable } from "../tree/files.ts";
import { hashesIn, sweepSnapshots } from "../tree/sweep.ts";
import { chainKeyOf } from "./board/chains.ts";
import { firstTreeOf, keyOf } from "./store.ts";

/** Committed around each prune. A list of changes cannot show a deletion, but it shows this. */
export const PRUNE_KEY = "prune/last";
const KINDS = ["workstream", "chain", "post_task"] as const;
const REMOVALS_AT_ONCE = 100;

interface Found extends Retention {
  key: string;
  kind: (typeof KINDS)[number];
  id: string;
  version: number;
  /** The folder whose snapshots it uses. */
  root: string | null;
  hashes: string[];
  canGo: boolean;
}

export interface Pruned {
  workstreams: string[];
  chains: string[];
  post_tasks: string[];
}

/** `before` is in milliseconds since the epoch. */
export async function prune(store: Store, before: number, dryRun: boolean): Promise<Pruned> {
  const remove = store.remove?.bind(store);
  if (!remove) throw new BadInput("this store has no way to delete");
  const records = await survey(store, before);
  keepWhatBelongsTogether(records);
  const going = records.filter(({ canGo }) => canGo);
  if (!dryRun && going.length > 0) {
    await markPrune(store);
    for (let start = 0; start < going.length; start += REMOVALS_AT_ONCE) {
      const removeOne = async (record: Found) => {
        record.canGo = await remove(record.key, record.version);
        if (record.canGo && record.kind === "workstream") conversationFile(record.id).remove();
      };
      await Promise.all(going.slice(start, start + REMOVALS_AT_ONCE).map(removeOne));
    }
    await markPrune(store);
    await sweep(records, before);
  }
  const idsOf = (kind: Found["kind"]) =>
    going.filter((record) => record.canGo && record.kind === kind).map(({ id }) => id);
  return {
    workstreams: idsOf("workstream"),
    chains: idsOf("chain"),
    post_tasks: idsOf("post_task"),
  };
}

async function survey(store: Store, before: number): Promise<Found[]> {
  const worktrees = await ifReachable(realpath(join(stateDir(), "worktrees")));
  const records: Found[] = [];
  for (const kind of KINDS) {
    for await (const { key, dir, updated_at } of summariesOf(store, `${kind}/`, 0)) {
      const stored = await store.load(key);
      if (!stored) continue;
      const [id, retention] = [key.slice(kind.length + 1), retentionOf(key, stored.state)];
      const canGo = retention.is_finished && updated_at <= before;
      const root = kind === "chain" ? (worktrees ? join(worktrees, id) : null) : dir;
      const hashes = [...new Set(hashesIn(stored.state))];
      records.push({ ...retention, key, kind, id, version: stored.version, root, hashes, canGo });
    }
  }
  return records;
}

function retentionOf(key: string, state: string): Retention {
  try {
    return core(({ view_retention }) => view_retention(key, state));
  } catch (error) {
    if (!isDamage(error)) throw error;
    return { is_finished: false, parent: null };
  }
}

/** A record goes only with what it belongs to, and its owner only with it. */
function keepWhatBelongsTogether(records: Found[]): void {
  const byKey = new Map(records.map((record) => [record.key, record]));
  const ownerOf = ({ kind, id, parent }: Found): Found | undefined => {
    if (kind === "post_task") return byKey.get(keyOf(id.replace(/\.\d+$/, "")));
    if (kind === "chain") return undefined;
    const starter = parent ?? firstTreeOf(id);
    return byKey.get(starter ? keyOf(starter) : chainKeyOf(id));
  };
  const pairs = records.flatMap((record) => {
    const owner = ownerOf(record);
    return owner ? [[record, owner] as const] : [];
  });
  for (let hasChanged = true; hasChanged; ) {
    hasChanged = false;
    for (const [record, owner] of pairs.filter(([one, other]) => one.canGo !== other.canGo)) {
      [record.canGo, owner.canGo, hasChanged] = [false, false, true];
    }
  }
}

async function markPrune(store: Store): Promise<void> {
  const record = { state: "", status: "pruned", summary: "", due: [] };
  while (!(await store.commit(PRUNE_KEY, (await store.load(PRUNE_KEY))?.version ?? 0, { record })));
}

async function sweep(records: Found[], before: number): Promise<void> {
  const rootsOf = (some: Found[]) => new Set(some.flatMap(({ root }) => root ?? []));
  const kept = records.filter(({ canGo }) => !canGo);
  const needed = new Set(kept.flatMap(({ hashes }) => hashes));
  // The hooks remember each project's last run, for its next conversation.
  const hooks = join(stateDir(), "hooks");
  for (const name of (await ifReachable(readdir(hooks))) ?? []) {
    if (!name.startsWith("last-run-")) continue;
    const text = await ifReachable(readFile(join(hooks, name), "utf8"));
    for (const hash of hashesIn(text ?? "")) needed.add(hash);
  }
  const [roots, rootsInUse] = [rootsOf(records), rootsOf(kept)];
  await sweepSnapshots({ stateDir: stateDir(), roots, rootsInUse, needed, before });
}
