// Takes a conversation's spooled tool calls into its workstreams, before anything is decided.
import { core } from "../../host/core.ts";
import { hasCode } from "../../host/errors.ts";
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { keyOf } from "../runtime/store.ts";
import { type Conversation, report } from "./conversation.ts";
import { counterpartOf } from "./folders.ts";
import type { ConversationEvent } from "./payload.ts";
import { spooled, type ToolCall } from "./spool.ts";

/** Undefined for a command that only reads. */
export function eventIn({ event }: ToolCall): ConversationEvent | undefined {
  if (event.type !== "tool_used" || !event.command) return event;
  const { command } = event;
  if (core(({ is_read_only }) => is_read_only(command))) return undefined;
  const kind = core(({ edits_files }) => edits_files(command)) ? "patch" : event.kind;
  // A command may hold a whole file or a secret, so it is kept out of the journal.
  return { ...event, kind, command: undefined };
}

/** Gives the time of the last call. A hook that is killed here loses none, and repeats none. */
export async function takeInToolCalls(
  store: Store,
  own: Conversation,
): Promise<number | undefined> {
  const view = (id: string) => viewOf(store, "workstream", keyOf(id));
  const uses = new Set<string>();
  let [lastAt, last]: [number | undefined, string] = [undefined, ""];
  for (const call of spooled(own.id)) {
    const event = eventIn(call);
    const isUse = event?.type === "tool_used";
    const elsewhere = isUse ? counterpartOf(own.root, call.edited ?? call.cwd) : undefined;
    const subject = JSON.stringify([event, elsewhere]);
    // Each copy of the hook spools the call, and one use of a tool says as much as a hundred.
    if (event && subject !== last && !uses.has(subject)) {
      const stored = await view(own.id);
      const there =
        stored &&
        elsewhere &&
        (await (await import("./worktrees.ts")).enter(store, own, stored, elsewhere, lastAt));
      // One event that is refused must not keep the stop from being decided.
      await report(store, there || own, stored, event, call.name).catch((error) => {
        if (hasCode(error, "store_failed")) throw error;
        own.onFault(error);
      });
    }
    if (isUse) uses.add(subject);
    [lastAt, last] = [call.at, subject];
    call.remove();
  }
  return lastAt;
}
