// How the clients differ. All three send JSON on standard input and read the same reply.

/**
 * No client tells a hook its timeout. So the stop's command is `hook CLIENT --timeout SECONDS`,
 * with the number that stands beside it in the settings. Other events run no check, and need neither.
 */
export const DEFAULT_TIMEOUT_SECONDS = 600;

/** What a client's event means to us. */
export type Meaning =
  | "start"
  | "prompt"
  | "tool"
  | "stop"
  | "child_started"
  | "child_ended"
  | "interrupt"
  | "error"
  | "end";

export interface Client {
  /** From the project's root. */
  settingsFile: string;
  /** The events that we need, by the client's names. Without a matcher, one fires for every tool. */
  events: Record<string, { means: Meaning; matcher?: string }>;
  stopEvent: string;
  /** What `timeout` in the settings is for one second. */
  timeoutUnitsPerSecond: number;
  /** The tool that replaces the to-do list: where its input has the rows, and a row its title. */
  todoTool: { name: string; rows: string; title: string };
  /** Tools that create one task, and that change one by its id. */
  taskTools?: { create: string; update: string };
  /** For a client whose stops do not say that it is in plan mode. */
  planTools?: { enter: string; exit: string };
  /** Its input has a `command`. */
  shellTool: string;
  /** Tools that are made for editing. Others, such as an MCP server's, may or may not edit. */
  editTools: string[];
  /** Tools that stop a child, which then does not report its end. */
  closeTools?: string[];
  /** Tools that change no file. Starting a child is one, since the child's own tools are reported. */
  readOnlyTools: string[];
  /** The types of `background_tasks` whose end wakes the agent. A dev server is not among them. */
  childTypes?: RegExp;
  /** What it gives as the answer when it stops after an error of the model's API. */
  noAnswer?: string;
  /** A blocked stop comes back as a prompt, and each answer repeats the ones before it. */
  echoes?: boolean;
}

export const CLIENTS = {
  claude: {
    settingsFile: ".claude/settings.json",
    events: {
      SessionStart: { means: "start" },
      UserPromptSubmit: { means: "prompt" },
      PostToolUse: { means: "tool" },
      // A command may write files before it fails.
      PostToolUseFailure: { means: "tool", matcher: "Bash|PowerShell" },
      Stop: { means: "stop" },
      StopFailure: { means: "error" },
      Interrupt: { means: "interrupt" },
      SessionEnd: { means: "end" },
    },
    stopEvent: "Stop",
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
  },
  codex: {
    settingsFile: ".codex/hooks.json",
    events: {
      SessionStart: { means: "start" },
      UserPromptSubmit: { means: "prompt" },
      PostToolUse: { means: "tool" },
      SubagentStart: { means: "child_started" },
      SubagentStop: { means: "child_ended" },
      Stop: { means: "stop" },
      Interrupt: { means: "interrupt" },
      SessionEnd: { means: "end" },
    },
    stopEvent: "Stop",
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
  },
  gemini: {
    settingsFile: ".gemini/settings.json",
    events: {
      SessionStart: { means: "start" },
      BeforeAgent: { means: "prompt" },
      AfterTool: { means: "tool" },
      AfterAgent: { means: "stop" },
      SessionEnd: { means: "end" },
    },
    stopEvent: "AfterAgent",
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
  },
} satisfies Record<string, Client>;

export type ClientName = keyof typeof CLIENTS;

export const isClientName = (name: string): name is ClientName => Object.hasOwn(CLIENTS, name);

export const promptEventOf = ({ events }: Client): string =>
  Object.keys(events).find((name) => events[name]?.means === "prompt") ?? "";
