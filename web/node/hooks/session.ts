// Work belongs to a tree, and not to a client's session id. This finds the workstreams that an event
// concerns: the session's own, which it may have taken over from the session that it continues,
// and one more for each other git work tree that the agent has entered.
import { existsSync } from "node:fs";
import type { Store } from "../../host/store.ts";
import { summariesOf, viewOf } from "../../host/views.ts";
import { sendInBackground } from "../runtime/notifications.ts";
import { idOf, keyOf } from "../runtime/store.ts";
import type { Reply } from "./clients/client.ts";
import { type Conversation, ENDINGS, report } from "./conversation.ts";
import { isFirstCopy } from "./copies.ts";
import { aliasOf, hookFile, sweepHookFiles } from "./files.ts";
import { counterpartOf, rootOf } from "./folders.ts";
import { takeInToolCalls } from "./intake.ts";
import type { Continuation, ConversationEvent } from "./payload.ts";
import { spooled } from "./spool.ts";

/** A client starts the next session as soon as it has ended the last. */
const HANDOVER_MS = 10_000;

export interface Session extends Omit<Conversation, "root"> {
  /** Where the agent is now. */
  cwd: string;
  /** Where a project keeps this hook, which marks its folder. */
  settingsFile: string;
  isUserHook: boolean;
  /** Tells this copy of the hook from others. */
  copy: string;
  wasInterrupted(): boolean;
}

const lastEndIn = (root: string) => hookFile<{ id: string; at: number }>("ends", root);

export async function reportToSession(
  store: Store,
  session: Session,
  event: ConversationEvent | Continuation,
): Promise<Reply> {
  const id = aliasOf(session.id).read() ?? session.id;
  const view = () => viewOf(store, "workstream", keyOf(id));
  let stored = await view();
  const [firstCall] = spooled(id);
  const start = firstCall && existsSync(firstCall.cwd) ? firstCall.cwd : session.cwd;
  const own = { ...session, id, root: stored?.cwd ?? rootOf(session.settingsFile, start) };
  if (event.type === "hook_end") sweepHookFiles();
  if (session.isUserHook) {
    const { standAside } = await import("./user-hook.ts");
    const reply = await standAside(session.id, own, event, stored !== undefined);
    if (reply) return reply;
  }
  if (!isFirstCopy(session.id, session.copy, event)) return {};
  if (event.type === "continuation") return stored ? {} : takeOver(store, own, event);
  if (event.type === "hook_end") lastEndIn(own.root).write({ id, at: Date.now() });

  const lastCallAt = await takeInToolCalls(store, own);
  if (lastCallAt) stored = await view();
  if (event.type === "hook_prompt" && stored && session.wasInterrupted()) {
    await reportToAllTrees(store, own, { type: "interrupt" });
  }
  const elsewhere = counterpartOf(own.root, session.cwd);
  if (stored && elsewhere)
    await (await import("./worktrees.ts")).enter(store, own, stored, elsewhere, lastCallAt);
  const concernsAll = ["hook_prompt", "hook_stop", ...ENDINGS].includes(event.type);
  return concernsAll ? reportToAllTrees(store, own, event) : reportTo(store, own, event);
}

async function reportTo(store: Store, conversation: Conversation, event: ConversationEvent) {
  const { id, root, onFault } = conversation;
  const reply = await report(
    store,
    conversation,
    await viewOf(store, "workstream", keyOf(id)),
    event,
  );
  await sendInBackground(store, root, onFault).catch(onFault);
  return reply;
}

/** The first block is the reply. The person hears from every tree up to that one. */
async function reportToAllTrees(store: Store, own: Conversation, event: ConversationEvent) {
  const first = await reportTo(store, own, event);
  let reply = first;
  for await (const { id, dir: root } of summariesOf(store, keyOf(`${own.id}@`), Date.now())) {
    if (reply.decision || !root || !existsSync(root)) continue;
    const { reason, systemMessage, ...rest } = await reportTo(store, { ...own, id, root }, event);
    const news =
      systemMessage !== first.systemMessage && systemMessage && `${systemMessage} (In ${root}.)`;
    reply = {
      ...rest,
      ...reply,
      ...(reason && { reason: `In the work tree ${root}:\n${reason}` }),
    };
    if (news) reply.systemMessage = [reply.systemMessage, news].join("\n").trim();
  }
  return reply;
}

/** A session that has just ended here is the one that goes on. Otherwise it is the latest. */
async function takeOver(
  store: Store,
  own: Conversation,
  { isCleared }: Continuation,
): Promise<Reply> {
  const { unfinishedIn } = await import("./neighbours.ts");
  const ended = lastEndIn(own.root).read();
  const [latest] = await unfinishedIn(store, own.root, own.id.replace(/-.*/s, "-"));
  const id = ended && Date.now() - ended.at < HANDOVER_MS ? ended.id : latest && idOf(latest.key);
  if (!id || !(await store.load(keyOf(id)))) return {};
  aliasOf(own.id).write(id);
  await takeInToolCalls(store, { ...own, id });
  // The agent has forgotten its to-dos, as a person who clears means it to.
  return isCleared ? reportTo(store, { ...own, id }, { type: "hook_cleared" }) : {};
}
