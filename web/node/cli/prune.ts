import { BadInput } from "../errors.ts";
import { prune } from "../runtime/prune.ts";
import { withExistingStore } from "../runtime/store.ts";
import { isPostgres, storePath } from "../runtime/store-choice.ts";
import { shrinkDatabase } from "../stores/sqlite-file.ts";
import { EXIT } from "../terminal/exit.ts";
import { printable, printJson, warn } from "../terminal/output.ts";
import { counted } from "../terminal/wording.ts";

const DAY_MS = 86_400_000;

interface PruneOptions {
  olderThan: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function pruneCommand({ olderThan, dryRun = false, json }: PruneOptions) {
  if (!/^\d+(\.\d+)?$/.test(olderThan)) throw new BadInput("--older-than needs a number of days");
  const before = Date.now() - Number(olderThan) * DAY_MS;
  const pruned = await withExistingStore((store) => prune(store, before, dryRun));
  const { workstreams, chains, post_tasks } = pruned;
  const isEmpty = workstreams.length + chains.length + post_tasks.length === 0;
  try {
    if (!dryRun && !isEmpty && !isPostgres()) shrinkDatabase(storePath());
  } catch (error) {
    // The space is used again all the same.
    warn(error);
  }
  if (json) printJson({ ...pruned, dry_run: dryRun });
  else if (isEmpty)
    console.log(
      `Nothing that ended ${olderThan} or more days ago can go. Held, failed and unlanded work stays until you cancel it.`,
    );
  else {
    if (dryRun) for (const id of new Set([...workstreams, ...chains])) console.log(printable(id));
    const what = `${counted(workstreams.length, "workstream")} and ${counted(chains.length, "chain")}`;
    console.log(`${dryRun ? "Would delete" : "Deleted"} ${what}, with journals and snapshots.`);
  }
  return EXIT.ok;
}
