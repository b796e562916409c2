import type { ChainWork } from "../../../../pkg/types.js";
import type { Execution } from "../../../host/driver.ts";
import { runProcess } from "../../processes/run.ts";

const SETUP_TAIL = 600;

type Setup = Omit<Extract<ChainWork, { type: "set_up" }>, "type">;

/** Throws unless the command is empty or succeeds. */
export async function runSetup(
  cwd: string,
  { command, timeout_seconds }: Setup,
  { signal, onProcess }: Execution,
): Promise<void> {
  if (!command) return;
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
  // 127 is the shell's code for a command that it cannot find.
  if (exit.exit_code === 127)
    tail += " Install it, or name another under board.setup in afterturn.yaml";
  throw new Error([`the setup \`${command}\` ${ending}`, tail.trim()].filter(Boolean).join(": "));
}
