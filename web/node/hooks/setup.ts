// What a client's settings should say. For `init` and `doctor`.
import { resolve } from "node:path";
import { stripComments } from "jsonc-parser";
import type { Check } from "../../../pkg/types.js";
import { eventNamed } from "./clients/client.ts";
import { CLIENTS, type ClientName, DEFAULT_TIMEOUT_SECONDS } from "./clients.ts";
import { commandFor, isOurCommand, type Scope } from "./command.ts";
import { PluginFile } from "./plugin-file.ts";
import { type Hook, Settings } from "./settings.ts";

/** For the hook's own work around the checks. */
const MARGIN_SECONDS = 60;
/** The user's hook serves projects whose checks `init` has never seen. Each has a timeout of its own. */
const USER_TIMEOUT_SECONDS = 86_400;
/** The most that `--timeout` takes. */
const LONGEST_SECONDS = 999_999;

export type HookFile = Settings | PluginFile;

export function settingsOf(name: ClientName, scope: Scope): HookFile {
  const { settingsFile, userSettingsFile, layout } = CLIENTS[name];
  const path = scope === "user" ? userSettingsFile() : settingsFile;
  if (layout === "plugin") return new PluginFile(path);
  return new Settings(path, (command) => isOurCommand(name, command), layout);
}

export const stopAmong = (name: ClientName, hooks: Hook[]): Hook | undefined =>
  hooks.find(({ event }) => event === eventNamed(CLIENTS[name], "stop"));

/** A stop's timeout never shrinks: a person may have raised it, and Codex asks to approve any change. */
export async function hooksFor(
  name: ClientName,
  scope: Scope,
  checks: Check[],
  present: Hook[],
): Promise<Hook[]> {
  const { events, timeoutUnitsPerSecond: units } = CLIENTS[name];
  const needed = checks.reduce((sum, check) => sum + check.timeout_seconds, MARGIN_SECONDS);
  const longest = Math.max(
    checks.length ? needed : DEFAULT_TIMEOUT_SECONDS,
    scope === "user" ? USER_TIMEOUT_SECONDS : 0,
    Number(stopAmong(name, present)?.timeout) / units || 0,
  );
  const seconds = Math.min(Math.ceil(longest), LONGEST_SECONDS);
  const command = await commandFor(name, scope);
  return Object.entries(events)
    .filter(([, { isOptional }]) => !isOptional)
    .map(([event, { means, matcher, timeout }]) =>
      means === "stop"
        ? { event, command: command(` --timeout ${seconds}`), timeout: seconds * units }
        : { event, matcher, command: command(), timeout: timeout && timeout * units },
    );
}

/** What only the user can do. Nothing here can see whether it has been done. */
export function stepsByHand(name: ClientName, file: HookFile): string[] {
  const { steps } = CLIENTS[name];
  try {
    if (file instanceof Settings)
      JSON.parse(name === "gemini" ? stripComments(file.text) : file.text);
    return steps;
  } catch {
    const step = `See that ${name} reads ${file.path}, which is not plain JSON: it has a comment, a trailing comma or a BOM.`;
    return [step, ...steps];
  }
}

/** The setting that keeps the client from running any hook, if it is there. */
export function switchedOff(settings: HookFile): string | undefined {
  if (!(settings instanceof Settings)) return undefined;
  const key =
    (settings.value("disableAllHooks") === true && "disableAllHooks") ||
    (settings.value("hooksConfig", "enabled") === false && "hooksConfig.enabled");
  return key ? `"${key}" in ${settings.path} turns every hook off` : undefined;
}

/** In the home folder, a project's settings are the user's. */
export const isAtHome = (name: ClientName): boolean =>
  resolve(CLIENTS[name].settingsFile) === CLIENTS[name].userSettingsFile();
