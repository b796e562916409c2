// Post-task work for a folder on this machine: its model, chat log, backlog and board.

import { setTimeout as sleep } from "node:timers/promises";
import type { Policy, Summary } from "../../../pkg/types.js";
import { chatLog } from "../../host/chat-log.ts";
import {
  createPostTasks,
  type PostTaskCallbacks,
  type PostTaskOptions,
  type PostTasks,
  postTaskState,
} from "../../host/post-task.ts";
import type { Store } from "../../host/store.ts";
import { damageOf, summariesOf, summaryOf, viewOf } from "../../host/views.ts";
import { openaiModel } from "../models/openai.ts";
import { backlogFile } from "../stores/backlog-file.ts";
import { placeOf } from "./board/chains.ts";
import { proposeCard } from "./board/proposal.ts";
import { openHost } from "./host.ts";
import { isRunning } from "./liveness.ts";
import { keyOf } from "./store.ts";
import { readVisible } from "./visible-files.ts";

const POLL_MS = 250;

export interface FolderPostTaskOptions
  extends Pick<PostTaskOptions, "clock" | "onDecision" | "onError"> {
  store: Store;
  /** The project's folder, whose board gets the proposed cards. */
  dir: string;
  policy: Policy;
  /** For tasks that have no work tree. Any worker may take them, so they read no file. */
  anywhere?: boolean;
  onProposal?(proposal: { id: string; card: string; objective: string }): void;
}

/** The place of work that needs no work tree. */
export const ANYWHERE = "any";

/** Refuses a model that cannot be called, such as one without a key, before any work starts. */
export function requireModel(policy: Policy | undefined): void {
  if (policy?.post_task?.model) openaiModel(policy.post_task);
}

/** Every host of a folder uses the same place, so each takes up what another has left. */
export function openPostTasks(options: FolderPostTaskOptions): Promise<PostTasks> {
  const { dir, anywhere, onProposal, ...shared } = options;
  const { store, policy } = shared;
  return createPostTasks({
    ...shared,
    ...memoryCallbacks(store),
    readFile: anywhere ? undefined : ({ path }) => readVisible(dir, path),
    async propose({ id, request }) {
      const card = await proposeCard(store, dir, policy, request);
      onProposal?.({ id, card, objective: request.objective });
    },
    callModel: openaiModel(policy.post_task),
    place: anywhere ? ANYWHERE : placeOf(dir),
  });
}

/** Hands `postTasks` the folder's tasks whose `run` was killed between their end and the hand-over. */
export async function handOverStranded(
  { store, dir, onError }: Pick<FolderPostTaskOptions, "store" | "dir" | "onError">,
  postTasks: Pick<PostTasks, "send">,
  isStopped: () => boolean,
): Promise<void> {
  const owesWork = (summary: Summary | undefined) =>
    ["done", "failed"].includes(summary?.status ?? "") && typeof summary?.due_at === "number";
  for await (const summary of summariesOf(store, keyOf(""), Date.now())) {
    const { key, place } = summary;
    if (summary.dir !== dir || !owesWork(summary) || (await damageOf(store, key))) continue;
    const { launch: traits, policy } = (await viewOf(store, "workstream", key)) ?? {};
    if (!traits?.driver || isRunning(traits.driver)) continue;
    const config = { policy, traits, postTask: true };
    const host = await openHost({ store, place, config, postTasks: () => postTasks, onError });
    try {
      // The dead command's lease on the hand-over must expire first.
      while (!isStopped() && owesWork(await summaryOf(store, key, Date.now()))) {
        await host.tick();
        await sleep(POLL_MS);
      }
    } finally {
      await host.close();
    }
  }
}

/** The chat log and the backlog. */
function memoryCallbacks(store: Store): PostTaskCallbacks {
  const chat = chatLog(store);
  return {
    ...backlogFile(),
    chat: chat.read,
    async deliverAnswer({ id, answer }) {
      const { project, task } = (await postTaskState(store, id))?.result ?? {};
      await chat.append(project, `${id} task`, `User: ${task}`);
      await chat.append(project, `${id} answer`, `Agent: ${answer}`);
    },
  };
}
