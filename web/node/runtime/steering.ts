// The one way to pause, resume or write to a workstream. It works out what to commit and who will
// act on it. The command line and the server then differ only in how they take over and what they say.

import type { ChainEvent, Launch, Policy, WorkstreamEvent } from "../../../pkg/types.js";
import type { Steering } from "../../host/page-api.ts";
import type { Store } from "../../host/store.ts";
import { summaryOf, viewOf } from "../../host/views.ts";
import { isSettled, type WorkstreamSummary } from "../../host/workstreams.ts";
import { BadInput } from "../errors.ts";
import { requireCommand } from "./agent.ts";
import { type ChainDecision, chainKeyOf, chainState } from "./board/chains.ts";
import { commitEvent } from "./commit.ts";
import { isElsewhere, isRunning } from "./liveness.ts";
import { PIN_WARNING, pinsDiffer, TREE_ELSEWHERE } from "./pinning.ts";
import { localPolicy } from "./policy.ts";
import { keyOf } from "./store.ts";
import { requireSummary } from "./summaries.ts";

/** Who acts on the event. */
export type Route =
  /** The workstream's own host: a hook, a harness, a board or a library. Also for any pause. */
  | { via: "owner" }
  /** The `run` or `resume` that is driving it now. */
  | { via: "driver"; pid: number }
  /** No one, since its `run` has finished the task. Post-task work may be left in its folder. */
  | { via: "nobody"; launch: Launch; policy: Policy }
  /** The caller, who must adopt the workstream, because its `run` has ended. */
  | { via: "takeover"; launch: Launch; policy: Policy; warning?: string };

export type SteeringPlan =
  /** A card that no worker is driving is resumed through its chain, with `resumeChain`. */
  { via: "chain" } | (Route & { summary: WorkstreamSummary; event: WorkstreamEvent });

interface Planner {
  now?: number;
  /** A place that the caller drives, where a workstream is taken over again and not left to itself. */
  ownPlace?: string;
}

/** Commits nothing. Throws `BadInput` if the workstream needs a takeover that cannot work here. */
export async function planSteering(
  store: Store,
  id: string,
  steering: Steering,
  { now, ownPlace }: Planner = {},
): Promise<SteeringPlan> {
  if (steering.action !== "pause" && (await isIdleCard(store, id))) return { via: "chain" };
  const summary = await requireSummary(store, id, now);
  const route = await routeOf(store, summary, steering, ownPlace);
  return { ...route, summary, event: eventOf(steering) };
}

function eventOf(steering: Steering): WorkstreamEvent {
  if (steering.action === "pause") return { type: "pause" };
  if (steering.action === "interject") return { type: "human_message", text: steering.text };
  return { type: "resume", text: steering.text, repin: steering.repin };
}

async function routeOf(
  store: Store,
  summary: WorkstreamSummary,
  steering: Steering,
  ownPlace: string | undefined,
): Promise<Route> {
  if (steering.action === "pause") return { via: "owner" };
  const { launch, policy = {} } = (await viewOf(store, "workstream", summary.key)) ?? {};
  if (!launch?.driver) return { via: "owner" };
  if (summary.status === "done" && !steering.text) return { via: "nobody", launch, policy };
  // A driver stops as soon as the workstream settles, even if its process is still there.
  const isDriven = isRunning(launch.driver) && !isSettled(summary);
  if (isDriven && summary.place !== ownPlace) return { via: "driver", pid: launch.driver.pid };

  requireLocal(launch);
  requireCommand(launch.command, launch.cwd);
  const current = await localPolicy(launch.cwd, launch);
  const repin = steering.action === "resume" && steering.repin;
  const warning = !repin && pinsDiffer(policy, current) ? PIN_WARNING : undefined;
  return { via: "takeover", launch, policy: current, warning };
}

/** Refuses a launch whose folder is another machine's. */
export function requireLocal({ driver }: Launch): void {
  if (driver && isElsewhere(driver)) throw new BadInput(TREE_ELSEWHERE);
}

/** Whether `id` is a card whose workstream no worker is driving. */
async function isIdleCard(store: Store, id: string): Promise<boolean> {
  const card = (await chainState(store, chainKeyOf(id)))?.cards.find((card) => card.id === id);
  if (!card) return false;
  const workstream = await summaryOf(store, keyOf(id), Date.now());
  return !(card.status === "running" && workstream && workstream.status !== "done");
}

/** Goes on with the chain that holds `card`. Whoever runs its board does the work. */
export function resumeChain(
  sender: { store: Store; place: string },
  card: string,
  { text, repin }: { text?: string; repin?: boolean },
): Promise<ChainDecision> {
  const event: ChainEvent = { type: "resume", text, repin };
  return commitEvent(sender, chainKeyOf(card), event);
}
