// `afterturn hook CLIENT`: turns the payload of a client's hook into one event for the conversation's
// workstream, and the decision into the client's reply. Only a stop runs checks (stop.ts).
//
// It needs the payload on standard input. It always prints a reply and exits with 0, so a fault here
// lets the agent stop and is shown to the person once. It starts for every tool call, so it is
// bundled, and it imports what a decision needs (decide.ts) only for the events that lead to one.
import { readFileSync, writeFileSync } from "node:fs";
import { messageOf } from "../../host/errors.ts";
import { BACKGROUND_FLAG, NOTIFY_FLAG } from "../runtime/flags.ts";
import { type Client, eventNamed, type Meaning, type Reply } from "./clients/client.ts";
import {
  CLIENT_NAMES,
  CLIENTS,
  callerOf,
  DEFAULT_TIMEOUT_SECONDS,
  isClientName,
} from "./clients.ts";
import { type Fields, fieldsOf, textOf } from "./fields.ts";
import { aliasOf, hookFile } from "./files.ts";
import { editedFolderOf, eventOf, toolEvent } from "./payload.ts";
import { spool } from "./spool.ts";

/** What is known of a call so far, for replying to one that fails halfway. */
interface Call {
  client?: Client;
  session?: string;
  means?: Meaning;
  faults: unknown[];
}

export async function hook([name = "", ...flags]: string[]): Promise<never> {
  if (name === BACKGROUND_FLAG || name === NOTIFY_FLAG) {
    return (await import("./detached.ts")).detached(name, flags[0] ?? "");
  }
  // `run` or a board is driving this agent, and decides for itself.
  const isDriven = Boolean(process.env.AFTERTURN_WORKSTREAM);
  if (flags.includes("--plugin")) {
    return exitWith(isDriven ? "" : new URL("./clients/opencode-plugin.js", import.meta.url).href);
  }
  const call: Call = { faults: [] };
  let reply: Reply = {};
  try {
    const input = readFileSync(0);
    if (!isDriven) reply = await answer(call, name, flags, parsePayload(input));
  } catch (error) {
    call.faults.push(error);
  }
  if (call.faults.length > 0)
    reply = await withFault(reply, call.session, messageOf(call.faults.at(-1)));
  return exitWith(call.client?.print?.(reply, call.means) ?? JSON.stringify(reply));
}

function exitWith(output: string): never {
  try {
    writeFileSync(1, `${output}\n`);
  } finally {
    process.exit(0);
  }
}

async function answer(call: Call, name: string, flags: string[], sent: Fields): Promise<Reply> {
  if (!isClientName(name))
    throw new Error(`"${name}" is not a client; use ${CLIENT_NAMES.join(", ")}`);
  const caller = callerOf(name, sent);
  const client = CLIENTS[caller];
  call.client = client;
  const payload = client.normalize?.(sent) ?? sent;
  const id = `${caller}-${required(payload, "session_id")}`;
  call.session = id;
  call.means = client.events[required(payload, "hook_event_name")]?.means;
  const place = { cwd: textOf(payload.cwd) || process.cwd(), isUserHook: flags.includes("--user") };

  if (call.means === "tool") {
    const [event, edited] = [toolEvent(client, payload), editedFolderOf(payload)];
    if (event) spool(aliasOf(id).read() ?? id, { ...place, event, edited, at: Date.now() });
    return {};
  }
  const lastAnswer = hookFile("answers", textOf(payload.session_id));
  if (call.means === "answer") {
    lastAnswer.write({ generation_id: payload.generation_id, text: payload.text });
    return {};
  }
  if (call.means !== "stop" && eventNamed(client, "answer")) lastAnswer.remove();
  const event = await eventOf(client, payload, timeoutIn(flags));
  if (!event) return {};
  const session = {
    ...place,
    id,
    client,
    settingsFile: CLIENTS[name].settingsFile,
    copy: [process.argv[1], name, place.isUserHook].join(" "),
    wasInterrupted: () => client.wasInterrupted?.(payload) ?? false,
    onFault: (fault: unknown) => void call.faults.push(fault),
  };
  return (await import("./decide.ts")).decide(session, event);
}

function timeoutIn(flags: string[]): number {
  const given = /--timeout(?:[ =](\S*))?/.exec(flags.join(" "));
  if (!given) return DEFAULT_TIMEOUT_SECONDS;
  if (/^[1-9]\d{0,5}$/.test(given[1] ?? "")) return Number(given[1]);
  throw new Error("--timeout needs a whole number of seconds");
}

function parsePayload(input: Uint8Array): Fields {
  try {
    return fieldsOf(JSON.parse(new TextDecoder().decode(input)));
  } catch {
    throw new Error("standard input does not hold the client's JSON");
  }
}

function required(payload: Fields, field: string): string {
  const value = textOf(payload[field]);
  if (!value) throw new Error(`the payload has no ${field}`);
  return value;
}

async function withFault(reply: Reply, id: string | undefined, cause: string): Promise<Reply> {
  const { recordFault } = await import("./faults.ts");
  if (!recordFault(id, cause)) return reply;
  const notice = `Afterturn's hook failed, so work may go unchecked: ${cause}`;
  return { ...reply, systemMessage: [reply.systemMessage, notice].join("\n").trim() };
}
