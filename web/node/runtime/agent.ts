import { resolve } from "node:path";
import type { HostTraits, ProcessGroup } from "../../../pkg/types.js";
import type { TaskRow } from "../../host/outstanding.ts";
import type { Store } from "../../host/store.ts";
import { contentsOf } from "../../host/views.ts";
import type { Agent } from "../agents/agent.ts";
import { readText } from "../checks/local-project.ts";
import { listProcesses, startTime } from "../processes/table.ts";
import { machineId } from "./machine.ts";

export type DriverProcess = ProcessGroup & { machine?: string };

/** Stored with the workstream, so that another process can drive it on. */
export type Launch = Agent &
  HostTraits & {
    cwd: string;
    /** From the command line. */
    checks?: string[];
    /** The process that drives it. */
    driver?: DriverProcess;
  };

/** What a workstream was last driven with. One that `run` did not start has no `driver`. */
export const setupOf = async (store: Store, key: string) =>
  (await contentsOf<unknown, Launch>(store, key))?.setup ?? {};

export const thisProcess = (): DriverProcess => ({
  pid: process.pid,
  started: startTime(process.pid) ?? "",
  machine: machineId(),
});

export const isElsewhere = ({ machine }: DriverProcess): boolean => machine !== machineId();

/** Another machine's cannot be seen from here, so only its leases can show that it has gone. */
export const isRunning = (driver: DriverProcess): boolean =>
  isElsewhere(driver) ||
  listProcesses().some(
    ({ pid, started, zombie }) => pid === driver.pid && started === driver.started && !zombie,
  );

export async function readTasks({ cwd, task_file = "" }: Launch): Promise<TaskRow[] | null> {
  const markdown = await readText(resolve(cwd, task_file));
  return markdown === null ? null : (await import("../tasks/checklist.ts")).readChecklist(markdown);
}
