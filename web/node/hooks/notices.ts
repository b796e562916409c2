// What a hook tells the person.
import type { BackgroundNews, Note } from "../../../pkg/types.js";
import { printable } from "../terminal/output.ts";

export function sentenceOf({ message, before, after }: Note): string {
  const sides = [before && `Was: ${before}`, after && `Now: ${after}`].filter(Boolean);
  return printable(sides.length > 0 ? `${message} (${sides.join(". ")})` : message);
}

export const backgroundNotices = (news: BackgroundNews | undefined): string[] => [
  ...(news?.for_person ? [printable(news.for_person)] : []),
  ...(news?.notes ?? []).map(sentenceOf),
];

export const toPerson = (notices: string[]): { systemMessage?: string } =>
  notices.length > 0 ? { systemMessage: `Afterturn: ${notices.join(" ")}` } : {};
