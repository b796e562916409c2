// A hook runs for every tool call, and no decision follows from one. So it only leaves its event
// here, without loading the store or the module, and the conversation's next hook takes it in.
//
// Each event is a file that is renamed into place, so hooks that run at once need no lock.
import type { HookEvent, WorkstreamEvent } from "../../../pkg/types.js";
import { stateFile } from "../state-file.ts";
import { fileNameOf, hookFolder, namesIn } from "./files.ts";

export interface ToolCall {
  event: HookEvent | WorkstreamEvent;
  /** In milliseconds since 1970. */
  at: number;
  /** Where the agent was. */
  cwd: string;
  /** The folder of the file that the tool wrote. */
  edited?: string;
  /** It came from a hook in the user's settings. */
  isUserHook: boolean;
}

export interface Spooled extends ToolCall {
  name: string;
  remove(): void;
}

/** A space cannot be part of an encoded id. */
const prefixOf = (id: string): string => `${fileNameOf(id)} `;

export function spool(id: string, call: ToolCall): void {
  stateFile<ToolCall>(`${prefixOf(id)}${call.at}-${process.pid}`, hookFolder("spool")).write(call);
}

/** Oldest first. Each is read only when it is reached, since another hook may take it in meanwhile. */
export function* spooled(id: string): Generator<Spooled> {
  const files = namesIn("spool").filter(
    (file) => file.startsWith(prefixOf(id)) && file.endsWith(".json"),
  );
  for (const name of files.sort().map((file) => file.slice(0, -".json".length))) {
    const { read, remove } = stateFile<ToolCall>(name, hookFolder("spool"));
    const call = read();
    if (call) yield { ...call, name, remove };
  }
}
