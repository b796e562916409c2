import type { Reason, Verdict, WorkstreamStatus } from "../../../pkg/types.js";
import { printable, type Style } from "./output.ts";

export { counted, isNews } from "../../host/wording.ts";

/** In the order in which `status` lists them. */
export const STATUSES = {
  needs_human: { label: "needs you", verb: "needs you", style: "yellow" },
  failed: { label: "failed", verb: "failed", style: "red" },
  paused: { label: "paused", verb: "is paused", style: "yellow" },
  working: { label: "working", verb: "is working", style: "bold" },
  checking: { label: "checking", verb: "is being checked", style: "bold" },
  waiting: { label: "waiting", verb: "is waiting", style: "bold" },
  done: { label: "done", verb: "is done", style: "green" },
  cancelled: { label: "cancelled", verb: "was cancelled", style: "dim" },
} as const satisfies Record<WorkstreamStatus, { label: string; verb: string; style: Style }>;

export const sentences = (reasons: Reason[]): string =>
  printable(reasons.map(({ message }) => message).join(" "));

export function howToRepin(id: string, verdict: Verdict | undefined): string | undefined {
  const resume = `afterturn resume ${id}`;
  if (verdict?.cause === "checks_weakened") {
    return `To accept the checks as they are now: ${resume} --repin`;
  }
  if (verdict?.cause === "nothing_ran") return `Once it has checks or tests: ${resume} --repin`;
  return undefined;
}

export function howToResume(id: string, reasons: Reason[], verdict: Verdict | undefined): string {
  const resume = `afterturn resume ${id}`;
  const repin = howToRepin(id, verdict);
  if (repin) return repin;
  return reasons.some(({ code }) => code === "question")
    ? `To answer: ${resume} "your answer"`
    : `To go on, with or without a message in quotes: ${resume}`;
}
