import type { ChainResult, ChainWork, Policy } from "../../../../pkg/types.js";
import type { PostTasks } from "../../../host/post-task.ts";
import type { Store } from "../../../host/store.ts";
import type { Log } from "../../../host/supervisor/log.ts";
import { viewOf } from "../../../host/views.ts";
import type { WorkstreamDecision, WorkstreamSummary } from "../../../host/workstreams.ts";
import { agentOf, agentTurn, editWarning } from "../../agents/agent.ts";
import { beginMerge } from "../../worktrees/branch.ts";
import type { Worktree } from "../../worktrees/worktree.ts";
import { requireCommand } from "../agent.ts";
import { driveUntilSettled, openHost } from "../host.ts";

export interface CardOptions {
  store: Store;
  /** Gets each card that ends, reviews aside. */
  postTasks?: Pick<PostTasks, "send">;
  /** Called after each decision of a card's workstream. Its `id` is the card's. */
  onCardDecision?(decision: WorkstreamDecision): void;
  onError?(error: unknown, id?: string): void;
}

/** Drives a card's workstream until it settles. Aborting leaves it for the next worker. */
export async function workCard(
  worktree: Worktree,
  work: Extract<ChainWork, { type: "work_card" }>,
  options: CardOptions & { policy: Policy; signal: AbortSignal; stateDir: string; log: Log },
): Promise<ChainResult> {
  const { card, event_id, events, is_review, max_wakes, merging } = work;
  const { store, policy, signal, stateDir } = options;
  const cwd = worktree.dir;
  const agent = agentOf(work.command);
  await worktree.fingerprint();
  requireCommand(agent.command, cwd);
  const warning = !is_review && editWarning(agent);
  if (warning) options.log(`${card}: ${warning}`, "notice");

  const project = worktree.project();
  const postTasks = is_review ? undefined : options.postTasks;
  const host = await openHost({
    store,
    place: `caller:run-card-${card}`,
    config: {
      policy: { ...policy, workstream: { ...policy.workstream, max_wakes } },
      // `status` lists a workstream under `cwd`, so that is the user's folder and not the worktree.
      traits: {
        cwd: worktree.checkout,
        forgetful: true,
        answer_only: is_review,
        unattended: !is_review,
      },
      project: { ...project, runCheck: is_review ? undefined : project.runCheck },
      postTask: !!postTasks,
      async turn(turn) {
        // Only now, so that the checks are pinned on files that hold no conflict.
        if (merging) await beginMerge(worktree, merging);
        return agentTurn({ ...agent, cwd }, turn, { stateDir });
      },
    },
    postTasks: postTasks && (() => postTasks),
    onDecision: options.onCardDecision,
    onError: options.onError,
  });
  const close = () => void host.close();
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    const summary = await driveUntilSettled(host, card, events, event_id);
    // The hand-over to post-task work may still be on its way.
    if (postTasks) await host.idle();
    return await resultOf(store, summary);
  } finally {
    signal.removeEventListener("abort", close);
    await host.close();
  }
}

async function resultOf(store: Store, summary: WorkstreamSummary): Promise<ChainResult> {
  const { key, status, reasons } = summary;
  const stored = await viewOf(store, "workstream", key);
  const { answer = "", start_tree, checked_tree, check_spans = [], notes } = stored ?? {};
  return status === "done"
    ? { type: "finished", answer, start_tree, checked_tree, check_spans, notes }
    : { type: "stopped", cause: reasons.at(-1)?.message ?? status, start_tree };
}
