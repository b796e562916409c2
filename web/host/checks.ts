import type {
  Check,
  CheckKind,
  Exit,
  Findings,
  GateWork,
  Purpose,
  Reading,
  Remember,
  ScratchSpec,
  TestReport,
} from "../../pkg/types.js";
import { checkText, plain, reading } from "./bounds.ts";
import { type Clock, systemClock, within } from "./clock.ts";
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
  findings?: Findings;
  duration_ms?: number;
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

/** Runs one check from `check.dir`, with stdin closed, `CI=1` and `check.timeout_seconds`. Throw only
 * if it could not be run, which is not held against the agent. */
export type RunCheck = (run: CheckRun) => Awaitable<CheckResult>;

const CHUNK_BYTES = 1 << 16;
/** Past a check's timeout, for `runCheck` to end it and say so. */
const TIMEOUT_GRACE_MS = 5_000;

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
    const { report, findings, duration_ms } = ended;
    return {
      ...reader.take((open) => open.finish(exit)),
      ...(report && { report }),
      ...(findings && { findings }),
      ...(duration_ms !== undefined && { duration_ms: Math.round(duration_ms) }),
    };
  } finally {
    reader.release();
  }
}

/** Keeps the results that passed, and forgets an earlier pass of each that did not. */
export type RememberPasses = (
  args: Remember & { id: string; results: { command: string; dir: string; reading: Reading }[] },
) => Awaitable<void>;

interface Runner {
  runCheck: RunCheck;
  scratchTree?: ScratchTree;
  fingerprint?(args: { id: string }): Awaitable<string>;
  rememberPasses?: RememberPasses;
  clock?: Clock;
}

export const checkPerformers = ({ runCheck, ...rest }: Partial<Runner>): Performers =>
  runCheck
    ? {
        run_checks: (work, execution) =>
          runChecks(work, { ...rest, runCheck: inTime(runCheck, rest.clock) }, execution),
      }
    : {};

/** Ends a check at its timeout, for a host's `runCheck` that does not. */
const inTime =
  (runCheck: RunCheck, clock: Clock = systemClock): RunCheck =>
  (run) =>
    within<CheckResult>(clock, run.check.timeout_seconds * 1000 + TIMEOUT_GRACE_MS, run.signal, {
      work: (signal) =>
        runCheck({
          ...run,
          signal,
          write: (...args) => void (signal.aborted || run.write(...args)),
        }),
      late: () => ({ timed_out: true }),
    });

/** The work tree as it is, for a check that may rewrite files. */
const PLAIN_COPY: ScratchSpec = {
  from: "",
  to: "",
  restore: [],
  rules: { roles: {}, scripts: [] },
};

/** Every check runs, one after another. If `runCheck` throws, so does this. */
export async function runChecks(
  work: GateWork,
  runner: Runner,
  execution: Execution,
): Promise<Reading[]> {
  const { checks, purpose, scratch: spec } = work;
  const { id, signal } = execution;
  let copying: Promise<Scratch> | undefined;
  async function makeCopy(): Promise<Scratch> {
    const copy = await runner.scratchTree?.({ ...(spec ?? PLAIN_COPY), id, signal });
    if (!copy) throw new Error("this host makes no scratch trees");
    return copy;
  }
  const notRun = async (check: Check, doubt: string) => ({
    ...(await readCheck(check, { stderr: `error: ${doubt}` })),
    doubt,
  });

  async function read(check: Check): Promise<Reading> {
    if (spec || check.on_copy) copying ??= makeCopy();
    let scratch: Scratch | undefined;
    try {
      if (spec || check.on_copy) scratch = await copying;
    } catch (error) {
      signal.throwIfAborted();
      return notRun(check, messageOf(error));
    }
    let result: CheckResult = {};
    const reading = await readCheck(check, async (write) => {
      const where = scratch && { scratch };
      result = await runner.runCheck({ ...execution, check, purpose, write, ...where });
      // A result in another spelling would read as a check that was killed, and blame the agent.
      if ("exit_code" in Object(result) || result?.signal || result?.timed_out) return result;
      throw new Error("runCheck must return exit_code, signal or timed_out");
    });
    if (!scratch || !spec) return reading;
    const { doubt, lacks_output } = scratch;
    if (result.ran_in_scratch) return { ...reading, doubt, lacks_output };
    return notRun(check, "the host's runCheck did not run it in the copy");
  }

  const readings: Reading[] = [];
  try {
    for (const check of checks) {
      signal.throwIfAborted();
      readings.push(await read(check));
    }
  } finally {
    await (await copying?.catch(() => undefined))?.remove();
  }
  signal.throwIfAborted();
  // Without the memory, the checks only run once more.
  await remember(work, readings, runner, id).catch(() => {});
  return readings;
}

async function remember(work: GateWork, readings: Reading[], runner: Runner, id: string) {
  const results = work.checks.flatMap(({ command, dir, only }, index) => {
    const reading = readings[index];
    return reading && !only && !reading.doubt ? [{ command, dir, reading }] : [];
  });
  if (!work.remember || results.length === 0) return;
  if (work.scratch || (await runner.fingerprint?.({ id })) === work.remember.tree) {
    await runner.rememberPasses?.({ ...work.remember, id, results });
  }
}
