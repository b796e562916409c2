import { join } from "node:path";
import { type Client, userFolder } from "./client.ts";

export const codex: Client = {
  settingsFile: ".codex/hooks.json",
  userSettingsFile: () => join(userFolder("CODEX_HOME", ".codex"), "hooks.json"),
  projectFolder: '"./$(git rev-parse --show-cdup 2>/dev/null)"',
  steps: [
    "In Codex, trust this project and approve the hooks in /hooks. Until then it skips them in silence.",
    "For nudges about open to-dos, set tools.update_plan.enabled = true in Codex's config.toml.",
  ],
  events: {
    SessionStart: { means: "start" },
    UserPromptSubmit: { means: "prompt" },
    PostToolUse: { means: "tool" },
    SubagentStart: { means: "child_started" },
    SubagentStop: { means: "child_ended" },
    Stop: { means: "stop" },
    // It gives these two 1 s, and warns of a timeout over 3.
    Interrupt: { means: "interrupt", timeout: 3 },
    SessionEnd: { means: "end", timeout: 3 },
  },
  timeoutUnitsPerSecond: 1,
  todoTool: { name: "update_plan", rows: "plan", title: "step" },
  shellTool: "Bash",
  editTools: ["apply_patch", "Edit", "Write"],
  closeTools: ["close_agent", "interrupt_agent"],
  readOnlyTools: [
    "followup_task",
    "list_agents",
    "list_mcp_resource_templates",
    "list_mcp_resources",
    "read_mcp_resource",
    "request_user_input",
    "resume_agent",
    "send_input",
    "send_message",
    "spawn_agent",
    "tool_search",
    "view_image",
    "wait_agent",
    "web_search",
  ],
};
