import { randomUUID } from "node:crypto";
import type { Launch, Policy, Verdict } from "../../../pkg/types.js";
import { hasCode, messageOf } from "../../host/errors.ts";
import type { Store } from "../../host/store.ts";
import type { WorkstreamDecision, WorkstreamSummary } from "../../host/workstreams.ts";
import { agentTurn, editWarning } from "../agents/agent.ts";
import { BadInput } from "../errors.ts";
import { launchConfig } from "../runtime/agent.ts";
import { driveUntilSettled, openHost } from "../runtime/host.ts";
import { sendBeforeExit } from "../runtime/notifications.ts";
import { projectAt } from "../runtime/project.ts";
import type { PersonEvent } from "../runtime/steering.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import {
  agentEcho,
  paint,
  printable,
  printEvidence,
  printJson,
  warn,
  withProgress,
} from "../terminal/output.ts";
import { counted, howToResume, isNews, sentences } from "../terminal/wording.ts";
import { printWhatRepinAccepts } from "./acceptance.ts";
import { foregroundPostTasks } from "./post-task.ts";

interface DriveOptions {
  store: Store;
  id: string;
  launch: Launch;
  policy: Policy;
  event: PersonEvent;
  json: boolean | undefined;
}

/** Drives one workstream in the foreground until it settles, and gives the exit code. */
export async function drive(options: DriveOptions): Promise<number> {
  const { store, id, launch, policy, event, json } = options;
  const postTasks = foregroundPostTasks({ store, cwd: launch.cwd, policy, json });
  const project = projectAt(launch.cwd);
  try {
    await project.fingerprint({ id });
  } catch (error) {
    throw new BadInput(`cannot take stock of ${launch.cwd}: ${messageOf(error)}`);
  }

  let verdict: Verdict | undefined;
  let answer: string | undefined;
  let hasSettled = false;
  let isAbandoned = false;
  let hasLastWord = false;
  const host = await openHost({
    store,
    place: `caller:run-${randomUUID()}`,
    config: {
      ...launchConfig(launch, policy),
      project: { ...project, runCheck: withProgress(project.runCheck) },
      postTask: !!postTasks,
      turn(turn) {
        const echo = agentEcho();
        return agentTurn(launch, turn, { show: echo.write }).finally(echo.end);
      },
    },
    postTasks: postTasks && (() => postTasks),
    onDecision(decision) {
      verdict = decision.verdict ?? (decision.outcome === "continue" ? undefined : verdict);
      for (const { work } of decision.effects) {
        if (work.type === "post_task") answer = work.task.answer;
      }
      if (!hasLastWord) (json ? printDecisionAsJson : printDecision)(decision);
    },
    onError: warn,
  });
  try {
    if (!json) console.log(paint("bold", `Workstream ${id}`));
    const warning = editWarning(launch);
    if (warning) warn(warning);
    onInterrupt(() => {
      postTasks?.stop();
      if (hasSettled) return;
      host.send(id, { type: "interrupt" }).catch((error) => {
        warn(error);
        // The agent must stop even though the interrupt cannot be recorded.
        isAbandoned = hasCode(error, "store_failed");
        if (isAbandoned) void host.close();
      });
    });
    const summary = await driveUntilSettled(host, id, [event]);
    hasSettled = true;
    if (!postTasks) await host.close();
    const { outcome, line, exit } = conclusionOf(summary);
    // Set now, because a second Ctrl-C during post-task work exits at once.
    process.exitCode = exit;
    if (!json) {
      console.log(line);
      if (answer?.trim()) console.log(printable(answer.trim()));
      if (outcome === "needs_human" || outcome === "failed") {
        await printWhatRepinAccepts(store, id, verdict);
        console.log(howToResume(id, summary.reasons, verdict));
      }
    }
    await sendBeforeExit(store, launch.cwd, warn).catch(warn);
    const handOver = () => host.idle().then(() => host.close());
    await postTasks?.finish({ handOver }).catch(warn);
    const { reasons, turns } = summary;
    const notes = verdict?.notes ?? [];
    const violations = verdict?.violations?.length ? verdict.violations : undefined;
    const reason = reasons.at(-1)?.code;
    hasLastWord = true;
    if (json) printJson({ workstream: id, outcome, reason, turns, notes, violations });
    return exit;
  } catch (error) {
    if (!isAbandoned) throw error;
    warn(`stopped while the store was down. To go on: afterturn resume ${id}`);
    return EXIT.needsPerson;
  } finally {
    await Promise.all([host.close(), postTasks?.close()]);
  }
}

function printDecision({ reasons, verdict }: WorkstreamDecision): void {
  for (const reason of reasons.filter(isNews)) {
    const { code } = reason;
    if (code === verdict?.reason) printEvidence(verdict);
    if (code === "turn_started") console.log(paint("bold", `\n${reason.message}`));
    else if (code !== "turn_ended" && code !== "task_started") console.log(sentences([reason]));
  }
}

function printDecisionAsJson({ id, effects, ...decision }: WorkstreamDecision): void {
  printJson({ workstream: id, ...decision });
}

function conclusionOf({ status, turns }: WorkstreamSummary) {
  const outcome =
    status === "done" || status === "failed" || status === "cancelled" ? status : "needs_human";
  const [style, word, exit] = (
    {
      done: ["green", "Done", EXIT.ok],
      cancelled: ["yellow", "Cancelled", EXIT.failed],
      failed: ["red", "Failed", EXIT.failed],
      needs_human: ["yellow", status === "paused" ? "Paused" : "Needs you", EXIT.needsPerson],
    } as const
  )[outcome];
  return { outcome, exit, line: paint(style, `\n${word} after ${counted(turns, "turn")}.`) };
}
