// `afterturn hook CLIENT`: turns the payload of a client's hook into one event for the conversation's
// workstream, and the decision into the client's reply. Only a stop runs checks (stop.ts).
//
// It needs the payload on standard input, and the store. It always prints one JSON object and exits
// with 0, so a fault here lets the agent stop and is shown to the person once. It starts for every
// tool call, so it is bundled, and whatever a tool call does not need is imported on first use.
import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { initSync } from "../../../pkg/afterturn.js";
import { core } from "../../host/core.ts";
import { messageOf } from "../../host/errors.ts";
import { viewOf } from "../../host/views.ts";
import { NOTIFY_FLAG, sendInBackground, sendUntilDone } from "../runtime/notifications.ts";
import { keyOf, type OpenStore, openStore } from "../runtime/store.ts";
import { chooseStore, isPostgres } from "../runtime/store-choice.ts";
import { loadDriver } from "../stores/sqlite-file.ts";
import { CLIENTS, DEFAULT_TIMEOUT_SECONDS, isClientName } from "./clients.ts";
import { BACKGROUND_FLAG, type Reply } from "./conversation.ts";
import { editedFolderOf, eventOf, type Fields, fieldsOf, textOf } from "./payload.ts";
import { reportToSession } from "./session.ts";

/** Answers the payload on standard input. Whatever goes wrong, the agent may stop. */
export async function hook([name = "", ...flags]: string[]): Promise<never> {
  if (name === BACKGROUND_FLAG || name === NOTIFY_FLAG) return background(name, flags[0] ?? "");
  const faults: unknown[] = [];
  let id: string | undefined;
  let reply: Reply = {};
  try {
    const input = readFileSync(0);
    // `run` or a board is driving this agent, and decides for itself.
    if (!process.env.AFTERTURN_WORKSTREAM) {
      const payload = parsePayload(input);
      id = `${name}-${required(payload, "session_id")}`;
      reply = await answer(name, id, payload, flags, (fault) => faults.push(fault));
    }
  } catch (error) {
    faults.push(error);
  }
  if (faults.length > 0) reply = await withFault(reply, id, messageOf(faults.at(-1)));
  try {
    writeFileSync(1, `${JSON.stringify(reply)}\n`);
  } finally {
    process.exit(0);
  }
}

/** No one reads its output, so a fault is left for `doctor`. Its record then reads as abandoned. */
async function background(flag: string, subject: string): Promise<never> {
  const { recordFault } = await import("./faults.ts");
  const onFault = (error: unknown) => void recordFault(undefined, messageOf(error));
  try {
    chooseStore();
    await loadModule();
    const store = await openStore();
    if (flag === NOTIFY_FLAG) await sendUntilDone(store, subject, onFault);
    else {
      await (await import("./background.ts")).runInBackground(store, subject, onFault);
      const { cwd } = (await viewOf(store, "workstream", keyOf(subject))) ?? {};
      if (cwd) await sendInBackground(store, cwd, onFault);
    }
    await store.close();
  } catch (error) {
    onFault(error);
  }
  process.exit(0);
}

async function answer(
  name: string,
  id: string,
  payload: Fields,
  flags: string[],
  onFault: (error: unknown) => void,
): Promise<Reply> {
  if (!isClientName(name)) {
    throw new Error(`"${name}" is not a client; use ${Object.keys(CLIENTS).join(", ")}`);
  }
  const timeout = flags.length > 0 ? timeoutIn(flags) : DEFAULT_TIMEOUT_SECONDS;
  required(payload, "hook_event_name");
  const client = CLIENTS[name];
  const event = eventOf(client, payload, timeout);
  if (!event) return {};
  chooseStore();
  // SQLite opens while the module compiles. PostgreSQL waits until there is something to store.
  let [, store] = await Promise.all([loadModule(), isPostgres() ? undefined : openFile()]);
  try {
    if (event.type === "tool_used" && event.command) {
      const { command } = event;
      if (core(({ is_read_only }) => is_read_only(command))) return {};
      if (core(({ edits_files }) => edits_files(command))) event.kind = "patch";
      // A command may hold a whole file or a secret, so it is kept out of the journal.
      event.command = undefined;
    }
    store ??= await openStore();
    return await reportToSession(
      store,
      { id, client, cwd: textOf(payload.cwd) || ".", edited: editedFolderOf(payload), onFault },
      event,
    );
  } finally {
    await store?.close();
  }
}

function timeoutIn(args: string[]): number {
  const options = { timeout: { type: "string" } } as const;
  const { timeout = DEFAULT_TIMEOUT_SECONDS } = parseArgs({ args, options, strict: false }).values;
  if (/^[1-9]\d{0,5}$/.test(String(timeout))) return Number(timeout);
  throw new Error("--timeout needs a whole number of seconds");
}

async function loadModule(): Promise<void> {
  const bytes = readFileSync(new URL("../../../pkg/afterturn_bg.wasm", import.meta.url));
  // The usual loader looks for `Response`, which makes Node load all of `fetch`.
  initSync({ module: await WebAssembly.compile(bytes) });
}

/** Opens SQLite, yielding once midway: the module's compilation needs one step on this thread. */
async function openFile(): Promise<OpenStore> {
  loadDriver();
  await new Promise(setImmediate);
  return openStore();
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
