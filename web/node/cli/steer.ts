import type { WorkstreamEvent } from "../../../pkg/types.js";
import { Decider } from "../../host/decider.ts";
import { Driver } from "../../host/driver.ts";
import type { WorkstreamDecision } from "../../host/workstreams.ts";
import { resumeCard } from "../boards/cards.ts";
import { BadInput } from "../errors.ts";
import { isElsewhere, setupOf } from "../runtime/agent.ts";
import {
  eventsToResume,
  isDriven,
  isGone,
  pinned,
  pinWarning,
  TREE_ELSEWHERE,
} from "../runtime/pinning.ts";
import { localPolicy } from "../runtime/policy.ts";
import { withStore, withWorkstream } from "../runtime/summaries.ts";
import { EXIT } from "../terminal/exit.ts";
import { printJson } from "../terminal/output.ts";
import { sentences } from "../terminal/wording.ts";
import { drive } from "./drive.ts";
import { finishLeftovers } from "./post-task.ts";

export function pause(id: string, { json }: { json?: boolean }): Promise<number> {
  return tell(id, [{ type: "pause" }], json);
}

export async function resume(
  id: string,
  text: string | undefined,
  { repin, json }: { repin?: boolean; json?: boolean },
): Promise<number> {
  if (text?.trim() === "") throw new BadInput("the message is empty");
  const asCard = await resumeCard(id, text, { repin, json });
  if (asCard !== undefined) return asCard;
  const { summary, host, policy } = await withWorkstream(id, async (store, summary) => ({
    summary,
    ...(await setupOf(store, summary.key)),
  }));
  const { status } = summary;
  const events = eventsToResume(status, text, repin);
  if (!host?.driver) return tell(id, events, json);
  if (isElsewhere(host.driver) && !isDriven(host.driver, summary)) {
    throw new BadInput(TREE_ELSEWHERE);
  }
  if (status === "done" && !text) {
    const current = policy?.post_task ? await localPolicy(host.cwd, host.checks) : {};
    const exit = await tell(id, events, json);
    await withStore((store) => finishLeftovers({ store, cwd: host.cwd, policy: current, json }));
    return exit;
  }

  if (isDriven(host.driver, summary)) {
    const exit = await tell(id, events, json);
    const kept = repin ? ", under the policy that it started with" : "";
    console.error(`Process ${host.driver.pid} is driving it${kept}.`);
    return exit;
  }

  if (isGone(summary))
    console.error("Taking over from a command that has gone. This can take 20 s.");
  const current = await localPolicy(host.cwd, host.checks);
  const warning = !repin && pinWarning(current, policy);
  if (warning) console.error(warning);
  return drive({
    id,
    launch: host,
    policy: repin ? current : pinned(current, policy),
    events,
    json,
  });
}

/** Commits events for whoever drives the workstream to act on. */
function tell(id: string, events: WorkstreamEvent[], json?: boolean): Promise<number> {
  return withWorkstream(id, async (store) => {
    const equipment = { kind: "workstream", callbacks: {} };
    const decider = await Decider.create(equipment, { place: "caller:command-line" });
    const driver = new Driver<WorkstreamDecision>(decider, { store });
    for (const event of events) {
      const { status, reasons } = await driver.send(id, event);
      if (json) printJson({ workstream: id, status, reasons });
      else console.log(sentences(reasons));
    }
    return EXIT.ok;
  });
}
