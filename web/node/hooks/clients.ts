import { claude } from "./clients/claude.ts";
import { codex } from "./clients/codex.ts";
import { copilot } from "./clients/copilot.ts";
import { cursor } from "./clients/cursor.ts";
import { gemini } from "./clients/gemini.ts";
import { opencode } from "./clients/opencode.ts";
import type { Fields } from "./fields.ts";

/**
 * No client tells a hook its timeout. So the stop's command is `hook CLIENT --timeout SECONDS`,
 * with the number that stands beside it in the settings. Other events run no check, and need neither.
 */
export const DEFAULT_TIMEOUT_SECONDS = 600;

export const CLIENTS = { claude, codex, gemini, copilot, cursor, opencode };

export type ClientName = keyof typeof CLIENTS;

export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

export const isClientName = (name: string): name is ClientName => Object.hasOwn(CLIENTS, name);

/** Other clients also run the hooks in Claude Code's settings. */
export const callerOf = (named: ClientName, payload: Fields): ClientName =>
  (named === "claude" && CLIENT_NAMES.find((name) => CLIENTS[name].isCalling?.(payload))) || named;
