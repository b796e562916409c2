import { setTimeout as sleep } from "node:timers/promises";
import type { Policy } from "../../../pkg/types.js";
import { checkPerformers } from "../../host/checks.ts";
import type { Decider } from "../../host/decider.ts";
import { Driver, type Performers } from "../../host/driver.ts";
import { createPostTasks, type PostTasks, postTaskPlace } from "../../host/post-task.ts";
import type { WorkstreamDecision } from "../../host/workstreams.ts";
import { agentTurn } from "../agents/agent.ts";
import { followPolicy } from "../boards/cards.ts";
import { openaiModel, registerModelKey } from "../models/openai.ts";
import { endProcessGroup } from "../processes/run.ts";
import { setupOf } from "../runtime/agent.ts";
import { openBoard } from "../runtime/board/board.ts";
import { placeOf } from "../runtime/board/chains.ts";
import { proposeCard } from "../runtime/board/proposal.ts";
import { projectCallbacks } from "../runtime/post-task.ts";
import { keyOf } from "../runtime/summaries.ts";
import { ANYWHERE, log, logError, placesOf, type ServerContext } from "./context.ts";
import { adoptedDecider, harnessDecider, projectAt } from "./hosts.ts";
import { type Share, shareOf } from "./share.ts";

const DRAIN_MS = 10_000;

export interface Work {
  /** Does what is due now, without waiting for the next poll. */
  look(): Promise<void>;
  /** Gives running effects a while to end, then hands back the rest. The store stays open. */
  close(): Promise<void>;
}

/**
 * All that a worker does with a store, until `close`. It keeps nothing that another would need.
 * Only a server's threads have a `share`.
 */
export async function startWork(whole: ServerContext, share?: Share): Promise<Work> {
  const { dir, policy } = whole;
  const shared = [
    ...Object.values(placesOf(whole)),
    ...[placeOf(dir), ANYWHERE].map(postTaskPlace),
  ];
  const due =
    (await whole.store.handOut?.(shared)) ??
    (share ? shareOf(whole.store, share, shared) : whole.store).due;
  let draining = false;
  const store: ServerContext["store"] = {
    ...whole.store,
    due: (...args) => (draining ? [] : due(...args)),
  };
  const context = { ...whole, store };

  const folders = new Map<string | undefined, Promise<PostTasks>>();
  function postTasksAt(folder: string | undefined, settings: Policy): Promise<PostTasks> {
    const part = folders.get(folder) ?? openPostTasks({ ...context, policy: settings }, folder);
    folders.set(folder, part);
    return part;
  }
  const postTasks = policy.post_task?.model ? await postTasksAt(dir, policy) : undefined;
  if (postTasks) await postTasksAt(undefined, policy);

  async function setupFor(id: string) {
    const { host, policy = {} } = await setupOf(store, keyOf(id));
    registerModelKey(policy.post_task);
    return { launch: host, cwd: host?.cwd ?? dir, policy };
  }

  const common: Performers = {
    ...checkPerformers(async (run) => projectAt((await setupFor(run.id)).cwd).runCheck(run)),
    async post_task({ task_id, task }, { id }) {
      const { launch, policy } = await setupFor(id);
      const part = await postTasksAt(launch?.cwd, policy);
      await part.send(task_id, { type: "task_finished", ...task }, { eventId: "finished" });
    },
  };
  // The core keeps the turn on offer, where the stream of wakes finds it.
  const offer = () => {};
  const runAgent: Performers["turn"] = async (turn, execution) => {
    const { launch } = await setupFor(execution.id);
    if (!launch) throw new Error("its command is not stored");
    return agentTurn(launch, { ...turn, ...execution });
  };
  const drive = (decider: Decider, turn: Performers["turn"]) => {
    const options = { store, onError: logError, endProcess: endProcessGroup };
    const driver = new Driver<WorkstreamDecision>(decider, options, { ...common, turn });
    driver.watch();
    return driver;
  };
  const drivers = [
    drive(await harnessDecider(context, { gated: false }), offer),
    drive(await harnessDecider(context, { gated: true }), offer),
    drive(await adoptedDecider(context), runAgent),
  ];

  // A board has one supervisor, which must hear at once of each card that ends.
  const board =
    share?.index === 0
      ? await openBoard(dir, { store, policy: await followPolicy(dir, log), log, postTasks })
      : undefined;

  async function onEachPart(act: "tick" | "idle" | "close"): Promise<void> {
    await Promise.all([...drivers, ...folders.values()].map(async (part) => (await part)[act]()));
  }
  return {
    look: () => onEachPart("tick"),
    async close() {
      draining = true;
      const idle = onEachPart("idle");
      await Promise.all([
        board?.close(),
        Promise.race([idle, sleep(DRAIN_MS, undefined, { ref: false })]),
      ]);
      await onEachPart("close");
    },
  };
}

/**
 * At the place that the folder's commands use, so it also takes up what they have left. That of
 * tasks without a folder is any worker's, and so reads no file.
 */
const openPostTasks = (
  { store, dir, policy, clock }: ServerContext,
  folder?: string,
): Promise<PostTasks> =>
  createPostTasks({
    ...projectCallbacks(store, folder ?? dir),
    ...(!folder && { readFile: undefined }),
    propose: ({ request }) => proposeCard(store, folder ?? dir, policy, request),
    callModel: openaiModel(policy.post_task),
    store,
    policy,
    clock,
    place: folder ? placeOf(folder) : ANYWHERE,
    onError: logError,
  });
