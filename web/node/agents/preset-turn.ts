import { stripVTControlCharacters } from "node:util";
import type { TurnEnd } from "../../../pkg/types.js";
import { type Conversation, conversationFile, since } from "./conversation.ts";
import { isRefusal } from "./failure.ts";
import { lineReader } from "./lines.ts";
import type { Preset, Report } from "./preset.ts";
import { appended, crashed, type LiveTurn, runAgent, type Setting, type Show } from "./process.ts";
import { resetTimeIn, secondsUntil } from "./reset-time.ts";

/** A conversation's id becomes an argument, so it must not look like a flag. */
const PLAIN_ID = /^\w[\w-]{0,199}$/;

/** One turn of a client, in the workstream's conversation if that can be had, or else a new one. */
export async function presetTurn(
  preset: Preset,
  { command: [client = "", ...own], cwd, stateDir }: Setting,
  turn: LiveTurn,
  show: Show,
): Promise<TurnEnd> {
  const file = conversationFile(turn.id, stateDir);

  async function attempt(earlier?: Conversation): Promise<TurnEnd> {
    const command = [client, ...preset.args(own, earlier?.id)];
    let current: Conversation | undefined;
    const { report, exit, lastLine, output } = await listen(
      preset,
      { command, cwd },
      turn,
      show,
      (id) => {
        current = id === earlier?.id ? earlier : { client, id, counted: {} };
        file.write(current);
      },
    );
    if (earlier && !current && exit.exit_code && !turn.signal.aborted) {
      show("The conversation could not be resumed, so a new one starts.\n");
      return attempt();
    }

    let { usage } = report;
    // A client that crashes may report zeros, which are not a new start.
    if (preset.runningTotals && current && usage && Object.values(usage).some(Boolean)) {
      file.write({ ...current, counted: usage });
      usage = since(current.counted, usage);
    }
    const { end, text, resetsAt, denied } = report;
    if (end?.stop === "context_overflow") file.remove();
    if (end?.stop) {
      const isRefused = end.stop === "crashed" && isRefusal(end.error ?? "");
      const retry_after_seconds = secondsUntil(resetsAt ?? resetTimeIn(end.error ?? ""));
      return { ...end, ...(isRefused && { stop: "refused" }), usage, retry_after_seconds };
    }
    if (exit.exit_code !== 0) {
      return {
        ...crashed(exit, lastLine, output),
        ...(isRefusal(lastLine ?? "") && { stop: "refused" }),
        usage,
      };
    }
    if (end) return { text, usage, ...(denied.size > 0 && { denied_tools: [...denied] }) };
    const words = lastLine ? `, "${lastLine}"` : "";
    return { stop: "crashed", error: `${client} ended without a result${words}` };
  }

  const stored = file.read();
  return attempt(stored?.client === client && PLAIN_ID.test(stored.id) ? stored : undefined);
}

/** Runs the client once, and reads what it prints as it comes. */
async function listen(
  preset: Preset,
  launch: Setting,
  turn: LiveTurn,
  show: Show,
  onConversation: (id: string) => void,
) {
  const report: Report = { text: "", denied: new Set() };
  let lastLine: string | undefined;
  let output = "";
  const isError = (line = "") => /^error\b/i.test(line);
  function onPlainLine(line: string): void {
    const words = stripVTControlCharacters(line).trimEnd();
    output = appended(output, `${words}\n`);
    if (!words || /^\s+at /.test(words)) return;
    // Advice on usage often follows the line that names the fault.
    if (isError(words) || !isError(lastLine)) lastLine = words;
    show(`${words}\n`);
  }
  function onEvent(line: string): void {
    const { conversation } = report;
    const event = parsed(line);
    if (event === undefined) onPlainLine(line);
    else preset.read(event, report, show);
    if (report.conversation && report.conversation !== conversation) {
      onConversation(report.conversation);
    }
  }

  const readers = { stdout: lineReader(onEvent), stderr: lineReader(onPlainLine) };
  const input = preset.input(turn.message);
  const exit = await runAgent({ ...launch, input }, turn, (stream, text) =>
    readers[stream].write(text),
  );
  readers.stdout.end();
  readers.stderr.end();
  return { report, exit, lastLine, output };
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
