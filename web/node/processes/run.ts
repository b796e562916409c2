// Starts agents, checks and other commands that may run for long or start processes of their own.
//
// Each gets its own process group, which is ended with all its descendants when the command exits,
// times out or is aborted, or when this process exits. `onStart` reports the group, so that another
// process can end it if this one is killed. All output is redacted (secrets.ts) before it is passed on.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Readable } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { endProcessGroup, groupLedBy, killProcessGroupNow, type ProcessGroup } from "./group.ts";
import { redactStream } from "./secrets.ts";

export { endProcessGroup, type ProcessGroup };

export interface ProcessOptions {
  /** A string runs in the shell; an array is a program and its literal arguments. */
  command: string | string[];
  cwd: string;
  /** Added to this process's environment. An undefined value removes its name. */
  env?: Record<string, string | undefined>;
  /** When absent, standard input is closed. */
  input?: string | AsyncIterable<Uint8Array>;
  timeoutMs?: number;
  /** Aborting ends the process, and the result says how it ended. */
  signal?: AbortSignal;
  onStart?(group: ProcessGroup): void;
  onOutput(stream: "stdout" | "stderr", bytes: Uint8Array): void;
}

export interface ProcessResult {
  exit_code: number | null;
  signal: string | null;
  timed_out: boolean;
}

const DRAIN_MS = 250;
/** A timer set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const running = new Set<ProcessGroup>();
process.on("exit", () => running.forEach(killProcessGroupNow));

/** Runs a command in a group of its own, streams its output, and ends what it leaves running. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  if (options.signal?.aborted) return { exit_code: null, signal: null, timed_out: false };
  const { command, cwd, env, input } = options;
  const shell = typeof command === "string";
  const [file, ...args] = shell ? [command] : command;
  if (!file) throw new Error("Cannot start an empty command");

  try {
    const child = spawn(file, args, {
      cwd,
      env: { ...process.env, ...env },
      shell,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      detached: true,
    });
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    // A process need not read its input.
    const stdin = child.stdin?.on("error", () => {});
    if (stdin && input !== undefined) Readable.from(input).pipe(stdin);
    return watch(child, groupLedBy(child.pid), options);
  } catch (cause) {
    throw new Error(`Cannot start ${JSON.stringify(file)}: ${whyNotStarted(cause, cwd)}`, {
      cause,
    });
  }
}

function whyNotStarted(error: unknown, cwd: string): string {
  const { code, errno = 0, message } = error as NodeJS.ErrnoException;
  if (!existsSync(cwd)) return `the folder ${cwd} does not exist`;
  if (code === "ENOENT") return "no such program";
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

async function watch(
  child: ChildProcess,
  group: ProcessGroup,
  options: ProcessOptions,
): Promise<ProcessResult> {
  const { timeoutMs, signal } = options;
  const closed = new Promise<void>((resolve) => child.once("close", () => resolve()));
  const callbackErrors: unknown[] = [];
  let timedOut = false;
  let stop = (): void => {};
  const stopped = new Promise<void>((resolve) => {
    stop = () => resolve();
  });
  const guarded = (callback: () => void): void => {
    try {
      if (callbackErrors.length === 0) callback();
    } catch (error) {
      callbackErrors.push(error);
      stop();
    }
  };
  const expire = (): void => {
    timedOut = true;
    stop();
  };

  running.add(group);
  const timer =
    timeoutMs === undefined ? undefined : setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS));
  signal?.addEventListener("abort", stop);
  child.once("exit", () => {
    clearTimeout(timer);
    // A helper such as `tee` may still be passing on the last of the output.
    void drain(closed).then(stop);
  });
  // The process inherits our secrets, and what it prints is stored and shown.
  const outputs = (["stdout", "stderr"] as const).map((stream) => {
    const output = redactStream((bytes) => guarded(() => options.onOutput(stream, bytes)));
    child[stream]?.on("data", output.write);
    return output;
  });
  guarded(() => options.onStart?.(group));

  await stopped;
  clearTimeout(timer);
  signal?.removeEventListener("abort", stop);
  await endProcessGroup(group);
  running.delete(group);
  // A daemon that has left the tree could hold the pipes for ever.
  await drain(closed);
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe?.destroy();
  for (const output of outputs) output.end();
  if (callbackErrors.length > 0) throw callbackErrors[0];
  return { exit_code: child.exitCode, signal: child.signalCode, timed_out: timedOut };
}

function drain(closed: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    // Timers run before reads, so one more turn of the loop collects what is waiting.
    const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    void closed.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
