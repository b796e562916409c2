import type { ChainDecision } from "../runtime/board/chains.ts";
import { printJson } from "./output.ts";
import { sentences } from "./wording.ts";

/** What `board add` and `resume` print once a card's chain has taken their event. */
export function printCardDecision(
  card: string,
  { status, reasons }: ChainDecision,
  json?: boolean,
): void {
  if (json) printJson({ card, status, reasons });
  else console.log(`${sentences(reasons)} "afterturn supervise" runs the workers.`);
}
