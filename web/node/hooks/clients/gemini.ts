import { join } from "node:path";
import { type Client, userFolder } from "./client.ts";

export const gemini: Client = {
  settingsFile: ".gemini/settings.json",
  userSettingsFile: () => join(userFolder("GEMINI_CLI_HOME", ""), ".gemini/settings.json"),
  expandsVariables: true,
  steps: ["Restart Gemini CLI. It skips a project's own hooks until you trust the folder."],
  events: {
    SessionStart: { means: "start" },
    BeforeAgent: { means: "prompt" },
    AfterTool: { means: "tool" },
    AfterAgent: { means: "stop" },
    SessionEnd: { means: "end" },
  },
  timeoutUnitsPerSecond: 1000,
  todoTool: { name: "write_todos", rows: "todos", title: "description" },
  planTools: { enter: "enter_plan_mode", exit: "exit_plan_mode" },
  shellTool: "run_shell_command",
  editTools: ["replace", "write_file"],
  readOnlyTools: [
    "activate_skill",
    "ask_user",
    "complete_task",
    "get_internal_docs",
    "glob",
    "google_web_search",
    "grep_search",
    "invoke_agent",
    "list_directory",
    "read_file",
    "read_many_files",
    "web_fetch",
  ],
  echoes: true,
  noAnswer: "[no response text]",
};
