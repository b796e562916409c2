import type { TurnEnd } from "../../../pkg/types.js";
import type { Show } from "./process.ts";

const SHOWN_CHARACTERS = 200;

export type Usage = Record<string, number>;

/** How to start one client for a turn, and read the JSON that it prints. */
export interface Preset {
  /** The client's arguments. Put the user's, `own`, first: our next flag then ends any list of theirs. */
  args(own: string[], conversation: string | undefined): string[];
  /** What goes to standard input. */
  input(prompt: string): string;
  /** Takes in one line of output. It ignores what it does not know. */
  read(event: unknown, report: Report, show: Show): void;
  /** Its usage covers the whole conversation, and not just this turn. */
  runningTotals: boolean;
  /** Matches arguments that let it edit files. */
  edits: RegExp;
  /** The mildest such arguments. */
  toEdit: string;
}

/** What a client has said of its turn so far. */
export interface Report {
  /** A client names it before it asks the model anything. */
  conversation?: string;
  text: string;
  usage?: Usage;
  /** When a rate limit that it has met resets, in milliseconds since the epoch. */
  resetsAt?: number;
  /** The tools that it was not permitted to use. */
  denied: Set<string>;
  /** The last fault that it carried on from. */
  warning?: string;
  end?: Pick<TurnEnd, "stop" | "error">;
}

/** A line of progress for a tool's use, with the first of its inputs that says what it acts on. */
export function toolLine(name: string, input: Record<string, unknown> = {}): string {
  const subjects = ["command", "file_path", "pattern", "query", "description"];
  const subject = subjects.map((key) => input[key]).find((value) => typeof value === "string");
  const line = `> ${name} ${subject ?? ""}`.slice(0, SHOWN_CHARACTERS);
  return `${line.replace(/\s+/g, " ").trimEnd()}\n`;
}
