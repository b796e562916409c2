import { setTimeout as sleep } from "node:timers/promises";
import type { Policy } from "../../../pkg/types.js";
import { type PostTasks, postTaskPlace } from "../../host/post-task.ts";
import { openBoard } from "../runtime/board/board.ts";
import { placeOf } from "../runtime/board/chains.ts";
import { type HostOptions, openHost } from "../runtime/host.ts";
import { watchNotifications } from "../runtime/notifications.ts";
import { followPolicy } from "../runtime/policy.ts";
import { ANYWHERE, openPostTasks } from "../runtime/post-task.ts";
import { followPostTask, log, logError, placesOf, type ServerContext } from "./context.ts";
import { adoptedHost, harnessHost } from "./hosts.ts";
import { type Share, shareOf } from "./share.ts";

const DRAIN_MS = 10_000;

export interface Work {
  /** Does what is due now, without waiting for the next poll. */
  look(): Promise<void>;
  /** Gives running effects a while to end, then hands back the rest. The store stays open. */
  close(): Promise<void>;
}

/**
 * All that a worker does with a store, until `close`. All its progress is in the store.
 * Only a server's threads have a `share`.
 */
export async function startWork(base: ServerContext, share?: Share): Promise<Work> {
  const { dir, clock } = base;
  const shared = [...Object.values(placesOf(base)), ...[placeOf(dir), ANYWHERE].map(postTaskPlace)];
  const due =
    (await base.store.handOut?.(shared)) ??
    (share ? shareOf(base.store, share, shared) : base.store).due;
  let draining = false;
  const store: ServerContext["store"] = {
    ...base.store,
    due: (...args) => (draining ? [] : due(...args)),
  };
  const context = { ...base, store };

  const folders = new Map<string | undefined, { section: string; part: Promise<PostTasks> }>();
  const replaced = new Set<Promise<PostTasks>>();
  function postTasksAt(folder: string | undefined, given: Policy): Promise<PostTasks> {
    const isOwn = (folder ?? dir) === dir && context.policy.post_task?.model;
    const policy = isOwn ? context.policy : given;
    const [section, known] = [JSON.stringify(policy.post_task), folders.get(folder)];
    if (known && known.section === section) return known.part;
    if (known) void retire(known.part).catch(logError);
    const where = { dir: folder ?? dir, anywhere: !folder };
    const part = openPostTasks({ store, clock, ...where, policy, onError: logError });
    folders.set(folder, { section, part });
    return part;
  }
  /** A call that is on its way may have been paid for, so it is left to end. */
  async function retire(part: Promise<PostTasks>): Promise<void> {
    replaced.add(part);
    await (await part).idle();
    await (await part).close();
    replaced.delete(part);
  }
  async function openOwnPostTasks(): Promise<void> {
    if (!context.policy.post_task?.model) return;
    for (const folder of [dir, undefined]) await postTasksAt(folder, context.policy);
  }
  await openOwnPostTasks();
  const following = followPostTask(context, () => void openOwnPostTasks().catch(logError));
  const postTasks: Pick<PostTasks, "send"> = {
    async send(...args) {
      // The board reads the policy afresh for each card, so a model that was just set must count.
      await following.refresh();
      return (await postTasksAt(dir, context.policy)).send(...args);
    },
  };
  const notifications = share?.index
    ? undefined
    : await watchNotifications(base.store, dir, logError);

  const common: Pick<HostOptions, "postTasks" | "onError"> = {
    postTasks: ({ traits, policy = {} }) => postTasksAt(traits?.cwd, policy),
    onError: logError,
  };
  const hosts = [
    await openHost({ ...harnessHost(context, { gated: false }), ...common }),
    await openHost({ ...harnessHost(context, { gated: true }), ...common }),
    await openHost({ ...adoptedHost(context), ...common }),
  ];
  for (const host of hosts) host.watch();

  // A board has one supervisor, which must hear at once of each card that ends.
  const board =
    share?.index === 0
      ? await openBoard(dir, { store, policy: await followPolicy(dir, log), log, postTasks })
      : undefined;

  async function onEachPart(act: "tick" | "idle" | "close"): Promise<void> {
    const parts = [...hosts, ...replaced, ...[...folders.values()].map(({ part }) => part)];
    await Promise.all(parts.map(async (part) => (await part)[act]()));
  }
  return {
    look: () => onEachPart("tick"),
    async close() {
      draining = true;
      following.stop();
      const idle = onEachPart("idle");
      await Promise.all([
        board?.close(),
        Promise.race([idle, sleep(DRAIN_MS, undefined, { ref: false })]),
      ]);
      await onEachPart("close");
      await notifications?.close();
    },
  };
}
