import { resolve } from "node:path";
import type { HostTraits, Policy } from "../../../pkg/types.js";
import type { TaskRow } from "../../host/outstanding.ts";
import type { Store } from "../../host/store.ts";
import { contentsOf } from "../../host/views.ts";
import type { Agent } from "../agents/agent.ts";
import { agentTurn } from "../agents/agent.ts";
import { readText } from "../checks/local-project.ts";
import { BadInput } from "../errors.ts";
import { findCommand } from "../processes/find-command.ts";
import type { WorkstreamConfig } from "./config.ts";
import { type DriverProcess, thisProcess } from "./liveness.ts";
import { projectAt } from "./project.ts";

/** How `run` starts an agent. It is stored with the workstream, so another process can take over. */
export type Launch = Agent &
  HostTraits & {
    cwd: string;
    /** From the command line. */
    checks?: string[];
    /** The process that drives it. */
    driver?: DriverProcess;
  };

/** A workstream's stored policy and launch. One that `run` did not start has no `driver`. */
export const setupOf = async (store: Store, key: string) =>
  (await contentsOf<unknown, Launch>(store, key))?.setup ?? {};

/** Drives a launched agent in its own folder, with this process recorded as the driver. */
export function launchConfig(launch: Launch, policy: Policy | undefined): WorkstreamConfig {
  const traits: Launch = { ...launch, driver: thisProcess() };
  return {
    policy,
    traits,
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
  const markdown = await readText(resolve(cwd, task_file));
  return markdown === null ? null : (await import("../tasks/checklist.ts")).readChecklist(markdown);
}
