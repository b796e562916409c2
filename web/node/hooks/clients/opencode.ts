// OpenCode has no hooks. Our plugin (opencode-plugin.ts) calls this one as Claude Code would.
import { join } from "node:path";
import { type Client, userFolder } from "./client.ts";

export const opencode: Client = {
  settingsFile: ".opencode/plugins/afterturn.js",
  userSettingsFile: () =>
    join(userFolder("XDG_CONFIG_HOME", ".config"), "opencode/plugins/afterturn.js"),
  layout: "plugin",
  steps: [
    'Restart OpenCode. "opencode run" exits before a stop can be checked, so use "afterturn run" for unattended work.',
  ],
  // The plugin has one command for all its events.
  events: {
    UserPromptSubmit: { means: "prompt", isOptional: true },
    PostToolUse: { means: "tool", isOptional: true },
    Stop: { means: "stop" },
    StopFailure: { means: "error", isOptional: true },
    Interrupt: { means: "interrupt", isOptional: true },
    SessionEnd: { means: "end", isOptional: true },
  },
  timeoutUnitsPerSecond: 1,
  todoTool: { name: "todowrite", rows: "todos", title: "content" },
  shellTool: "bash",
  editTools: ["apply_patch", "edit", "multiedit", "patch", "write"],
  readOnlyTools: [
    "codesearch",
    "glob",
    "grep",
    "list",
    "lsp",
    "question",
    "read",
    "skill",
    "task",
    "todoread",
    "webfetch",
    "websearch",
  ],
};
