// What differs between clients. Claude Code's payloads, reply and settings are the common form, and
// each adapter beside this file says where its client departs from them.
import { homedir } from "node:os";
import { join } from "node:path";
import type { BlockLimit } from "../../../../pkg/types.js";
import type { Fields } from "../fields.ts";
import type { FlatLayout } from "../settings.ts";

/** What a client's event means to us. */
export type Meaning =
  | "start"
  | "prompt"
  | "tool"
  | "answer"
  | "stop"
  | "child_started"
  | "child_ended"
  | "interrupt"
  | "error"
  | "end";

export interface ClientEvent {
  means: Meaning;
  /** Without one, a tool's event fires for every tool. */
  matcher?: string;
  /** In seconds, where the client's default is too short. */
  timeout?: number;
  /** It is understood if it comes, but `init` does not ask for it. */
  isOptional?: boolean;
}

/** Codex ignores a reply that has any other key. */
export interface Reply {
  decision?: "block";
  reason?: string;
  systemMessage?: string;
  /** At a prompt: text that the agent gets with it. */
  hookSpecificOutput?: { hookEventName: string; additionalContext: string };
}

export interface Client {
  /** From the project's root. */
  settingsFile: string;
  /** The settings that apply to every project. */
  userSettingsFile(): string;
  /** For settings that list hooks without Claude Code's groups, and for a plugin in their place. */
  layout?: FlatLayout | "plugin";
  /** A shell word for the project's folder, if the client runs hooks in some other. */
  projectFolder?: string;
  /** It replaces `$NAME` in its settings before any shell sees it. */
  expandsVariables?: boolean;
  /** What only the person can do, after `init`. */
  steps: string[];

  /** Whether it is this client that calls a hook from Claude Code's settings. */
  isCalling?(payload: Fields): boolean;
  /** Gives the payload the fields that Claude Code's has. */
  normalize?(payload: Fields): Fields;
  /** The agent's last message, for a client whose stop does not bring it. */
  answerAt?(stop: Fields): Promise<string>;
  /** Whether the person interrupted the turn before this prompt, for a client that does not report it. */
  wasInterrupted?(prompt: Fields): boolean;
  /** What to print, if not the reply's JSON. */
  print?(reply: Reply, means: Meaning | undefined): string;
  blockLimit?(): BlockLimit | undefined;

  /** By the client's names. */
  events: Record<string, ClientEvent>;
  /** What `timeout` in the settings is for one second. */
  timeoutUnitsPerSecond: number;
  /** The tool that replaces the to-do list: where its input has the rows, and a row its title. */
  todoTool?: { name: string; rows: string; title: string };
  /** Tools that create one task, and that change one by its id. */
  taskTools?: { create: string; update: string };
  /** For a client whose stops do not say that it is in plan mode. */
  planTools?: { enter: string; exit: string };
  /** Its input has a `command`. */
  shellTool: string;
  /** Tools that are made for editing. Others, such as an MCP server's, may or may not edit. */
  editTools: string[];
  /** Tools that stop a child, which then does not report its end. */
  closeTools?: string[];
  /** Tools that change no file. Starting a child is one, since the child's own tools are reported. */
  readOnlyTools: string[];
  /** The types of `background_tasks` whose end wakes the agent. A dev server is not among them. */
  childTypes?: RegExp;
  /** What it gives as the answer when it stops after an error of the model's API. */
  noAnswer?: string;
  /** A blocked stop comes back as a prompt, and each answer repeats the ones before it. */
  echoes?: boolean;
}

/** A folder that the variable moves, and that is otherwise in the home folder. */
export const userFolder = (variable: string, name: string): string =>
  process.env[variable] || join(homedir(), name);

export const eventNamed = ({ events }: Client, meaning: Meaning): string =>
  Object.keys(events).find((name) => events[name]?.means === meaning) ?? "";
