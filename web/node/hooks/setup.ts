// What a client's settings should say, and whether it works. For `init` and `doctor`.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { stripComments } from "jsonc-parser";
import type { Check } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import { createGate } from "../../host/gate.ts";
import { localProject } from "../checks/local-project.ts";
import { BadInput } from "../errors.ts";
import { runProcess } from "../processes/run.ts";
import { localPolicy } from "../runtime/policy.ts";
import { openStore } from "../runtime/store.ts";
import { stateDir } from "../state-dir.ts";
import type { CheckList } from "../terminal/checks.ts";
import {
  CLIENTS,
  type Client,
  type ClientName,
  DEFAULT_TIMEOUT_SECONDS,
  promptEventOf,
} from "./clients.ts";
import { type Hook, Settings } from "./settings.ts";

const PACKAGE = realpathSync(fileURLToPath(new URL("../../..", import.meta.url)));
const BIN: string = createRequire(import.meta.url)("../../../package.json").bin.afterturn;
/** Where npx, `pnpm dlx`, `yarn dlx` and bunx unpack what they run once. */
const THROWAWAY = /\/(_npx|dlx|dlx-\d+|bunx-[^/]+)\//;
/** For the hook's own work around the checks. */
const MARGIN_SECONDS = 60;
/** The most that `--timeout` takes. */
const LONGEST_SECONDS = 999_999;
const TRIAL_MS = 120_000;

/** The empty quotes after a `$` keep Gemini, which expands variables in its settings, from seeing one. */
const quoted = (word: string): string =>
  `'${word.replaceAll("'", "'\\''").replace(/\$/g, "$&''")}'`;

/** Clients run hooks in whatever folder the agent is in, so the path is absolute. */
function commandFor(name: ClientName): string {
  if (THROWAWAY.test(PACKAGE)) {
    throw new BadInput(
      `this copy is in a cache that can be emptied at any time (${PACKAGE}); install Afterturn in the project with "npm install --save-dev", and run this again`,
    );
  }
  // A link in node_modules outlasts an upgrade, and what it points to may not.
  const links = createRequire(resolve("package.json")).resolve.paths("afterturn") ?? [];
  const link = links
    .map((folder) => join(folder, "afterturn"))
    .find((path) => existsSync(path) && realpathSync(path) === PACKAGE);
  return `node ${quoted(join(link ?? PACKAGE, BIN))} hook ${name}`;
}

/** Ours are what `init` wrote, from any copy, and a plain `afterturn hook CLIENT`. */
export function settingsOf(name: ClientName): Settings {
  const program = String.raw`node (?:'[^']*'|\\')*'[^']*/${BIN}'|(?:npx )?(?:\S*/)?afterturn`;
  const ours = new RegExp(String.raw`^(?:${program}) hook ${name}(?: --timeout \d+)?$`);
  return new Settings(CLIENTS[name].settingsFile, (command) => ours.test(command));
}

/** The current folder's checks, without running them. */
export async function projectChecks(): Promise<CheckList> {
  const policy = await localPolicy(".", undefined);
  const { readFile, exists, discover } = localProject(".");
  const gate = await createGate({
    policy: { ...policy, gate: { ...policy.gate, baseline: false } },
    readFile,
    exists,
    discover,
  });
  await gate.send("checks", { type: "task_started", task: "List the checks." });
  return (await gate.state("checks"))?.definition ?? { verification_commands: [] };
}

/** A stop's timeout never shrinks: a person may have raised it, and Codex asks to approve any change. */
export function hooksFor(name: ClientName, checks: Check[], present: Hook[]): Hook[] {
  const { events, stopEvent, timeoutUnitsPerSecond: units }: Client = CLIENTS[name];
  const needed = checks.reduce((sum, check) => sum + check.timeout_seconds, MARGIN_SECONDS);
  const given = present.find(({ event }) => event === stopEvent)?.timeout;
  const longest = Math.max(
    checks.length ? needed : DEFAULT_TIMEOUT_SECONDS,
    Number(given) / units || 0,
  );
  const seconds = Math.min(Math.ceil(longest), LONGEST_SECONDS);
  const command = commandFor(name);
  return Object.entries(events).map(([event, { matcher }]) =>
    event === stopEvent
      ? { event, command: `${command} --timeout ${seconds}`, timeout: seconds * units }
      : { event, matcher, command },
  );
}

/** Starts a conversation through the hook's command, in a state folder that is then deleted. */
export async function trialFault(name: ClientName): Promise<string | undefined> {
  const event = promptEventOf(CLIENTS[name]);
  const payload = { hook_event_name: event, session_id: "trial", cwd: resolve(), prompt: "Trial." };
  let home: string | undefined;
  try {
    await (await openStore()).close();
    mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
    home = mkdtempSync(join(stateDir(), "trial-"));
    const printed = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] };
    const { exit_code, signal, timed_out } = await runProcess({
      command: commandFor(name),
      cwd: resolve(),
      input: JSON.stringify(payload),
      env: { AFTERTURN_HOME: home, AFTERTURN_STORE: undefined, AFTERTURN_WORKSTREAM: undefined },
      timeoutMs: TRIAL_MS,
      onOutput: (stream, bytes) => printed[stream].push(bytes),
    });
    const stdout = Buffer.concat(printed.stdout).toString();
    const stderr = Buffer.concat(printed.stderr).toString();
    if (timed_out) return `the hook did not answer within ${TRIAL_MS / 1000} s`;
    const ending = signal ?? `code ${exit_code}`;
    if (exit_code !== 0) return `the hook ended with ${ending}. ${stderr}`.trim();
    const stored = existsSync(join(home, "afterturn.db"));
    return JSON.parse(stdout).systemMessage ?? (stored ? undefined : "the hook stored nothing");
  } catch (error) {
    return messageOf(error);
  } finally {
    if (home) rmSync(home, { recursive: true, force: true });
  }
}

const BY_HAND: Record<ClientName, string[]> = {
  claude: [
    "Restart Claude Code. It skips hooks when started with --bare.",
    "For nudges about open to-dos, set CLAUDE_CODE_ENABLE_TODO_TOOLS=1.",
  ],
  codex: [
    "In Codex, trust this project and approve the hooks in /hooks. Until then it skips them in silence.",
    "For nudges about open to-dos, set tools.update_plan.enabled = true in Codex's config.toml.",
  ],
  gemini: ["Restart Gemini CLI and trust this folder. Until then it skips the project's hooks."],
};

/** What only the user can do. Nothing here can see whether it has been done. */
export function stepsByHand(name: ClientName, { path, text }: Settings): string[] {
  try {
    JSON.parse(name === "gemini" ? stripComments(text) : text);
    return BY_HAND[name];
  } catch {
    const step = `See that ${name} reads ${path}, which is not plain JSON: it has a comment, a trailing comma or a BOM.`;
    return [step, ...BY_HAND[name]];
  }
}

/** The setting that keeps the client from running any hook, if it is there. */
export function switchedOff(settings: Settings): string | undefined {
  const key =
    (settings.value("disableAllHooks") === true && "disableAllHooks") ||
    (settings.value("hooksConfig", "enabled") === false && "hooksConfig.enabled");
  return key ? `"${key}" in ${settings.path} turns every hook off` : undefined;
}
