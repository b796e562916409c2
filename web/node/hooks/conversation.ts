// Commits one event to a conversation's workstream.

import type { Policy, StoredWorkstream } from "../../../pkg/types.js";
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { redactJson, registerModelKey } from "../processes/secrets.ts";
import { commitToWorkstream, killLeftovers, previewEcho } from "../runtime/commit.ts";
import type { Submitter, WorkstreamConfig } from "../runtime/config.ts";
import { notifierPlace } from "../runtime/machine.ts";
import { PIN_WARNING, pinsDiffer } from "../runtime/pinning.ts";
import { localPolicy } from "../runtime/policy.ts";
import { projectAt } from "../runtime/project.ts";
import { keyOf } from "../runtime/store.ts";
import { type Client, eventNamed, type Reply } from "./clients/client.ts";
import type { ConversationEvent } from "./payload.ts";

export interface Conversation {
  id: string;
  client: Client;
  /** The project's folder. */
  root: string;
  /** For a fault that does not keep the event from being decided. */
  onFault(error: unknown): void;
}

/** No conversation belongs here, so the core reads no fact for an event from this place. */
const OUTSIDE = "caller:hook";

/** These break off whatever is under way, and never start a workstream. */
export const ENDINGS = ["interrupt", "hook_error", "hook_end"];

/** A place for each conversation, or one hook would run another's checks. */
export function homeOf(
  store: Store,
  id: string,
  root: string,
  currentPolicy = () => localPolicy(root, undefined),
): Pick<Submitter, "place"> & { config: WorkstreamConfig } {
  const lastRun = async () => (await import("./last-run.ts")).lastRunOf(root).read();
  const traits = { hooked: true, cwd: root, notifier: notifierPlace(root) };
  const othersEditing = async ({ since }: { since: number }) =>
    (await import("./neighbours.ts")).othersEditing(store, id, root, since);
  const project = projectAt(root);
  const config = { pinned: true, currentPolicy, traits, project, lastRun, othersEditing };
  return { place: `${OUTSIDE}-${id}`, config };
}

export async function report(
  store: Store,
  conversation: Conversation,
  stored: StoredWorkstream | undefined,
  reported: ConversationEvent,
  eventId?: string,
): Promise<Reply> {
  const { id, root, onFault } = conversation;
  const view = () => viewOf(store, "workstream", keyOf(id));
  if (!stored && ENDINGS.includes(reported.type)) return {};
  registerModelKey(stored?.policy.post_task);
  // The client ran the agent, so its words have not been through `runProcess`.
  const event = reported.type === "tool_used" ? reported : redactJson(reported);
  const { place, config } = homeOf(store, id, root, currentPolicy);
  const { traits } = config;
  const outsider: Submitter = { store, place: OUTSIDE, config: { traits } };
  // A stop's hook that was killed has left its checks running.
  const endOrphanedChecks = () =>
    killLeftovers({ store, place, config: { traits, pinned: true } }, id);
  if (event.type !== "hook_prompt" && event.type !== "hook_stop") {
    await commitToWorkstream(outsider, id, event, { eventId });
    if (ENDINGS.includes(event.type)) await endOrphanedChecks();
    return {};
  }

  let file: Policy | undefined;
  let fileFault: unknown;
  async function currentPolicy(): Promise<Policy> {
    try {
      file = await localPolicy(root, undefined);
      registerModelKey(file.post_task);
      return file;
    } catch (error) {
      fileFault = error;
      throw error;
    }
  }
  const differsFrom = async (policy: Policy) => pinsDiffer((await view())?.policy ?? {}, policy);
  try {
    if (event.type === "hook_stop") {
      const { answerStop } = await import("./stop.ts");
      const hasPolicyChanged = async () => differsFrom(await localPolicy(root, undefined));
      return await answerStop({ ...conversation, store, place, config, hasPolicyChanged }, event);
    }
    const wasRedacted = reported.type === "hook_prompt" && reported.text !== event.text;
    const echo =
      stored && wasRedacted && (await previewEcho(outsider, id, reported)) ? true : undefined;
    const { background } = await commitToWorkstream(
      { store, place, config },
      id,
      { ...event, echo },
      { adopt: true },
    );
    await endOrphanedChecks();
    if (fileFault) onFault(fileFault);
    const warnings =
      file && (await differsFrom(file))
        ? [`${PIN_WARNING} "afterturn why ${id}" shows it. Run: afterturn resume ${id} --repin`]
        : [];
    if (!background && warnings.length === 0) return {};
    const { backgroundNotices, toPerson } = await import("./notices.ts");
    return {
      ...toPerson([...backgroundNotices(background), ...warnings]),
      ...(background?.for_agent && {
        hookSpecificOutput: {
          hookEventName: eventNamed(conversation.client, "prompt"),
          additionalContext: background.for_agent,
        },
      }),
    };
  } catch (error) {
    // It names the file and the line, which the core's refusal only repeats.
    throw fileFault ?? error;
  }
}
