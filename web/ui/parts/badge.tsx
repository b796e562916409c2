export type Tone = "good" | "warn" | "bad" | "busy" | "quiet";

const TONES: Record<Exclude<Tone, "quiet">, string[]> = {
  good: ["done", "ready", "landed", "passed", "succeeded", "completed", "accept", "approve"],
  warn: ["needs_human", "blocked", "escalated", "degraded", "interrupted", "continue"],
  bad: ["failed", "timed_out", "killed", "stop"],
  busy: ["working", "checking", "deciding", "landing", "proposed", "running"],
};

const LABELS = new Map([
  ["needs_human", "needs you"],
  ["degraded", "incomplete"],
  ["no_op", "nothing to do"],
  ["pending_once", "pending"],
]);

export const toneOf = (status: string): Tone =>
  (Object.entries(TONES).find(([, among]) => among.includes(status))?.[0] as Tone) ?? "quiet";

/** A code from the core, as words. */
export const labelOf = (code: string): string => LABELS.get(code) ?? code.replaceAll("_", " ");

export function Badge({ status, tone = toneOf(status) }: { status: string; tone?: Tone }) {
  return <span class={`badge ${tone}`}>{labelOf(status)}</span>;
}
