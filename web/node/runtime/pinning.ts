// What `resume` and the server share when they go on with a workstream that `run` started.
import { isDeepStrictEqual } from "node:util";
import type { Policy, WorkstreamEvent } from "../../../pkg/types.js";
import { isSettled, type WorkstreamSummary } from "../../host/workstreams.ts";
import { type DriverProcess, isElsewhere, isRunning } from "./agent.ts";

export function eventsToResume(status: string, text?: string, repin?: boolean): WorkstreamEvent[] {
  const events: WorkstreamEvent[] = text === undefined ? [] : [{ type: "human_message", text }];
  // A message ends any hold but a pause by itself.
  if (!text || repin || status === "paused") events.push({ type: "resume", repin });
  return events;
}

export const isGone = ({ reasons }: WorkstreamSummary): boolean =>
  reasons.some(({ code }) => code === "driver_gone");

/** A driver leaves as soon as the workstream settles, even if its process is still there. */
export const isDriven = (driver: DriverProcess, summary: WorkstreamSummary): boolean =>
  isRunning(driver) && (!isSettled(summary) || (isGone(summary) && !isElsewhere(driver)));

export const TREE_ELSEWHERE = "its work tree is on the machine that started it, so resume it there";

/** The agent could have edited the file, so only a repin lets it change what counts as done. */
export const pinned = (current: Policy, { checks, gate }: Policy = {}): Policy => ({
  ...current,
  checks,
  gate,
});

export const pinWarning = (current: Policy, { checks, gate }: Policy = {}): string | undefined =>
  isDeepStrictEqual([current.checks, current.gate], [checks, gate])
    ? undefined
    : 'The policy\'s "checks" or "gate" has changed; only --repin accepts that.';
