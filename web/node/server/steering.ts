// What a person does from the page. Each act is one commit, and a worker does the rest.

import { hasCode, messageOf } from "../../host/errors.ts";
import type { Resumption, Steered, Steering } from "../../host/page-api.ts";
import { isUnreadable, viewOf } from "../../host/views.ts";
import { isSettled, type WorkstreamDecision } from "../../host/workstreams.ts";
import { BadInput } from "../errors.ts";
import { acceptanceOf } from "../runtime/acceptance.ts";
import { chainOf } from "../runtime/board/chains.ts";
import { cancelWorkstream } from "../runtime/cancel.ts";
import { commitEvent, commitToWorkstream } from "../runtime/commit.ts";
import { requireModel } from "../runtime/post-task.ts";
import { taskViewOf } from "../runtime/receipt.ts";
import { type Act, planSteering, type SteeringPlan } from "../runtime/steering.ts";
import { actOnCard, boardNote, resumeCard } from "./cards.ts";
import { nowAt, outsider, placesOf, type ServerContext } from "./context.ts";
import { adoptedHost, harnessHost } from "./hosts.ts";
import { checkReadable, findWorkstream, Refusal, requireWorkstream } from "./requests.ts";

export async function steer(
  context: ServerContext,
  id: string,
  steering: Steering,
): Promise<Steered> {
  const summary = await requireWorkstream(context, id);
  await checkReadable(context, summary);
  if (steering.action === "cancel" && (await chainOf(context.store, id))) {
    return { ...(await actOnCard(context, id, { action: "cancel" })), status: "cancelled" };
  }
  if (steering.action === "cancel") {
    const { status, reasons } = await cancelWorkstream(outsider(context), id);
    return { id, status, reasons };
  }
  const { text, repin, shown } = {
    text: undefined,
    repin: undefined,
    shown: undefined,
    ...steering,
  };
  const plan = await planOrRefuse(context, id, steering);
  if (plan.via === "chain") {
    const { reasons, note } = await resumeCard(context, id, { text, repin, shown });
    const { status } = (await findWorkstream(context, id)) ?? summary;
    return { id, status, reasons, note };
  }
  const note = steering.action === "pause" ? undefined : await noteOn(context, id, plan, text);
  const { status, reasons } = await commit(context, id, plan);
  return { id, status, reasons, note };
}

type WorkstreamPlan = Exclude<SteeringPlan, { via: "chain" }>;

/** Refuses, before anything is committed, a takeover that cannot work in this server's environment. */
async function planOrRefuse(context: ServerContext, id: string, steering: Act) {
  try {
    const planner = { now: nowAt(context), ownPlace: placesOf(context).adopted };
    const plan = await planSteering(context.store, id, steering, planner);
    if (plan.via === "takeover") requireModel(plan.policy);
    return plan;
  } catch (error) {
    if (!(error instanceof BadInput || hasCode(error, "invalid_policy"))) throw error;
    const advice = `To go on in a terminal: afterturn resume ${id}`;
    throw new Refusal("refused", "", `The server cannot drive it: ${messageOf(error)}. ${advice}`);
  }
}

function isHarnessPlace(context: ServerContext, place: string): boolean {
  const { harness, gated } = placesOf(context);
  return place === harness || place === gated;
}

function commit(
  context: ServerContext,
  id: string,
  plan: WorkstreamPlan,
): Promise<WorkstreamDecision> {
  const { event } = plan;
  if (plan.via === "takeover") {
    return commitToWorkstream(adoptedHost(context, plan.policy), id, event, { adopt: true });
  }
  const { place, key } = plan.summary;
  if (!isHarnessPlace(context, place))
    return commitEvent({ ...outsider(context), policy: plan.accepted?.file }, key, event);
  const gated = place === placesOf(context).gated;
  const policy = plan.accepted?.file ?? context.policy;
  return commitToWorkstream(harnessHost({ ...context, policy }, { gated }), id, event);
}

/** What the person must know beyond the decision's own reasons. */
async function noteOn(
  context: ServerContext,
  id: string,
  plan: WorkstreamPlan,
  text: string | undefined,
): Promise<string | undefined> {
  const { place, status } = plan.summary;
  if (plan.via === "takeover") return plan.warning;
  if (plan.via === "driver" || place.startsWith("caller:hook")) return undefined;
  if (plan.event.type === "interject" && status === "paused") return undefined;
  if (isHarnessPlace(context, place) || (status === "done" && !text)) return undefined;
  const chain = await chainOf(context.store, id);
  if (chain) return boardNote(context, chain.dir);
  return "It goes on when the program that started it is running.";
}

export async function resumptionOf(context: ServerContext, id: string): Promise<Resumption> {
  const { store } = context;
  const summary = await findWorkstream(context, id);
  if (!summary || isUnreadable(summary)) return {};
  const { request } = await taskViewOf(store, summary.key);
  // If the policy file is broken or the folder is gone, going on says so.
  const {
    policy,
    files = [],
    digest,
  } = (await acceptanceOf(store, id).catch(() => undefined)) ?? {};
  const { launch } = (await viewOf(store, "workstream", summary.key)) ?? {};
  const isTakeover =
    launch?.driver && isSettled(summary) && summary.place !== placesOf(context).adopted;
  return {
    request: request ?? undefined,
    acceptance: digest ? { policy, files, digest } : undefined,
    caution: isTakeover
      ? `The agent will run with the server's environment, and not your terminal's. To keep yours, type there: afterturn resume ${id}, with --repin to accept changes`
      : undefined,
  };
}
