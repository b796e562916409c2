// One turn of an agent that speaks the Agent Client Protocol: start it, take up the workstream's
// session, send one prompt, and end it. Afterturn offers it no files or terminals, so it uses its own.
import { PassThrough, Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import type { AcpPermission, TurnEnd } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import { AcpReport } from "./acp-report.ts";
import { type Conversation, conversationFile, since } from "./conversation.ts";
import { isRefusal, stopFor } from "./failure.ts";
import { lineReader } from "./lines.ts";
import { appended, crashed, type LiveTurn, runAgent, type Setting, type Show } from "./process.ts";
import { resetTimeIn, secondsUntil } from "./reset-time.ts";

/** For the agent to save its session and exit, once its input has ended. */
const EXIT_MS = 5_000;
/** A command that does not speak the protocol would otherwise hold the turn until its timeout. */
const GREETING_MS = 120_000;
const AUTH_REQUIRED = -32000;

export async function acpTurn(
  allowed: AcpPermission[],
  { command, cwd, stateDir }: Setting,
  turn: LiveTurn,
  show: Show,
): Promise<TurnEnd> {
  const file = conversationFile(turn.id, stateDir);
  const report = new AcpReport(allowed, show);
  const { stream, exited, end, output } = start({ command, cwd }, turn, show);

  async function converse(agent: acp.ClientContext): Promise<TurnEnd> {
    // Not the command itself, whose arguments may hold a key.
    const client = "acp";
    const stored = file.read();
    const earlier = stored?.client === client ? stored : undefined;
    const silence = setTimeout(end, GREETING_MS);
    const { id, name } = await openSession(agent, cwd, earlier?.id, show).finally(() =>
      clearTimeout(silence),
    );
    const conversation: Conversation = id === earlier?.id ? earlier : { client, id, counted: {} };
    file.write(conversation);

    report.listenTo(id);
    // An agent takes a slash at the very start for a command.
    const prompt = [{ type: "text" as const, text: turn.message.replace(/^\s*\//, "Message: /") }];
    const response = await agent.request<acp.PromptResponse, acp.PromptRequest>("session/prompt", {
      sessionId: id,
      prompt,
    });
    // Cost is a total for the session.
    if (report.cost !== undefined) file.write({ ...conversation, counted: { cost: report.cost } });
    const cost =
      report.cost === undefined ? {} : since(conversation.counted, { cost: report.cost });
    const ending = report.endOf(response, cost);
    return report.error && /copilot/i.test(name)
      ? { ...failureOf({ message: report.error }), usage: ending.usage }
      : ending;
  }

  const connection = acp
    .client({ name: "afterturn" })
    .onNotification("session/update", ({ params }) => report.update(params))
    .onRequest("session/request_permission", ({ params }) => report.answer(params));
  const [outcome] = await Promise.allSettled([connection.connectWith(stream, converse)]);
  end();
  const exit = await exited;
  if (outcome.status === "rejected" && !(outcome.reason instanceof acp.RequestError)) {
    const ending = crashed(exit, output().trim().split("\n").at(-1), output());
    const error = `no answer over ACP (${messageOf(outcome.reason)}): ${ending.error}`;
    return { ...ending, error, ...(isRefusal(ending.error ?? "") && { stop: "refused" }) };
  }
  const ending = outcome.status === "fulfilled" ? outcome.value : failureOf(outcome.reason);
  if (ending.stop === "context_overflow") file.remove();
  return ending;
}

/** Starts the agent's process. `output` gives what it has printed that is not the protocol. */
function start(launch: Setting, turn: LiveTurn, show: Show) {
  const [input, messages] = [new PassThrough(), new PassThrough()];
  const overdue = new AbortController();
  let output = "";
  function onPlainLine(line: string): void {
    output = appended(output, `${line}\n`);
    show(`${line}\n`);
  }
  const readers = {
    stdout: lineReader(
      (line) => (line.startsWith("{") ? messages.write(`${line}\n`) : onPlainLine(line)),
      // It may have been a request, whose answer the agent would wait for.
      () => messages.destroy(new Error("it sent a message that is too long to read")),
    ),
    stderr: lineReader(onPlainLine),
  };
  const signal = AbortSignal.any([turn.signal, overdue.signal]);
  const exited = runAgent({ ...launch, input }, { ...turn, signal }, (stream, text) =>
    readers[stream].write(text),
  );
  // A failure to start is thrown where `exited` is awaited.
  void Promise.allSettled([exited]).then(() => {
    for (const reader of Object.values(readers)) reader.end();
    messages.end();
  });
  const incoming = Readable.toWeb(messages.on("error", () => {})) as ReadableStream<Uint8Array>;
  return {
    stream: acp.ndJsonStream(Writable.toWeb(input), incoming),
    exited,
    output: () => output,
    end(): void {
      input.end();
      setTimeout(() => overdue.abort(), EXIT_MS).unref();
    },
  };
}

/** Gives the agent's name, and the earlier session's id if it can go on, or else a new one's. */
async function openSession(
  agent: acp.ClientContext,
  cwd: string,
  sessionId: string | undefined,
  show: Show,
): Promise<{ id: string; name: string }> {
  const {
    protocolVersion,
    agentCapabilities: can,
    agentInfo,
  } = await agent.request("initialize", {
    protocolVersion: acp.PROTOCOL_VERSION,
  });
  if (protocolVersion !== acp.PROTOCOL_VERSION) {
    throw new Error(`it speaks version ${protocolVersion}, not ${acp.PROTOCOL_VERSION}`);
  }
  const name = agentInfo?.name ?? "";
  const place = { cwd, mcpServers: [] };
  if (sessionId && (can?.sessionCapabilities?.resume || can?.loadSession)) {
    try {
      const method = can.sessionCapabilities?.resume ? "session/resume" : "session/load";
      await agent.request(method, { ...place, sessionId });
      return { id: sessionId, name };
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      show("The conversation could not be resumed, so a new one starts.\n");
    }
  }
  return {
    id: (await agent.request<acp.NewSessionResponse>("session/new", place)).sessionId,
    name,
  };
}

/** The protocol has a code only for a missing login, so the rest are told apart by their words. */
function failureOf({
  code,
  message,
  data,
}: {
  code?: number;
  message: string;
  data?: unknown;
}): TurnEnd {
  const error = data === undefined ? message : `${message} ${JSON.stringify(data)}`;
  if (code === AUTH_REQUIRED) return { stop: "refused", error };
  const stop = stopFor(code === 429 ? `429 ${error}` : error);
  return { stop, error, retry_after_seconds: secondsUntil(resetTimeIn(error)) };
}
