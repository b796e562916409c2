// Work belongs to a tree, and not to a client's session id. This finds the workstreams that an event
// concerns: the session's own, which it may have taken over from the session that it continues,
// and one more for each other git work tree that the agent has entered.
import { existsSync } from "node:fs";
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { sendInBackground } from "../runtime/notifications.ts";
import { keyOf } from "../runtime/store.ts";
import { stateFile } from "../state-file.ts";
import { type Conversation, ENDINGS, type Reply, report } from "./conversation.ts";
import { counterpartOf, rootOf } from "./folders.ts";
import type { Continuation, ConversationEvent } from "./payload.ts";

/** A client starts the next session as soon as it has ended the last. */
const HANDOVER_MS = 10_000;

export interface Session extends Omit<Conversation, "root"> {
  /** Where the agent is now. */
  cwd: string;
  /** The folder of the file that its tool has just written. */
  edited?: string;
}

const fileFor = <T>(kind: string, name: string) =>
  stateFile<T>(`hooks/${kind}/${encodeURIComponent(name).slice(-200)}`);
/** The workstream that a session has taken over. */
const aliasOf = (id: string) => fileFor<string>("sessions", id);
const lastEndIn = (root: string) => fileFor<{ id: string; at: number }>("ends", root);

export async function reportToSession(
  store: Store,
  session: Session,
  event: ConversationEvent | Continuation,
): Promise<Reply> {
  const id = aliasOf(session.id).read() ?? session.id;
  const stored = await viewOf(store, "workstream", keyOf(id));
  const own = { ...session, id, root: stored?.cwd ?? rootOf(session.client, session.cwd) };
  if (event.type === "continuation") return stored ? {} : takeOver(store, own, event);
  if (event.type === "hook_end") lastEndIn(own.root).write({ id, at: Date.now() });

  const elsewhere = counterpartOf(own.root, session.edited ?? session.cwd);
  const concernsAll = ["hook_prompt", "hook_stop", ...ENDINGS].includes(event.type);
  if (!stored || !(elsewhere || concernsAll)) return reportAndNotify(store, own, stored, event);
  if (elsewhere) {
    const there = await (await import("./worktrees.ts")).enter(store, own, stored, elsewhere);
    if (event.type === "tool_used") return reportTo(store, there, event);
  }
  const reply = await reportAndNotify(store, own, stored, event);
  return concernsAll ? withOtherTrees(store, own, event, reply) : reply;
}

async function reportAndNotify(...args: Parameters<typeof report>): Promise<Reply> {
  const [store, { root, onFault }, , event] = args;
  const reply = await report(...args);
  if (event.type !== "tool_used") await sendInBackground(store, root, onFault).catch(onFault);
  return reply;
}

async function reportTo(store: Store, conversation: Conversation, event: ConversationEvent) {
  return reportAndNotify(
    store,
    conversation,
    await viewOf(store, "workstream", keyOf(conversation.id)),
    event,
  );
}

/** The first block is the reply. The person hears from every tree up to that one. */
async function withOtherTrees(
  store: Store,
  own: Conversation,
  event: ConversationEvent,
  first: Reply,
) {
  let reply = first;
  const { items } = await store.list({ prefix: keyOf(`${own.id}@`), limit: 100 });
  for (const { key, summary } of items) {
    const root: string = JSON.parse(summary).dir;
    if (reply.decision || !existsSync(root)) continue;
    const { reason, systemMessage, ...rest } = await reportTo(
      store,
      { ...own, id: key.slice(keyOf("").length), root },
      event,
    );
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
  const candidates = await unfinishedIn(store, own.root, own.id.replace(/-.*/s, "-"));
  const id =
    ended && Date.now() - ended.at < HANDOVER_MS
      ? ended.id
      : candidates[0]?.key.slice(keyOf("").length);
  if (!id || !(await store.load(keyOf(id)))) return {};
  aliasOf(own.id).write(id);
  // The agent has forgotten its to-dos, as a person who clears means it to.
  return isCleared ? reportTo(store, { ...own, id }, { type: "hook_cleared" }) : {};
}
