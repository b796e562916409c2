import { join } from "node:path";
import { lastRows, textIn } from "../transcript.ts";
import { type Client, userFolder } from "./client.ts";

export const claude: Client = {
  settingsFile: ".claude/settings.json",
  userSettingsFile: () => join(userFolder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is for the shell
  projectFolder: '"${CLAUDE_PROJECT_DIR:-.}"',
  steps: [
    "Restart Claude Code, which must be 2.1.78 or later. It skips hooks when started with --bare.",
    "For nudges about open to-dos, set CLAUDE_CODE_ENABLE_TODO_TOOLS=1.",
  ],
  wasInterrupted({ transcript_path }) {
    const rows = lastRows(transcript_path);
    const sinceAnswer = rows.slice(rows.findLastIndex(({ type }) => type === "assistant") + 1);
    return sinceAnswer.some(({ message }) =>
      textIn(message).startsWith("[Request interrupted by user"),
    );
  },
  blockLimit() {
    const given = process.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP ?? "";
    const blocks = /^\d{1,9}$/.test(given) ? Number(given) : 8;
    return blocks > 0 ? { blocks, reset_by_tools: true } : undefined;
  },
  events: {
    SessionStart: { means: "start" },
    UserPromptSubmit: { means: "prompt" },
    PostToolUse: { means: "tool" },
    // A command may write files before it fails.
    PostToolUseFailure: { means: "tool", matcher: "Bash|PowerShell" },
    Stop: { means: "stop" },
    StopFailure: { means: "error" },
    // Before 2.1.101, an event that it does not know voids the whole file.
    Interrupt: { means: "interrupt", isOptional: true },
    SessionEnd: { means: "end", timeout: 10 },
  },
  timeoutUnitsPerSecond: 1,
  todoTool: { name: "TodoWrite", rows: "todos", title: "content" },
  taskTools: { create: "TaskCreate", update: "TaskUpdate" },
  shellTool: "Bash",
  editTools: ["Edit", "MultiEdit", "NotebookEdit", "Write"],
  readOnlyTools: [
    "Agent",
    "AskUserQuestion",
    "CronList",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "ListAgents",
    "ListMcpResourcesTool",
    "LSP",
    "Read",
    "ReadMcpResourceDirTool",
    "ReadMcpResourceTool",
    "ReadNotifications",
    "SendMessage",
    "SendUserMessage",
    "SubagentHandback",
    "TaskGet",
    "TaskList",
    "TaskStop",
    "ToolSearch",
    "WaitForMcpServers",
    "WebFetch",
    "WebSearch",
  ],
  childTypes: /^(?!monitor).*(agent|workflow|teammate|cloud|mcp)/i,
};
