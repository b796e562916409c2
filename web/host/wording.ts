// What the command line and the page say alike.
import type { Reason, ReasonCode, Receipt, Replayed } from "../../pkg/types.js";
import type { ChainRow } from "./page-api.ts";

const ROUTINE: ReasonCode[] = [
  "work_claimed",
  "no_change",
  "turn_due",
  // These nudges give way to the gate, which then speaks about the same tasks.
  "capped",
  "cooldown",
  "too_few_messages",
];

/** Whether a reason says more than that the machinery turned. */
export const isNews = ({ code }: Reason): boolean => !ROUTINE.includes(code);

export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

const LISTED_TESTS = 10;

/** The first few of a receipt's tests, whose list may end in a count of its own. */
export function someOf(tests: string[]): string[] {
  if (tests.length <= LISTED_TESTS + 1) return tests;
  const unlisted = Number(tests.at(-1)?.match(/^and (\d+) more$/)?.[1] ?? 1) - 1;
  return [...tests.slice(0, LISTED_TESTS), `and ${tests.length - LISTED_TESTS + unlisted} more`];
}

const PROGRESS: ReasonCode[] = ["turn_ended", "checks_pinned", "passes_reused"];

/** The reasons that say why something stands as it does, or all of them if none stands out. */
export function causesOf(reasons: Reason[]): Reason[] {
  const causes = reasons.filter((reason) => isNews(reason) && !PROGRESS.includes(reason.code));
  // A question is repeated after each word of a pause.
  const isLast = (reason: Reason) =>
    causes.findLast(({ message }) => message === reason.message) === reason;
  return causes.length > 0 ? causes.filter(isLast) : reasons;
}

function durationOf(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Turns, time, tokens and cost, as far as they are known. */
export function totalsOf({ turns, duration_ms, tokens, cost }: Totals): string[] {
  return [
    turns != null && counted(turns, "turn"),
    duration_ms != null && durationOf(duration_ms),
    tokens != null && `${tokens.toLocaleString("en")} tokens`,
    cost != null && `cost ${Number(cost.toPrecision(3))}`,
  ].filter((total) => total !== false);
}

type Totals = Pick<Receipt, "turns" | "duration_ms" | "tokens" | "cost">;

const statusInWords = (status: string): string =>
  status === "needs_human" ? "needs you" : status.replaceAll("_", " ");

/** A proposal is stored as blocked, but nothing has gone wrong with it. */
export const chainInWords = ({ status, reasons }: Pick<ChainRow, "status" | "reasons">): string =>
  status === "blocked" && reasons.some(({ code }) => code === "card_proposed")
    ? "proposed"
    : status;

export function predecessorsOf({ after = [], status }: ChainRow): string | undefined {
  const named = after.map(({ chain, standing }) =>
    standing === "unfinished" ? chain : `${chain} (${standing})`,
  );
  return named.length > 0 && status !== "landed" ? `It follows ${named.join(", ")}.` : undefined;
}

/** Whether the work would have ended otherwise. `recorded` is the status that the journal ends in. */
export function outcomeOfReplay({ seq, replayed, ends }: Replayed, recorded: string): string {
  const [was, now] = [recorded, replayed?.status ?? ""].map(statusInWords);
  if (ends && !["done", "failed", "needs_human"].includes(replayed?.status ?? "")) {
    return `It ended as “${was}”. How it would have ended cannot be told from the journal.`;
  }
  const when = ends ? `, at decision ${seq}` : "";
  return was === now
    ? `The outcome would be the same: “${was}”${when}.`
    : `The outcome would differ: “${now}”${when}, and not “${was}”.`;
}

/** The status of a journal's last line, which a replay that ends early has not vouched for. */
export function finalStatus(lines: string[]): string {
  try {
    return String(JSON.parse(lines.findLast((line) => line.trim()) ?? "").decision.status);
  } catch {
    return "unknown";
  }
}
