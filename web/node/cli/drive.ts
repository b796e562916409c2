import { randomUUID } from "node:crypto";
import type { Policy, Verdict, WorkstreamEvent } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import {
  createWorkstreams,
  type WorkstreamDecision,
  type WorkstreamSummary,
} from "../../host/workstreams.ts";
import { agentTurn, editWarning } from "../agents/agent.ts";
import { localProject } from "../checks/local-project.ts";
import { BadInput } from "../errors.ts";
import { findCommand } from "../processes/run.ts";
import { type Launch, readTasks, thisProcess } from "../runtime/agent.ts";
import { openStore } from "../runtime/summaries.ts";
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
import { afterwardsFor } from "./post-task.ts";

interface Drive {
  id: string;
  launch: Launch;
  policy: Policy | undefined;
  events: WorkstreamEvent[];
  json: boolean | undefined;
}

/** Drives one workstream in the foreground until it settles, and gives the exit code. */
export async function drive({ id, launch, policy, events, json }: Drive): Promise<number> {
  const [program = ""] = launch.command;
  if (!findCommand(program, launch.cwd)) {
    throw new BadInput(`the agent command "${program}" was not found, or is not executable`);
  }
  const store = await openStore();
  const afterwards = afterwardsFor({ store, cwd: launch.cwd, policy, json });
  const project = localProject(launch.cwd);
  try {
    await project.fingerprint({ id });
  } catch (error) {
    throw new BadInput(`cannot take stock of ${launch.cwd}: ${messageOf(error)}`);
  }

  let verdict: Verdict | undefined;
  let answer: string | undefined;
  let hasSettled = false;
  const workstreams = await createWorkstreams({
    ...project,
    runCheck: withProgress(project.runCheck),
    store,
    policy,
    agent: { ...launch, driver: thisProcess() } as Launch,
    tasks: launch.task_file === undefined ? undefined : () => readTasks(launch),
    postTasks: afterwards,
    place: `caller:run-${randomUUID()}`,
    turn(turn) {
      const echo = agentEcho();
      return agentTurn(launch, turn, { show: echo.write }).finally(echo.end);
    },
    onDecision(decision) {
      verdict = decision.verdict ?? (decision.outcome === "continue" ? undefined : verdict);
      for (const { work } of decision.effects) {
        if (work.type === "post_task") answer = work.task.answer;
      }
      (json ? printDecisionAsJson : printDecision)(decision);
    },
    onError: warn,
  });
  try {
    if (!json) console.log(paint("bold", `Workstream ${id}`));
    const warning = editWarning(launch);
    if (warning) warn(warning);
    onInterrupt(() => {
      afterwards?.stop();
      if (!hasSettled) workstreams.send(id, { type: "interrupt" }).catch(warn);
    });
    // Queued together, so that no turn starts between them.
    await Promise.all(events.map((event) => workstreams.send(id, event, { adopt: true })));
    const summary = await workstreams.settled(id);
    hasSettled = true;
    if (!afterwards) await workstreams.close();
    const { outcome, line, exit } = conclusionOf(summary);
    // A second Ctrl-C during post-task work leaves with it too.
    process.exitCode = exit;
    if (!json) {
      console.log(line);
      if (answer?.trim()) console.log(printable(answer.trim()));
      if (exit !== EXIT.ok) console.log(howToResume(id, summary.reasons, verdict));
    }
    const handOver = () => workstreams.idle().then(workstreams.close);
    await afterwards?.finish({ handOver }).catch(warn);
    const { reasons, turns } = summary;
    if (json) printJson({ workstream: id, outcome, reason: reasons.at(-1)?.code, turns });
    return exit;
  } finally {
    await Promise.all([workstreams.close(), afterwards?.close()]);
    await store.close();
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
  const outcome = status === "done" || status === "failed" ? status : "needs_human";
  const [style, word, exit] = (
    {
      done: ["green", "Done", EXIT.ok],
      failed: ["red", "Failed", EXIT.failed],
      needs_human: ["yellow", status === "paused" ? "Paused" : "Needs you", EXIT.needsPerson],
    } as const
  )[outcome];
  return { outcome, exit, line: paint(style, `\n${word} after ${counted(turns, "turn")}.`) };
}
