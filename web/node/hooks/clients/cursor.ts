// Cursor sends its own payloads, also to the hooks that it finds in Claude Code's settings.
import { homedir } from "node:os";
import { join } from "node:path";
import { type Fields, textOf } from "../fields.ts";
import { hookFile } from "../files.ts";
import { lastRows, textIn } from "../transcript.ts";
import type { Client } from "./client.ts";

/** Its stop also comes when the turn did not complete, and those are other events to us. */
const ENDINGS: Fields = { aborted: "aborted", error: "failed" };

export const cursor: Client = {
  settingsFile: ".cursor/hooks.json",
  userSettingsFile: () => join(homedir(), ".cursor/hooks.json"),
  // Without this it ends the turn after five blocks, and tells no one.
  layout: { timeoutKey: "timeout", extra: { stop: { loop_limit: null } } },
  steps: [
    'Trust this folder in Cursor. It shows no message from a hook, so set "notify" in afterturn.yaml to hear when work needs you.',
  ],

  isCalling: (payload) => "conversation_id" in payload,
  normalize(payload) {
    const { conversation_id, workspace_roots, status } = payload;
    const given = textOf(payload.hook_event_name).replace("UserPromptSubmit", "beforeSubmitPrompt");
    const event = given.replace(/^./, (letter) => letter.toLowerCase());
    return {
      ...payload,
      hook_event_name: (event === "stop" && ENDINGS[textOf(status)]) || event,
      session_id: conversation_id ?? payload.session_id,
      cwd: payload.cwd || (Array.isArray(workspace_roots) ? workspace_roots[0] : undefined),
      error: payload.error ?? "Cursor reported an error",
    };
  },
  async answerAt({ session_id, generation_id, transcript_path }) {
    const kept = hookFile<Fields>("answers", textOf(session_id)).read();
    if (kept && kept.generation_id === generation_id) return textOf(kept.text);
    // Claude Code's settings have no event for an answer.
    const last = lastRows(transcript_path).findLast(({ role }) => role);
    return last?.role === "assistant" ? textIn(last.message) : "";
  },
  print({ reason }, means) {
    return JSON.stringify(means === "prompt" ? { continue: true } : { followup_message: reason });
  },

  events: {
    beforeSubmitPrompt: { means: "prompt" },
    postToolUse: { means: "tool" },
    postToolUseFailure: { means: "tool" },
    afterAgentResponse: { means: "answer" },
    stop: { means: "stop" },
    sessionEnd: { means: "end" },
    aborted: { means: "interrupt", isOptional: true },
    failed: { means: "error", isOptional: true },
  },
  timeoutUnitsPerSecond: 1,
  shellTool: "Shell",
  editTools: ["Delete", "Edit", "EditNotebook", "StrReplace", "Write"],
  readOnlyTools: [
    "Glob",
    "Grep",
    "Read",
    "ReadLints",
    "SemanticSearch",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
  ],
};
