// A client runs every copy of the hook that it finds: the user's, the project's, another client's.
// Some run them at once and some in turn, and few give an event an id. So each copy notes its call in
// the session's log, and the first to note an event decides it.

import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../text.ts";
import { fileNameOf, hookFolder } from "./files.ts";
import type { Continuation, ConversationEvent } from "./payload.ts";

const logOf = (session: string): string => join(hookFolder("calls"), fileNameOf(session));
const digestOf = (text: string): string => sha256(text).slice(0, 12);

export const hasAnyCopyDecided = (session: string): boolean => existsSync(logOf(session));

/** `copy` is whatever tells this copy from the others. */
export function isFirstCopy(
  session: string,
  copy: string,
  event: ConversationEvent | Continuation,
): boolean {
  // Copies give a stop different timeouts.
  const subject = digestOf(event.type === "hook_stop" ? event.type : JSON.stringify(event));
  const own = [subject, digestOf(copy), process.pid].join(" ");
  mkdirSync(hookFolder("calls"), { recursive: true, mode: 0o700 });
  appendFileSync(logOf(session), `${own}\n`, { mode: 0o600 });

  const lines = readFileSync(logOf(session), "utf8").split("\n");
  const earlier = lines.slice(0, lines.lastIndexOf(own)).map((line) => line.split(" "));
  const alike = earlier.slice(earlier.findLastIndex(([other]) => other !== subject) + 1);
  // An agent may stop many times in a row. This is a new stop if no copy has seen more of them.
  const calls = new Map<string, number>();
  for (const [, caller = ""] of alike) calls.set(caller, (calls.get(caller) ?? 0) + 1);
  const isBehind = Math.max(...calls.values()) > (calls.get(digestOf(copy)) ?? 0);
  // The very same command in two files looks like one copy, but for running twice at once.
  const twin = alike.findLast(([, caller]) => caller === digestOf(copy));
  return !isBehind && !isAlive(Number(twin?.[2]));
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}
