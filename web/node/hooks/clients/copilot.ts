// Under Claude Code's names for events, Copilot CLI also uses its names for fields and tools.
import { join } from "node:path";
import { type Fields, fieldsOf, textOf } from "../fields.ts";
import { lastRows } from "../transcript.ts";
import { type Client, userFolder } from "./client.ts";

const FLUSH_MS = 3_000;
const POLL_MS = 25;

export const copilot: Client = {
  settingsFile: ".github/hooks/afterturn.json",
  userSettingsFile: () => join(userFolder("COPILOT_HOME", ".copilot"), "hooks/afterturn.json"),
  layout: { timeoutKey: "timeoutSec" },
  steps: ["Restart Copilot CLI. It skips a project's own hooks until you trust the folder."],

  // Claude Code inherits the variable if Copilot CLI has started it, but dates no payload.
  isCalling: ({ timestamp }) =>
    Boolean(process.env.COPILOT_CLI && (timestamp || !process.env.CLAUDECODE)),
  normalize: (payload) => ({
    ...payload,
    // A child has a session of its own.
    session_id: payload.parent_agent_id ?? payload.session_id,
    tool_input: { file_path: fieldsOf(payload.tool_input).path, ...fieldsOf(payload.tool_input) },
  }),
  answerAt,
  // It shows no `systemMessage`, but does show a line of progress.
  print: ({ systemMessage: message, ...reply }) =>
    [...(message ? [{ type: "progress", message }] : []), reply]
      .map((line) => JSON.stringify(line))
      .join("\n"),
  blockLimit: () => ({ blocks: 8, reset_by_tools: false }),

  events: {
    UserPromptSubmit: { means: "prompt" },
    PostToolUse: { means: "tool" },
    PostToolUseFailure: { means: "tool" },
    Stop: { means: "stop" },
    SessionEnd: { means: "end" },
  },
  timeoutUnitsPerSecond: 1,
  shellTool: "Bash",
  editTools: ["Edit", "Write"],
  // Not `Agent`: the tools of a child's own children do not name this session.
  readOnlyTools: [
    "AskUserQuestion",
    "fetch_copilot_cli_documentation",
    "Glob",
    "Grep",
    "list_agents",
    "list_bash",
    "Read",
    "read_agent",
    "read_bash",
    "report_intent",
    "session_store_sql",
    "skill",
    "sql",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
  ],
};

/** The transcript is written a moment after the hook starts, and until then ends in an older answer. */
async function answerAt({ transcript_path, timestamp }: Fields): Promise<string> {
  const isBehind = (rows: Fields[]) =>
    Date.parse(textOf(rows.at(-1)?.timestamp ?? 0)) < Date.parse(textOf(timestamp));
  let rows = lastRows(transcript_path);
  for (let waited = 0; isBehind(rows) && waited < FLUSH_MS; waited += POLL_MS) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    rows = lastRows(transcript_path);
  }
  const last = rows.findLast(
    ({ type, agentId }) => !agentId && /^(assistant|user)\.message$/.test(textOf(type)),
  );
  return last?.type === "assistant.message" ? textOf(fieldsOf(last.data).content) : "";
}
