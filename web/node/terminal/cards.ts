import type { ChainRow } from "../../host/page-api.ts";
import { chainInWords, predecessorsOf } from "../../host/wording.ts";
import { paint, printable, printJson, type Style } from "./output.ts";
import { sentences } from "./wording.ts";

const STYLES: Record<ChainRow["status"], Style> = {
  pending: "bold",
  waiting: "bold",
  working: "bold",
  deciding: "bold",
  landing: "bold",
  blocked: "yellow",
  escalated: "yellow",
  ready: "green",
  landed: "green",
  cancelled: "dim",
};

/** What a command prints once a card's chain has taken its event. */
export function printCardDecision(
  card: string,
  { status, reasons }: Pick<ChainRow, "status" | "reasons">,
  json?: boolean,
): void {
  const next = status === "waiting" ? ' "afterturn supervise" runs the workers.' : "";
  if (json) printJson({ card, status, reasons });
  else console.log(sentences(reasons) + next);
}

function nextSteps({ chain, status, cards }: ChainRow): string[] {
  if (status === "ready") return [`To land it: afterturn board land ${chain}`];
  if (status === "blocked" && cards.length > 0)
    return [`To go on: afterturn resume ${cards.at(-1)?.id} [MESSAGE]`];
  if (status !== "escalated") return [];
  return [
    `For another round, with or without a message: afterturn resume ${chain}`,
    `To take it as it is: afterturn board accept ${chain}`,
    `To drop it: afterturn cancel ${chain}`,
  ];
}

export function describeChain(row: ChainRow): string {
  const { chain, status, title, reasons, cards, findings, worktree_kept } = row;
  const width = Math.max(...cards.map(({ id }) => id.length));
  const rows = cards.map(
    ({ id, status, assignee }) =>
      `  ${id.padEnd(width)}  ${status.replace(/^(ready|todo)$/, "queued").padEnd(7)}  ${assignee ?? ""}`,
  );
  const lines = [
    predecessorsOf(row),
    ...findings.map((finding) => `- ${finding.replaceAll("\n", "\n    ")}`),
    worktree_kept,
    ...nextSteps(row),
  ];
  return [
    `${chain}  ${paint(STYLES[status], chainInWords(row).padEnd(9))}  ${printable(title)}`,
    paint("dim", printable(rows.join("\n"))),
    `  ${sentences(reasons)}`,
    ...lines.flatMap((line) => (line ? `  ${printable(line)}` : [])),
  ].join("\n");
}
