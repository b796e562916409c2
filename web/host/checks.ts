import type { Check, CheckKind, Exit, Purpose, Reading } from "../../pkg/types.js";
import { checkText, plain, reading } from "./bounds.ts";
import { Handle, loadCore } from "./core.ts";
import type { Execution, Performers } from "./driver.ts";
import { messageOf } from "./errors.ts";
import type { Awaitable } from "./store.ts";

export type Write = (stream: "stdout" | "stderr", output: Uint8Array | string) => void;

/** How a check ended, with any output that was not passed to `write`. */
export interface CheckResult extends Exit {
  stdout?: string;
  stderr?: string;
}

export interface CheckRun extends Execution {
  check: Check;
  purpose: Purpose;
  /** Streams output, which is reduced as it comes and never held whole. */
  write: Write;
}

/** Runs one check from `check.dir`, with stdin closed, `CI=1` and `check.timeout_seconds`. */
export type RunCheck = (run: CheckRun) => Awaitable<CheckResult>;

const CHUNK_BYTES = 1 << 16;

/** Reads what one run of a check printed, for a host that performs effects itself. */
export async function readCheck(
  check: { command: string; kind?: CheckKind },
  result: CheckResult | ((write: Write) => Awaitable<CheckResult>),
): Promise<Reading> {
  checkText(
    reading("invalid_event", () => check.command),
    "invalid_event",
    "command",
  );
  await loadCore();
  const kind = plain(check.kind, "invalid_event");
  const reader = new Handle(({ OutputReader }) => new OutputReader(check.command, kind));
  const write: Write = (stream, output) => {
    const bytes = typeof output === "string" ? new TextEncoder().encode(output) : output;
    // The module's memory never shrinks, so it is fed a little at a time.
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = bytes.subarray(start, start + CHUNK_BYTES);
      reader.use((open) => open.push(stream === "stderr", chunk));
    }
  };
  try {
    const ended = typeof result === "function" ? await result(write) : result;
    const exit = reading("invalid_event", () => {
      write("stdout", ended.stdout ?? "");
      write("stderr", ended.stderr ?? "");
      const { exit_code, signal, timed_out } = ended;
      return plain({ exit_code, signal, timed_out }, "invalid_event");
    });
    return reader.take((open) => open.finish(exit));
  } finally {
    reader.release();
  }
}

export const checkPerformers = (runCheck: RunCheck | undefined): Performers =>
  runCheck ? { run_checks: (work, execution) => runChecks(work, runCheck, execution) } : {};

/** Every check runs, one after another. One that throws is reported as having no exit code. */
async function runChecks(
  { checks, purpose }: { checks: Check[]; purpose: Purpose },
  runCheck: RunCheck,
  execution: Execution,
): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const check of checks) {
    execution.signal.throwIfAborted();
    const run = async (write: Write): Promise<CheckResult> => {
      try {
        return await runCheck({ ...execution, check, purpose, write });
      } catch (error) {
        return { stderr: `\nerror: ${messageOf(error)}` };
      }
    };
    readings.push(await readCheck(check, run));
  }
  return readings;
}
