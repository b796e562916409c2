// Runs one turn of an agent as a process, and reports how the turn ended. An agent is a plain command
// (command.ts), a preset that knows one client's flags and output (preset.ts), or a command that speaks
// the Agent Client Protocol (acp.ts).
//
// It needs the command, a folder and the turn's message. An agent that fails is a result and not an
// exception, and what to do about it is the core's decision. Its output arrives redacted.
import type { AgentCommand, AgentSpec, Launch, PresetName, TurnEnd } from "../../../pkg/types.js";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { commandTurn } from "./command.ts";
import { gemini } from "./gemini.ts";
import type { Preset } from "./preset.ts";
import { presetTurn } from "./preset-turn.ts";
import type { LiveTurn, Show } from "./process.ts";

export const PRESETS: Record<PresetName, Preset> = { claude, codex, gemini };

export type Agent = Pick<Launch, "command" | "preset" | "acp">;

export const isPreset = (name: string): name is PresetName => Object.hasOwn(PRESETS, name);

/** What an entry under `agents` stands for. */
export function agentOf(entry: AgentSpec): Agent {
  if (typeof entry === "string" && isPreset(entry)) return agentOf({ preset: entry });
  if (typeof entry === "string" || Array.isArray(entry)) return { command: wordsOf(entry) };
  if ("acp" in entry) return { command: wordsOf(entry.acp), acp: entry.allow ?? [] };
  return { preset: entry.preset, command: [entry.preset, ...(entry.args ?? [])] };
}

const wordsOf = (command: AgentCommand): string[] =>
  Array.isArray(command) ? command : ["sh", "-c", command];

/** For a person, if nothing in the agent's entry or arguments lets it edit files. */
export function editWarning({ preset, command, acp }: Agent): string | undefined {
  if (acp?.length === 0) {
    return 'the agent will be refused every permission that it asks for. To let it edit files, add "allow: [edit]" beside "acp"';
  }
  if (!preset || PRESETS[preset].edits.test(command.join(" "))) return undefined;
  return `${preset} cannot edit files when started like this, unless its own settings allow it. To let it, give it the arguments: ${PRESETS[preset].toEdit}`;
}

export async function agentTurn(
  { preset, acp, command, cwd }: Agent & { cwd: string },
  turn: LiveTurn,
  { show = () => {}, stateDir }: { show?: Show; stateDir?: string } = {},
): Promise<TurnEnd> {
  const setting = { command, cwd, stateDir };
  if (acp) return (await import("./acp.ts")).acpTurn(acp, setting, turn, show);
  return preset
    ? presetTurn(PRESETS[preset], setting, turn, show)
    : commandTurn(setting, turn, show);
}
