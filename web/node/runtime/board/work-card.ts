import { setTimeout as sleep } from "node:timers/promises";
import type { ChainResult, ChainWork, HostTraits, Policy } from "../../../../pkg/types.js";
import type { PostTasks } from "../../../host/post-task.ts";
import type { Store } from "../../../host/store.ts";
import type { Log } from "../../../host/supervisor/log.ts";
import { contentsOf } from "../../../host/views.ts";
import {
  createWorkstreams,
  type WorkstreamDecision,
  type WorkstreamSummary,
  type Workstreams,
} from "../../../host/workstreams.ts";
import { agentOf, agentTurn, editWarning } from "../../agents/agent.ts";
import { registerModelKey } from "../../models/openai.ts";
import { findCommand } from "../../processes/run.ts";
import type { Worktree } from "../../worktrees/worktree.ts";

const TAKEOVER_POLL_MS = 100;

export interface CardOptions {
  store: Store;
  /** Gets each card that ends, reviews aside. */
  postTasks?: Pick<PostTasks, "send">;
  /** Called after each decision of a card's workstream. Its `id` is the card's. */
  onCardDecision?(decision: WorkstreamDecision): void;
  onError?(error: unknown, id?: string): void;
}

/** The part of a workstream's state that its card's result is made of. */
interface Settled {
  stop: { text: string };
  gate: { books: { start_tree?: string; checked_tree?: string; check_spans?: string[] } };
}

/** Drives a card's workstream until it settles. Aborting leaves it for the next worker. */
export async function workCard(
  worktree: Worktree,
  work: Extract<ChainWork, { type: "work_card" }>,
  options: CardOptions & { policy: Policy; signal: AbortSignal; stateDir: string; log: Log },
): Promise<ChainResult> {
  const { card, event_id, events, is_review, max_wakes } = work;
  const { store, policy, signal, stateDir } = options;
  const cwd = worktree.dir;
  const agent = agentOf(work.command);
  const [program = ""] = agent.command;
  await worktree.fingerprint();
  if (!findCommand(program, cwd)) {
    throw new Error(`the agent command "${program}" was not found, or is not executable`);
  }
  const warning = !is_review && editWarning(agent);
  if (warning) options.log(`${card}: ${warning}`, "notice");

  registerModelKey(policy.post_task);
  const project = worktree.project();
  // `status` lists a workstream under `cwd`.
  const traits: HostTraits = { cwd: worktree.checkout, forgetful: true, answer_only: is_review };
  const workstreams = await createWorkstreams({
    ...project,
    runCheck: is_review ? undefined : project.runCheck,
    postTasks: is_review ? undefined : options.postTasks,
    store,
    policy: { ...policy, workstream: { ...policy.workstream, max_wakes } },
    agent: traits,
    place: `caller:run-card-${card}`,
    turn: (turn) => agentTurn({ ...agent, cwd }, turn, { stateDir }),
    onDecision: options.onCardDecision,
    onError: options.onError,
  });
  const close = () => void workstreams.close();
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    // Queued together, so that no turn starts between them.
    await Promise.all(
      events.map((event, index) =>
        workstreams.send(card, event, { adopt: true, eventId: `${event_id}-${index}` }),
      ),
    );
    const summary = await settledHere(workstreams, card, signal);
    // The hand-over to post-task work may still be on its way.
    if (options.postTasks) await workstreams.idle();
    return await resultOf(store, summary);
  } finally {
    signal.removeEventListener("abort", close);
    await workstreams.close();
  }
}

/** A workstream that was left long ago reads as held until its new driver has committed. */
async function settledHere(workstreams: Workstreams, card: string, signal: AbortSignal) {
  for (;;) {
    await workstreams.tick();
    const summary = await workstreams.settled(card);
    if (summary.reasons.every(({ code }) => code !== "driver_gone")) return summary;
    await sleep(TAKEOVER_POLL_MS, undefined, { signal });
  }
}

async function resultOf(store: Store, summary: WorkstreamSummary): Promise<ChainResult> {
  const { key, status, reasons } = summary;
  const state = (await contentsOf<Settled>(store, key))?.state;
  const { start_tree, checked_tree, check_spans = [] } = state?.gate.books ?? {};
  return status === "done"
    ? { type: "finished", answer: state?.stop.text ?? "", start_tree, checked_tree, check_spans }
    : { type: "stopped", cause: reasons.at(-1)?.message ?? status, start_tree };
}
