// Runs inside OpenCode, and reports its events to the hook's command. Nothing there can block a stop,
// so the agent is sent back with a new prompt once its session is idle.
import { spawn } from "node:child_process";
import { text as readAll } from "node:stream/consumers";
import type { Fields } from "../fields.ts";
import type { Reply } from "./client.ts";

// What is used of the types in @opencode-ai/plugin.
interface Part {
  id?: string;
  type: string;
  text?: string;
  synthetic?: boolean;
}
interface Message {
  id: string;
  role: string;
  mode?: string;
  providerID?: string;
  modelID?: string;
  variant?: string;
  summary?: unknown;
  error?: { name: string; data?: { message?: string } };
}
type Call<Args, Data = unknown> = (
  args: { path: { id: string } } & Args,
) => Promise<{ data?: Data; error?: unknown }>;
interface Context {
  directory: string;
  client: {
    session: {
      get: Call<unknown, { parentID?: string }>;
      messages: Call<{ query: { limit: number } }, { info: Message; parts: Part[] }[]>;
      promptAsync: Call<{ body: Fields }>;
    };
    tui: { showToast(args: { body: Fields }): Promise<unknown> };
  };
}

const TOAST_MS = 30_000;

const wordsOf = (parts: Part[]): string =>
  parts
    .flatMap(({ type, text, synthetic }) => (type === "text" && !synthetic ? [text] : []))
    .join("\n");

/** `command` is the hook's, and runs in the folder `cwd`. */
export function plugin({ client, directory }: Context, command: string, cwd: URL) {
  const roots = new Map<string, string>();
  /** For each conversation, the last message that a stop was reported for. */
  const stops = new Map<string, string>();
  const closing = new AbortController();

  const tell = (message: string) =>
    client.tui.showToast({ body: { message, variant: "warning", duration: TOAST_MS } });

  /** The conversation that a session belongs to. A child's is its first ancestor's. */
  async function rootOf(id: string): Promise<string> {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id) ?? id;
  }

  async function report(id: string, event: string, fields: Fields = {}): Promise<Reply> {
    const signal = event === "Stop" ? closing.signal : undefined;
    try {
      const session_id = await rootOf(id);
      const agent_id = session_id === id ? undefined : id;
      const child = spawn("sh", ["-c", `exec ${command}`], {
        cwd,
        signal,
        stdio: ["pipe", "pipe", "ignore"],
      });
      // Either fault leaves the output empty, which is then reported.
      child.on("error", () => {}).stdin.on("error", () => {});
      child.stdin.end(
        JSON.stringify({ hook_event_name: event, session_id, agent_id, cwd: directory, ...fields }),
      );
      const reply: Reply = JSON.parse(await readAll(child.stdout));
      if (reply.systemMessage) await tell(reply.systemMessage);
      return reply;
    } catch (error) {
      if (!closing.signal.aborted)
        await tell(`Afterturn's hook failed, so work may go unchecked: ${error}`);
      return {};
    }
  }

  async function onIdle(id: string): Promise<unknown> {
    if ((await rootOf(id)) !== id) return;
    const last = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(
      -1,
    );
    // A session also becomes idle twice after an abort, and after a compaction.
    if (last?.info.role !== "assistant" || last.info.summary || stops.get(id) === last.info.id)
      return;
    stops.set(id, last.info.id);
    const { error, mode, providerID, modelID, variant } = last.info;
    if (error?.name === "MessageAbortedError") return report(id, "Interrupt");
    if (error) return report(id, "StopFailure", { error: error.data?.message ?? error.name });
    const stop = { last_assistant_message: wordsOf(last.parts), permission_mode: mode };
    const { reason } = await report(id, "Stop", stop);
    if (!reason) return;
    const parts = [{ type: "text", text: reason, synthetic: true }];
    const body = { parts, agent: mode, model: { providerID, modelID }, variant };
    const sent = await client.session.promptAsync({ path: { id }, body });
    if (sent.error) await report(id, "StopFailure", { error: "the agent could not be sent back" });
  }

  return {
    async "chat.message"({ sessionID }: { sessionID: string }, { parts }: { parts: Part[] }) {
      if (parts.every(({ synthetic }) => synthetic)) return;
      const reply = await report(sessionID, "UserPromptSubmit", { prompt: wordsOf(parts) });
      const text = reply.hookSpecificOutput?.additionalContext;
      const model = parts.findLast(({ type }) => type === "text");
      if (text && model) parts.push({ ...model, id: `${model.id}a`, text, synthetic: true });
    },
    async "tool.execute.after"({
      sessionID,
      tool,
      args,
    }: {
      sessionID: string;
      tool: string;
      args?: Fields;
    }) {
      const { command, todos, filePath: file_path } = args ?? {};
      await report(sessionID, "PostToolUse", {
        tool_name: tool,
        tool_input: { command, todos, file_path },
      });
    },
    async event({ event }: { event: { type: string; properties: { sessionID: string } } }) {
      if (event.type === "session.idle") await onIdle(event.properties.sessionID);
    },
    async dispose() {
      closing.abort();
      await Promise.all([...new Set(roots.values())].map((id) => report(id, "SessionEnd")));
    },
  };
}
