import type { ChainResult, ChainWork, Policy } from "../../../../pkg/types.js";
import type { Execution, Performers } from "../../../host/driver.ts";
import { hasCode, messageOf } from "../../../host/errors.ts";
import type { Log } from "../../../host/supervisor/log.ts";
import { runProcess } from "../../processes/run.ts";
import { commitWork, inspect, reset } from "../../worktrees/branch.ts";
import { Worktree } from "../../worktrees/worktree.ts";
import { chainIdOf } from "./chains.ts";
import { type CardOptions, workCard } from "./work-card.ts";

const SETUP_TAIL = 600;

export interface PerformerOptions extends CardOptions {
  stateDir: string;
  log: Log;
  currentPolicy(): Promise<Policy>;
}

/** How this machine does what the chains of the project in `dir` ask for. */
export function chainPerformers(dir: string, options: PerformerOptions): Performers {
  const inWorktree =
    <Work>(perform: (worktree: Worktree, work: Work, run: Execution) => Promise<ChainResult>) =>
    async (work: Work, execution: Execution): Promise<ChainResult> => {
      try {
        const worktree = await Worktree.of(dir, chainIdOf(execution.id), options.stateDir);
        return await perform(worktree, work, execution);
      } catch (error) {
        // The store may come back by itself, so the driver tries again.
        if (hasCode(error, "store_failed")) throw error;
        return { type: "error", cause: messageOf(error) };
      }
    };

  return {
    open_worktree: inWorktree(async (worktree, { branch, copy_files }) => ({
      type: "opened",
      ...(await worktree.open(branch, copy_files)),
    })),
    set_up: inWorktree(async (worktree, work, execution) => {
      if (work.command) await runSetup(worktree.dir, work, execution);
      return { type: "set_up", tree: await worktree.fingerprint() };
    }),
    work_card: inWorktree(async (worktree, work, { signal }) =>
      workCard(worktree, work, { ...options, policy: await options.currentPolicy(), signal }),
    ),
    commit: inWorktree(commitWork),
    inspect: inWorktree(async (worktree, place) => ({
      type: "inspected",
      changed: await inspect(worktree, place),
    })),
    reset: inWorktree(async (worktree, place) => {
      await reset(worktree, place);
      return { type: "reset" };
    }),
    close_worktree: inWorktree(async (worktree, place) => {
      const changed = worktree.exists ? await inspect(worktree, place) : [];
      if (changed.length > 0) {
        return { type: "closed", kept: `${worktree.top} has changes: ${changed.join(", ")}` };
      }
      await worktree.remove();
      return { type: "closed" };
    }),
  };
}

async function runSetup(
  cwd: string,
  { command, timeout_seconds }: Extract<ChainWork, { type: "set_up" }>,
  { signal, onProcess }: Execution,
): Promise<void> {
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  let tail = "";
  const exit = await runProcess({
    command,
    cwd,
    env: { CI: "1" },
    timeoutMs: timeout_seconds * 1000,
    signal,
    onStart: onProcess,
    onOutput(stream, bytes) {
      tail = (tail + decoders[stream].decode(bytes, { stream: true })).slice(-SETUP_TAIL);
    },
  });
  if (exit.exit_code === 0 && !exit.timed_out) return;
  const ending = exit.timed_out
    ? `did not end within ${timeout_seconds} s`
    : `failed with ${exit.signal ?? `exit code ${exit.exit_code}`}`;
  throw new Error([`the setup \`${command}\` ${ending}`, tail.trim()].filter(Boolean).join(": "));
}
