import type { Steering } from "../../host/page-api.ts";
import { BadInput } from "../errors.ts";
import { chainOf, chainRow } from "../runtime/board/chains.ts";
import { cancelWorkstream } from "../runtime/cancel.ts";
import { commitEvent } from "../runtime/commit.ts";
import { sendInBackground } from "../runtime/notifications.ts";
import { localPolicy } from "../runtime/policy.ts";
import type { Route } from "../runtime/steering.ts";
import { planSteering, requireLocal, resumeChain } from "../runtime/steering.ts";
import { keyOf, withExistingStore } from "../runtime/store.ts";
import { isDriverGone, requireSummary } from "../runtime/summaries.ts";
import { printCardDecision } from "../terminal/cards.ts";
import { EXIT } from "../terminal/exit.ts";
import { printJson, warn } from "../terminal/output.ts";
import { describeAcceptance } from "../terminal/receipt.ts";
import { sentences } from "../terminal/wording.ts";
import { drive } from "./drive.ts";
import { finishLeftovers } from "./post-task.ts";

/** No record belongs here, so what is committed from here is left to the record's own host. */
const PLACE = "caller:command-line";

export const pause = (id: string, { json }: { json?: boolean }): Promise<number> =>
  steer(id, { action: "pause" }, json);

export function cancel(id: string, { json }: { json?: boolean }): Promise<number> {
  return withExistingStore(async (store) => {
    if (await chainOf(store, id)) {
      await (await import("../runtime/board/act.ts")).carryOut(
        store,
        id,
        { type: "cancel" },
        { log: warn },
      );
      const row = await chainRow(store, id);
      if (row) printCardDecision(id, row, json);
      if (row?.worktree_kept) warn(row.worktree_kept);
      return EXIT.ok;
    }
    await requireSummary(store, id);
    const { status, reasons } = await cancelWorkstream({ store, place: PLACE }, id);
    if (json) printJson({ workstream: id, status, reasons });
    else console.log(sentences(reasons));
    return EXIT.ok;
  });
}

export async function resume(
  id: string,
  text: string | undefined,
  { repin, json }: { repin?: boolean; json?: boolean },
): Promise<number> {
  if (text?.trim() === "") throw new BadInput("the message is empty");
  return steer(id, { action: "resume", text, repin }, json);
}

function steer(
  id: string,
  steering: Exclude<Steering, { action: "cancel" }>,
  json: boolean | undefined,
): Promise<number> {
  const { text } = { text: undefined, ...steering };
  return withExistingStore(async (store) => {
    const sender = { store, place: PLACE };
    const plan = await planSteering(store, id, steering);
    const accepted = plan.accepted && describeAcceptance("Accepting these changes:", plan.accepted);
    if (accepted) console.error(accepted);
    if (plan.via === "chain") {
      printCardDecision(id, await resumeChain(store, id, text, plan.accepted), json);
      return EXIT.ok;
    }
    const { event, summary } = plan;
    if (plan.via === "takeover") {
      if (isDriverGone(summary)) {
        console.error("Taking over from a command that has gone. This can take 20 s.");
      }
      if (plan.warning) console.error(plan.warning);
      return drive({ store, id, launch: plan.launch, policy: plan.policy, event, json });
    }

    const leftovers = plan.via === "nobody" ? await postTaskSettings(plan) : undefined;
    const { status, reasons } = await commitEvent(
      { ...sender, policy: plan.accepted?.file },
      keyOf(id),
      event,
    );
    await sendInBackground(store, process.cwd(), warn);
    if (json) printJson({ workstream: id, status, reasons });
    else console.log(sentences(reasons));
    if (leftovers) await finishLeftovers({ ...leftovers, store, json });
    if (plan.via === "driver") console.error(`Process ${plan.pid} is driving it.`);
    return EXIT.ok;
  });
}

/** Where, and under which policy, the post-task work of a finished `run` goes on. */
async function postTaskSettings({ launch, policy }: Extract<Route, { via: "nobody" }>) {
  requireLocal(launch);
  const { cwd, checks } = launch;
  return policy.post_task && { cwd, policy: await localPolicy(cwd, { checks }) };
}
