// What every command prints with. Results go to standard output, and progress and warnings to
// standard error. Text from an agent, a check or a model must pass through `printable` first.
// Colour is used only on a terminal. exit.ts has the exit codes and the handling of signals.
import { stripVTControlCharacters, styleText } from "node:util";
import type { Evidence, Note, Verdict } from "../../../pkg/types.js";
import type { RunCheck } from "../../host/checks.ts";
import { messageOf } from "../../host/errors.ts";

const QUIET_PROGRESS_SECONDS = 30;
const ECHO_BACKLOG = 1 << 20;

export type Style = "green" | "red" | "yellow" | "dim" | "bold";

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout) {
  return stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}

/** Text from an agent or a tool, unable to move the cursor or restyle the terminal. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");

export const printJson = (value: unknown): void => console.log(JSON.stringify(value));

export const warn = (error: unknown): void => console.error(`afterturn: ${messageOf(error)}`);

/** Shows, on standard error, which check is running and for how long. */
export function withProgress(runCheck: RunCheck): RunCheck {
  return async (run) => {
    const { stderr } = process;
    const started = performance.now();
    const seconds = () => (performance.now() - started) / 1000;
    const command = printable(run.check.command).replace(/\s+/g, " ");
    const where = [
      run.check.dir && `in ${printable(run.check.dir)}`,
      run.scratch && "on a copy",
    ].filter(Boolean);
    const name = where.length > 0 ? `${command} (${where.join(", ")})` : command;
    const redraw = (text: string) =>
      stderr.write(`\r\x1b[K${text.slice(0, (stderr.columns || 80) - 1)}`);
    const show = (elapsed: number) => {
      if (stderr.isTTY) redraw(`  running for ${elapsed} s: ${name}`);
      else if (elapsed === 0) stderr.write(`  running: ${name}\n`);
      else if (elapsed % QUIET_PROGRESS_SECONDS === 0) stderr.write(`  ${elapsed} s: ${name}\n`);
    };
    show(0);
    const timer = setInterval(() => show(Math.round(seconds())), 1000);
    try {
      return await runCheck(run);
    } finally {
      clearInterval(timer);
      if (stderr.isTTY) redraw("");
      stderr.write(paint("dim", `  took ${seconds().toFixed(1)} s: ${name}\n`, stderr));
    }
  };
}

/** Copies an agent's output to standard error, each line marked as the agent's. */
export function agentEcho(): { write(text: string): void; end(): void } {
  const margin = paint("dim", "  │ ", process.stderr);
  let midLine = false;
  let skipping = false;
  return {
    write(text) {
      // Output that a slow reader has not taken waits in memory, so past a limit it is skipped.
      const behind = process.stderr.writableLength > ECHO_BACKLOG;
      if (behind && skipping) return;
      skipping = behind;
      const shown = behind ? `${midLine ? "\n" : ""}[output skipped]\n` : printable(text);
      const lines = shown.match(/[^\n]*\n|[^\n]+/g) ?? [];
      const marked = lines.map((line, index) => (index === 0 && midLine ? line : margin + line));
      midLine = lines.length === 0 ? midLine : !lines.at(-1)?.endsWith("\n");
      process.stderr.write(marked.join(""));
    },
    end() {
      if (midLine) process.stderr.write("\n");
    },
  };
}

export function printEvidence({ evidence, violations = [], notes = [], result }: Verdict): void {
  evidence.forEach(printResult);
  // The notes of work that goes on come again with its last verdict.
  printNotes({ violations, notes: result === "continue" ? [] : notes });
}

export function printNotes({ violations, notes }: Record<"violations" | "notes", Note[]>): void {
  for (const violation of violations) printNote(paint("red", "BENT"), violation);
  for (const note of notes) printNote(paint("yellow", "NOTE"), note);
}

function printResult(result: Evidence): void {
  const { command, dir, reading } = result;
  const remarks = [dir && `in ${dir}`, result.preexisting && "failed before too"];
  if (!["passed", "failed"].includes(reading.outcome)) {
    remarks.push(reading.outcome.replace("_", " "));
  }
  const remark = remarks.filter(Boolean).join(", ");
  const detail = reading.detail && paint("dim", `  ${reading.detail}`);
  console.log(`  ${mark(result)} ${printable(command)}${remark && ` (${remark})`}${detail}`);
  if (result.passed || result.skipped || reading.excerpt === reading.detail) return;
  console.log(printable(reading.excerpt).replace(/^/gm, "       | "));
}

function printNote(mark: string, { message, before, after }: Note): void {
  console.log(`  ${mark} ${printable(message)}`);
  if (before) console.log(`       | was: ${printable(before)}`);
  if (after) console.log(`       | now: ${printable(after)}`);
}

function mark({ passed, skipped }: Evidence): string {
  if (passed) return paint("green", "PASS");
  return skipped ? paint("yellow", "SKIP") : paint("red", "FAIL");
}
