import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { messageOf } from "../../host/errors.ts";
import { runProcess } from "../processes/run.ts";
import { openStore } from "../runtime/store.ts";
import { stateDir } from "../state-dir.ts";
import { eventNamed } from "./clients/client.ts";
import { CLIENTS, type ClientName } from "./clients.ts";
import { clientPath } from "./command.ts";
import { lastFault } from "./faults.ts";

const TRIAL_MS = 120_000;

/** Starts a conversation through the hook's command, in a state folder that is then deleted. */
export async function trialFault(name: ClientName, command: string): Promise<string | undefined> {
  const event = eventNamed(CLIENTS[name], "prompt");
  const payload = { hook_event_name: event, session_id: "trial", cwd: resolve(), prompt: "Trial." };
  let home: string | undefined;
  try {
    await (await openStore()).close();
    mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
    home = mkdtempSync(join(stateDir(), "trial-"));
    const printed = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] };
    const { exit_code, signal, timed_out } = await runProcess({
      // In that state folder no project is allowed.
      command: command.replace(`hook ${name} --user`, `hook ${name}`),
      cwd: resolve(),
      input: JSON.stringify(payload),
      env: {
        PATH: clientPath().join(delimiter),
        CLAUDE_PROJECT_DIR: resolve(),
        AFTERTURN_HOME: home,
        AFTERTURN_STORE: undefined,
        AFTERTURN_WORKSTREAM: undefined,
      },
      timeoutMs: TRIAL_MS,
      onOutput: (stream, bytes) => printed[stream].push(bytes),
    });
    const stdout = Buffer.concat(printed.stdout).toString();
    const stderr = Buffer.concat(printed.stderr).toString();
    if (timed_out) return `the hook did not answer within ${TRIAL_MS / 1000} s`;
    const ending = signal ?? `code ${exit_code}`;
    if (exit_code !== 0) return `the hook ended with ${ending}. ${stderr}`.trim();
    const stored = existsSync(join(home, "afterturn.db"));
    if (!stdout) return "the hook cannot find Afterturn";
    return lastFault(home)?.cause ?? (stored ? undefined : "the hook stored nothing");
  } catch (error) {
    return messageOf(error);
  } finally {
    if (home) rmSync(home, { recursive: true, force: true });
  }
}
