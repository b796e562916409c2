// How a command ends: its exit codes, the signals that stop it, and output that cannot be written.

import { fstatSync, writeFileSync } from "node:fs";
import { isatty } from "node:tty";
import { STOP_SIGNALS } from "../processes/signals.ts";

export const EXIT = { ok: 0, failed: 1, badInput: 2, needsPerson: 3 } as const;

/**
 * Whether a hangup is meant for this process. `nohup` sets SIGHUP to be ignored, but Node resets
 * that before any script runs. What does last is that `nohup` takes the standard streams off the
 * terminal, though on macOS it leaves standard input. Read at the start, as a hangup changes it.
 */
const HAS_TERMINAL = (process.platform === "darwin" ? [1, 2] : [0, 1, 2]).some((fd) => isatty(fd));

/** The reader has gone, as `head` does once it has seen enough. */
const READER_GONE = ["EPIPE", "ECONNRESET"];

/** Calls back at the first Ctrl-C or termination. A second one ends the process at once. */
export function onInterrupt(interrupt: () => void): void {
  let asked = false;
  for (const signal of STOP_SIGNALS) {
    if (signal === "SIGHUP" && !HAS_TERMINAL) continue;
    process.on(signal, () => {
      if (asked) process.exit(process.exitCode ?? EXIT.needsPerson);
      asked = true;
      interrupt();
    });
  }
}

export function ignoreHangupWithoutTerminal(): void {
  if (!HAS_TERMINAL) process.on("SIGHUP", () => {});
}

/** Output that cannot be written stops no work, but the command then fails, unless its reader left. */
export function failOnLostOutput(): void {
  let failure: Error | undefined;
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (!READER_GONE.includes(error.code ?? "")) failure ??= error;
  });
  if (fstatSync(1).isFile()) process.stdout._write = writeWhole;
  process.on("exit", (code) => {
    if (!failure) return;
    console.error(`afterturn: cannot write to standard output: ${failure.message}`);
    if (code === EXIT.ok) process.exitCode = EXIT.failed;
  });
}

/** Node's own stream reports success for a write that only partly fits on the disk. */
function writeWhole(chunk: Buffer, _: BufferEncoding, done: (error?: Error) => void): void {
  let failure: Error | undefined;
  try {
    writeFileSync(1, chunk);
  } catch (error) {
    failure = error as Error;
  }
  done(failure);
}
