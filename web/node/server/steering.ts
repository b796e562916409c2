// What a person does from the page. Each act is one or two commits, and a worker does the rest.
import type { ChainStatus, Policy, WorkstreamEvent } from "../../../pkg/types.js";
import { Decider } from "../../host/decider.ts";
import { decisionOf } from "../../host/decision.ts";
import { messageOf } from "../../host/errors.ts";
import type { CardRequest, Steered, Steering } from "../../host/page-api.ts";
import { Records } from "../../host/records.ts";
import type { WorkstreamDecision, WorkstreamSummary } from "../../host/workstreams.ts";
import { commit, isIdleCard } from "../boards/cards.ts";
import { openaiModel } from "../models/openai.ts";
import { findCommand } from "../processes/run.ts";
import { isElsewhere, type Launch, setupOf } from "../runtime/agent.ts";
import {
  chainIdOf,
  chainKeyOf,
  chainState,
  placeOf,
  startOfChain,
} from "../runtime/board/chains.ts";
import {
  eventsToResume,
  isDriven,
  pinned,
  pinWarning,
  TREE_ELSEWHERE,
} from "../runtime/pinning.ts";
import { localPolicy } from "../runtime/policy.ts";
import { OUTSIDE, placesOf, type ServerContext } from "./context.ts";
import { adoptedDecider, harnessDecider } from "./hosts.ts";
import { checkReadable, findWorkstream, Refusal, requireWorkstream } from "./requests.ts";

interface Route {
  decider: Decider;
  adopt?: boolean;
  note?: string;
}

export async function steer(
  context: ServerContext,
  id: string,
  steering: Steering,
): Promise<Steered> {
  const summary = await requireWorkstream(context, id);
  await checkReadable(context, summary);
  const { text, repin } = { text: undefined, repin: undefined, ...steering };
  if (steering.action !== "pause" && (await isIdleCard(context.store, id))) {
    const { reasons, note } = await resumeCard(context, id, { text, repin });
    return {
      id,
      status: (await findWorkstream(context, id))?.status ?? summary.status,
      reasons,
      note,
    };
  }
  const { decider, adopt, note } = await routeFor(context, id, summary, steering);
  const records = new Records(context.store, decider);
  const steered: Steered = { id, status: summary.status, reasons: [], note };
  for (const event of eventsOf(steering, summary)) {
    const outcome = await records.submit(id, { type: "event", event, adopt });
    const { status, reasons } = decisionOf<WorkstreamDecision>(id, outcome);
    steered.status = status;
    steered.reasons.push(...reasons);
  }
  return steered;
}

function eventsOf(steering: Steering, { status }: WorkstreamSummary): WorkstreamEvent[] {
  if (steering.action === "pause") return [{ type: "pause" }];
  if (steering.action === "interject") return [{ type: "human_message", text: steering.text }];
  return eventsToResume(status, steering.text, steering.repin);
}

/** How to commit so that someone will act on it. */
async function routeFor(
  context: ServerContext,
  id: string,
  summary: WorkstreamSummary,
  steering: Steering,
): Promise<Route> {
  const { text, repin } = { text: undefined, repin: undefined, ...steering };
  const { harness, gated, adopted } = placesOf(context);
  const { place, status, key } = summary;
  if (place === harness || place === gated) {
    return { decider: await harnessDecider(context, { gated: place === gated, repin }) };
  }
  const options = { place: OUTSIDE, clock: context.clock };
  const decider = await Decider.create({ kind: "workstream", callbacks: {} }, options);
  if (steering.action === "pause" || (status === "done" && !text)) return { decider };

  const { host, policy } = await setupOf(context.store, key);
  if (!host?.driver) {
    const chain = await chainState(context.store, chainKeyOf(id));
    const note = `It goes on when its own host (${place}) is running.`;
    return { decider, note: chain ? boardNote(context, chain.dir) : note };
  }
  if (place !== adopted && isDriven(host.driver, summary)) {
    const kept = `Process ${host.driver.pid} is driving it, under the policy that it started with.`;
    return { decider, note: repin ? kept : undefined };
  }
  const current = await policyToAdopt(id, host);
  return {
    decider: await adoptedDecider(context, repin ? current : pinned(current, policy)),
    adopt: true,
    note: repin ? undefined : pinWarning(current, policy),
  };
}

/** Refuses, before anything is committed, a launch that cannot work in this server's environment. */
async function policyToAdopt(
  id: string,
  { command, cwd, checks, driver }: Launch,
): Promise<Policy> {
  try {
    if (driver && isElsewhere(driver)) throw new Error(TREE_ELSEWHERE);
    const [program = ""] = command;
    if (!findCommand(program, cwd)) throw new Error(`"${program}" was not found`);
    const policy = await localPolicy(cwd, checks);
    if (policy.post_task?.model) openaiModel(policy.post_task);
    return policy;
  } catch (error) {
    const advice = `To go on in a terminal: afterturn resume ${id}`;
    throw new Refusal("refused", "", `The server cannot drive it: ${messageOf(error)}. ${advice}`);
  }
}

const boardNote = (context: ServerContext, dir: string): string | undefined =>
  dir === context.dir
    ? undefined
    : `Its board goes on when this runs in ${dir}: afterturn supervise`;

export async function addCard(
  context: ServerContext,
  card: CardRequest,
): Promise<Steered<ChainStatus>> {
  const { store, dir } = context;
  const policy = await localPolicy(dir, undefined);
  const [key, event] = await startOfChain(dir, { ...card, maxTurns: card.max_turns });
  const { status, reasons } = await commit(store, key, event, { policy, place: placeOf(dir) });
  return { id: chainIdOf(key), status, reasons };
}

export async function resumeCard(
  context: ServerContext,
  id: string,
  resumption: { text?: string; repin?: boolean },
): Promise<Steered<ChainStatus>> {
  const key = chainKeyOf(id);
  const chain = await chainState(context.store, key);
  if (!chain?.cards.some((card) => card.id === id)) {
    throw new Refusal("not_found", "id", "there is no such card");
  }
  const event = { type: "resume", ...resumption } as const;
  const { status, reasons } = await commit(context.store, key, event, { place: OUTSIDE });
  return { id, status, reasons, note: boardNote(context, chain.dir) };
}
