import type { Store } from "../../../host/store.ts";
import { targetIn, tipOf } from "../../worktrees/git.ts";
import { isMerged } from "../../worktrees/land.ts";
import { chainState, chainSummaries, tellChain } from "./chains.ts";

/** For each chain, the head and tip at which it was last found unmerged. */
const unmerged = new Map<string, string>();

/** Tells each chain whose branch a person has merged by hand. */
export async function noticeMerges(store: Store, dir: string): Promise<void> {
  const tips = new Map<string, string | undefined>();
  const checkedOut = await targetIn(dir);
  for (const { key, status } of await chainSummaries(store, dir)) {
    if (status !== "ready" && status !== "escalated") continue;
    const { base, head, target } = (await chainState(store, key).catch(() => undefined)) ?? {};
    const name = target ?? checkedOut;
    if (!name) continue;
    if (!tips.has(name)) tips.set(name, await tipOf(dir, name));
    const commit = tips.get(name);
    if (!base || !head || !commit || unmerged.get(key) === head + commit) continue;
    if (await isMerged(dir, base, head, commit)) {
      await tellChain(store, key, { type: "found_landed", head, commit });
    } else unmerged.set(key, head + commit);
  }
}
