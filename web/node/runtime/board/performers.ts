import type { ChainResult, Policy } from "../../../../pkg/types.js";
import type { Execution, Performers } from "../../../host/driver.ts";
import { hasCode, messageOf } from "../../../host/errors.ts";
import type { Log } from "../../../host/supervisor/log.ts";
import { commitChecked } from "../../worktrees/branch.ts";
import { advance, mergeWithTarget } from "../../worktrees/land.ts";
import { openWorktree } from "../../worktrees/open.ts";
import { deleteUntrackedSince, inspect, reset } from "../../worktrees/resting.ts";
import { Worktree } from "../../worktrees/worktree.ts";
import { abandon } from "./abandon.ts";
import { chainIdOf } from "./chains.ts";
import { runSetup } from "./setup.ts";
import { discard, verify } from "./verify.ts";
import { type CardOptions, workCard } from "./work-card.ts";

/** Follows the name of a chain's own worktree, for that of its landing. */
const SCRATCH = "-landing";

export interface PerformerOptions extends CardOptions {
  stateDir: string;
  log: Log;
  currentPolicy(): Promise<Policy>;
}

/** How this machine does what the chains of the project in `dir` ask for. */
export function chainPerformers(dir: string, options: PerformerOptions): Performers {
  const worktreeOf = ({ id }: Execution, suffix: string) =>
    Worktree.of(dir, chainIdOf(id) + suffix, options.stateDir);
  const inWorktree =
    <Work>(
      perform: (worktree: Worktree, work: Work, run: Execution) => Promise<ChainResult>,
      suffix = "",
    ) =>
    async (work: Work, execution: Execution): Promise<ChainResult> => {
      try {
        return await perform(await worktreeOf(execution, suffix), work, execution);
      } catch (error) {
        // The store may come back by itself, so the driver tries again.
        if (hasCode(error, "store_failed")) throw error;
        return { type: "error", cause: messageOf(error) };
      }
    };

  return {
    open_worktree: inWorktree(openWorktree),
    set_up: inWorktree(async (worktree, work, execution) => {
      await runSetup(worktree.dir, work, execution);
      return { type: "set_up", tree: await worktree.fingerprint() };
    }),
    work_card: inWorktree(async (worktree, work, { signal }) =>
      workCard(worktree, work, { ...options, policy: await options.currentPolicy(), signal }),
    ),
    commit: inWorktree((worktree, work) => commitChecked(worktree, work, work.checked_tree)),
    inspect: inWorktree(async (worktree, place) => {
      await deleteUntrackedSince(worktree, place.clean_tree);
      return { type: "inspected", changed: await inspect(worktree, place) };
    }),
    reset: inWorktree(async (worktree, place) => {
      await reset(worktree, place);
      return { type: "reset" };
    }),
    close_worktree: inWorktree(async (worktree, place) => {
      const changed = worktree.exists ? await inspect(worktree, place) : [];
      if (changed.length > 0) {
        return { type: "closed", kept: `${worktree.top} has changes: ${changed.join(", ")}` };
      }
      await worktree.remove();
      return { type: "closed" };
    }),
    abandon: inWorktree(async (worktree, work, execution) => {
      await discard(await worktreeOf(execution, SCRATCH));
      return abandon(worktree, work, options.store);
    }),
    merge: inWorktree(mergeWithTarget, SCRATCH),
    verify: inWorktree(
      async (scratch, work, execution) =>
        verify(scratch, work, await options.currentPolicy(), execution),
      SCRATCH,
    ),
    advance: inWorktree((_, work) => advance(dir, work)),
  };
}
