import { stripVTControlCharacters } from "node:util";
import type { Turn, TurnEnd } from "../../../pkg/types.js";
import type { Execution } from "../../host/driver.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "../processes/run.ts";

const KEPT_CHARACTERS = 1 << 20;
const CRASH_CHARACTERS = 4_000;

export interface Setting {
  command: string[];
  cwd: string;
  stateDir?: string;
}

export type LiveTurn = Turn & Execution;
export type Show = (text: string) => void;

/** Appends `more` to `text`, dropping the start once the result is too long. */
export function appended(text: string, more: string): string {
  const whole = text + more;
  return whole.length > 2 * KEPT_CHARACTERS ? whole.slice(-KEPT_CHARACTERS) : whole;
}

/** Runs an agent's process for one turn. Our hooks do nothing when AFTERTURN_WORKSTREAM is set. */
export function runAgent(
  launch: Pick<ProcessOptions, "command" | "cwd" | "input">,
  { id, turn, signal, onProcess }: LiveTurn,
  onText: (stream: "stdout" | "stderr", text: string) => void,
): Promise<ProcessResult> {
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  return runProcess({
    ...launch,
    env: { AFTERTURN_WORKSTREAM: id, AFTERTURN_TURN: String(turn) },
    signal,
    onStart: onProcess,
    onOutput: (stream, bytes) => onText(stream, decoders[stream].decode(bytes, { stream: true })),
  });
}

export function crashed(
  exit: ProcessResult,
  lastLine: string | undefined,
  output: string,
): TurnEnd {
  const ending = exit.signal ? `killed by ${exit.signal}` : `exit code ${exit.exit_code}`;
  const error = lastLine ? `${ending}, "${lastLine}"` : ending;
  const text = stripVTControlCharacters(output).slice(-CRASH_CHARACTERS).trim();
  return { stop: "crashed", error, ...(text.includes("\n") && { text }) };
}
