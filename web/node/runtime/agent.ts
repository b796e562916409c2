import { resolve } from "node:path";
import type { Launch, Policy } from "../../../pkg/types.js";
import type { TaskRow } from "../../host/outstanding.ts";
import { agentTurn } from "../agents/agent.ts";
import { readText } from "../checks/local-project.ts";
import { BadInput } from "../errors.ts";
import { findCommand } from "../processes/find-command.ts";
import type { WorkstreamConfig } from "./config.ts";
import { thisProcess } from "./liveness.ts";
import { notifierPlace } from "./machine.ts";
import { projectAt } from "./project.ts";

/** Drives a launched agent in its own folder, with this process recorded as the driver. */
export function launchConfig(
  launch: Launch,
  policy: Policy | undefined,
  notifyFrom = launch.cwd,
): WorkstreamConfig {
  return {
    policy,
    pinned: true,
    traits: {
      ...launch,
      unattended: true,
      driver: thisProcess(),
      notifier: notifierPlace(notifyFrom),
    },
    project: projectAt(launch.cwd),
    tasks: launch.task_file === undefined ? undefined : () => readTasks(launch),
    turn: (turn) => agentTurn(launch, turn),
  };
}

/** Refuses an agent that cannot start, before a turn is spent on finding that out. */
export function requireCommand([program = ""]: string[], cwd: string): void {
  if (findCommand(program, cwd)) return;
  throw new BadInput(`the agent command "${program}" was not found, or is not executable`);
}

export async function readTasks({ cwd, task_file = "" }: Launch): Promise<TaskRow[] | null> {
  const text = await readText(resolve(cwd, task_file));
  if (text === null) return null;
  if (/\.json$/i.test(task_file)) return (await import("../tasks/stories.ts")).readStories(text);
  return (await import("../tasks/checklist.ts")).readChecklist(text);
}
