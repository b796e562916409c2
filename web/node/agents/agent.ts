// Runs one turn of an agent as a process, and reports how the turn ended. An agent is a plain command
// (command.ts), or a preset that knows one client's flags and output (preset.ts).
//
// It needs the command, a folder and the turn's message. An agent that fails is a result and not an
// exception, and what to do about it is the core's decision. Its output arrives redacted.
import type { Agents, PresetName, TurnEnd } from "../../../pkg/types.js";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { commandTurn } from "./command.ts";
import { gemini } from "./gemini.ts";
import type { Preset } from "./preset.ts";
import { presetTurn } from "./preset-turn.ts";
import type { LiveTurn, Show } from "./process.ts";

export const PRESETS: Record<PresetName, Preset> = { claude, codex, gemini };

export interface Agent {
  /** For a preset, its program and the user's own arguments. */
  command: string[];
  preset?: PresetName;
}

export const isPreset = (name: string): name is PresetName => Object.hasOwn(PRESETS, name);

/** What an entry under `agents` stands for. */
export function agentOf(entry: Agents[string]): Agent {
  if (Array.isArray(entry)) return { command: entry };
  if (typeof entry !== "string") {
    return { preset: entry.preset, command: [entry.preset, ...(entry.args ?? [])] };
  }
  return isPreset(entry) ? agentOf({ preset: entry }) : { command: ["sh", "-c", entry] };
}

/** For a person, if nothing in a preset's arguments lets its client edit files. */
export function editWarning({ preset, command }: Agent): string | undefined {
  if (!preset || PRESETS[preset].edits.test(command.join(" "))) return undefined;
  return `${preset} cannot edit files when started like this, unless its own settings allow it. To let it, give it the arguments: ${PRESETS[preset].toEdit}`;
}

export function agentTurn(
  { preset, command, cwd }: Agent & { cwd: string },
  turn: LiveTurn,
  { show = () => {}, stateDir }: { show?: Show; stateDir?: string } = {},
): Promise<TurnEnd> {
  return preset
    ? presetTurn(PRESETS[preset], { command, cwd, stateDir }, turn, show)
    : commandTurn({ command, cwd }, turn, show);
}
