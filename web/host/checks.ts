import type {
  Check,
  CheckKind,
  Exit,
  GateWork,
  Purpose,
  Reading,
  ScratchSpec,
  TestReport,
} from "../../pkg/types.js";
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
  report?: TestReport;
  /** Confirms that it ran in `scratch`. Otherwise such a run counts for nothing. */
  ran_in_scratch?: boolean;
}

/** A copy of the project, outside its work tree. */
export interface Scratch {
  root: string;
  /** To add to a check's environment. */
  env: Record<string, string>;
  /** Why a check in it may run code from outside it. */
  doubt?: string;
  /** The only doubt is that stale build output is left out, so whatever does run is the copy's. */
  lacks_output?: boolean;
  remove(): Awaitable<void>;
}

export type ScratchTree = (
  args: ScratchSpec & { id: string; signal: AbortSignal },
) => Awaitable<Scratch>;

export interface CheckRun extends Execution {
  check: Check;
  purpose: Purpose;
  /** Where to run it, in place of the project's own folder. */
  scratch?: Pick<Scratch, "root" | "env">;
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
    const { report } = ended;
    return { ...reader.take((open) => open.finish(exit)), ...(report && { report }) };
  } finally {
    reader.release();
  }
}

interface Runner {
  runCheck: RunCheck;
  scratchTree?: ScratchTree;
}

export const checkPerformers = ({ runCheck, scratchTree }: Partial<Runner>): Performers =>
  runCheck
    ? { run_checks: (work, execution) => runChecks(work, { runCheck, scratchTree }, execution) }
    : {};

/** Every check runs, one after another. One that throws is reported as having no exit code. */
export async function runChecks(
  { checks, purpose, scratch: spec }: GateWork,
  { runCheck, scratchTree }: Runner,
  execution: Execution,
): Promise<Reading[]> {
  const { id, signal } = execution;
  const notRun = async (check: Check, doubt: string) => ({
    ...(await readCheck(check, {})),
    doubt,
  });
  let scratch: Scratch | undefined;
  try {
    if (spec) scratch = await scratchTree?.({ ...spec, id, signal });
    if (spec && !scratch) throw new Error("this host makes no scratch trees");
  } catch (error) {
    signal.throwIfAborted();
    return Promise.all(checks.map((check) => notRun(check, messageOf(error))));
  }

  async function read(check: Check): Promise<Reading> {
    let result: CheckResult = {};
    const reading = await readCheck(check, async (write) => {
      try {
        result = await runCheck({
          ...execution,
          check,
          purpose,
          write,
          ...(scratch && { scratch }),
        });
        return result;
      } catch (error) {
        return { stderr: `\nerror: ${messageOf(error)}` };
      }
    });
    if (!scratch) return reading;
    const { doubt, lacks_output } = scratch;
    if (result.ran_in_scratch) return { ...reading, doubt, lacks_output };
    return notRun(check, "the host's runCheck did not run it in the copy");
  }

  try {
    const readings: Reading[] = [];
    for (const check of checks) {
      signal.throwIfAborted();
      readings.push(await read(check));
    }
    return readings;
  } finally {
    await scratch?.remove();
  }
}
