// Which conversation a workstream's client is in. Like the client's own transcript, it belongs to
// this machine, and it is written as soon as it is known, so that it outlasts a turn that is cut off.
import { z } from "zod";
import { stateFile } from "../state-file.ts";
import type { Usage } from "./preset.ts";

const Conversation = z.object({
  client: z.string(),
  id: z.string(),
  /** The running totals that have been counted already. */
  counted: z.record(z.string(), z.number()),
});
export type Conversation = z.infer<typeof Conversation>;

export function conversationFile(workstream: string, stateDir?: string) {
  const file = stateFile<Conversation>(`conversations/${encodeURIComponent(workstream)}`, stateDir);
  // A missing or damaged file only means a new conversation, since each prompt states the task.
  return { ...file, read: () => Conversation.safeParse(file.read()).data };
}

/** What running totals have gained. If any has fallen, the client has begun to count anew. */
export function since(counted: Usage, totals: Usage): Usage {
  const gains = Object.entries(totals).map(
    ([name, total]) => [name, total - (counted[name] ?? 0)] as const,
  );
  return gains.some(([, gain]) => gain < 0) ? totals : Object.fromEntries(gains);
}
