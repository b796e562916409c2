// The one way to pause, resume or write to a workstream. It works out what to commit and who will
// act on it. The command line and the server then differ only in how they take over and what they say.

import type { Launch, Policy, SteeringEvent, WorkstreamEvent } from "../../../pkg/types.js";
import { AfterturnError } from "../../host/errors.ts";
import type { Steering } from "../../host/page-api.ts";
import type { Store } from "../../host/store.ts";
import { summaryOf, viewOf } from "../../host/views.ts";
import { isSettled, type WorkstreamSummary } from "../../host/workstreams.ts";
import { BadInput } from "../errors.ts";
import type { Accepted } from "./acceptance.ts";
import { requireCommand } from "./agent.ts";
import { type ChainDecision, chainKeyOf, chainState, tellChain } from "./board/chains.ts";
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

/** A card that no worker is driving is resumed through its chain, with `resumeChain`. */
type Target = { via: "chain" } | (Route & { summary: WorkstreamSummary; event: PersonEvent });

export type SteeringPlan = Target & { accepted?: Accepted };

/** With `repin`, `tree` is the fingerprint that is accepted. */
export type PersonEvent = (WorkstreamEvent | SteeringEvent) & { tree?: string };

/** All but a cancel, which no one has to drive (cancel.ts). */
export type Act = Exclude<Steering, { action: "cancel" }>;

interface Planner {
  now?: number;
  /** A place that the caller drives, where a workstream is taken over again and not left to itself. */
  ownPlace?: string;
}

const hasEnded = ({ status }: WorkstreamSummary) => status === "done" || status === "cancelled";

/** Commits nothing. Throws `BadInput` if the workstream needs a takeover that cannot work here. */
export async function planSteering(
  store: Store,
  id: string,
  steering: Act,
  { now, ownPlace }: Planner = {},
): Promise<SteeringPlan> {
  const isRepin = steering.action === "resume" && steering.repin;
  const accepted = isRepin ? await acceptAsShown(store, id, steering.shown) : undefined;
  if (steering.action !== "pause" && (await isIdleCard(store, id)))
    return { via: "chain", accepted };
  const summary = await requireSummary(store, id, now);
  const route = await routeOf(store, summary, steering, ownPlace, accepted);
  return { ...route, summary, accepted, event: eventOf(steering, summary, accepted) };
}

/** `shown` is the digest of what the person saw, if they were shown anything. */
export async function acceptAsShown(store: Store, id: string, shown?: string): Promise<Accepted> {
  const accepted = await (await import("./acceptance.ts")).acceptanceOf(store, id);
  if (shown === undefined || shown === accepted.digest) return accepted;
  const hint = "The tests or the policy have changed since they were shown. Look at them again.";
  throw new AfterturnError({ code: "stale", path: "", hint });
}

function eventOf(steering: Act, summary: WorkstreamSummary, accepted?: Accepted): PersonEvent {
  if (steering.action === "pause") return { type: "pause" };
  if (steering.action !== "resume") return { type: steering.action, text: steering.text };
  const { text, repin } = steering;
  if (text && !repin && hasEnded(summary)) return { type: "follow_up", text };
  return { type: "resume", text, repin, tree: accepted?.tree };
}

async function routeOf(
  store: Store,
  summary: WorkstreamSummary,
  steering: Act,
  ownPlace: string | undefined,
  accepted: Accepted | undefined,
): Promise<Route> {
  // An interjection starts no turn during a pause, or once the task has ended.
  const isAtRest = summary.status === "paused" || hasEnded(summary);
  if (steering.action === "pause" || (steering.action === "interject" && isAtRest))
    return { via: "owner" };
  const { launch, policy = {} } = (await viewOf(store, "workstream", summary.key)) ?? {};
  if (!launch?.driver) return { via: "owner" };
  if (summary.status === "done" && !steering.text) return { via: "nobody", launch, policy };
  // A driver stops as soon as the workstream settles, even if its process is still there.
  const isDriven = isRunning(launch.driver) && !isSettled(summary);
  if (isDriven && summary.place !== ownPlace) return { via: "driver", pid: launch.driver.pid };

  requireLocal(launch);
  requireCommand(launch.command, launch.cwd);
  const current = accepted?.file ?? (await localPolicy(launch.cwd, launch));
  const warning = !accepted && pinsDiffer(policy, current) ? PIN_WARNING : undefined;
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
export const resumeChain = (
  store: Store,
  card: string,
  text?: string,
  accepted?: Accepted,
): Promise<ChainDecision> =>
  tellChain(store, chainKeyOf(card), {
    type: "resume",
    text,
    repin: accepted && true,
    tree: accepted?.tree,
  });
