// Whether the process that drives a workstream still exists.

import type { DriverProcess } from "../../../pkg/types.js";
import { findProcess, startTime } from "../processes/table.ts";
import { machineId } from "./machine.ts";

let started: string | undefined;

export function thisProcess(): DriverProcess {
  started ??= startTime(process.pid) ?? "";
  return { pid: process.pid, started, machine: machineId() };
}

export const isElsewhere = ({ machine }: DriverProcess): boolean => machine !== machineId();

/** True for a process on another machine, of which only an expired lease can say otherwise. */
export function isRunning(driver: DriverProcess): boolean {
  if (isElsewhere(driver)) return true;
  const row = findProcess(driver.pid);
  return row?.started === driver.started && !row.zombie;
}
