// From a client's payload to a small event.
import { dirname, isAbsolute } from "node:path";
import type { HookEvent, Todo, WorkstreamEvent } from "../../../pkg/types.js";
import type { Client } from "./clients/client.ts";
import { type Fields, fieldsOf, rowsOf, textOf } from "./fields.ts";

/** What is kept of a prompt and of a title, and of the end of an answer. */
const CHARS = { prompt: 64_000, title: 300, answer: 1_000_000 };

export type ConversationEvent = HookEvent | WorkstreamEvent;
/** A session that goes on from another, under a new id. */
export type Continuation = { type: "continuation"; isCleared: boolean };

/** Undefined for a payload that no decision depends on. */
export async function eventOf(
  client: Client,
  payload: Fields,
  timeoutSeconds: number,
): Promise<ConversationEvent | Continuation | undefined> {
  const means = client.events[textOf(payload.hook_event_name)]?.means;
  const child = textOf(payload.agent_id);
  const prompt = textOf(payload.prompt).slice(0, CHARS.prompt);
  if (means === "child_started") return { type: "child_started", child };
  // The client hands the result to the parent itself.
  if (means === "child_ended") return { type: "child_result_read", child };
  if (child && means === "interrupt")
    return { type: "hook_child_closed", target: child, was_running: false };
  if (child) return undefined;
  switch (means) {
    case "start": {
      const source = textOf(payload.source);
      const goesOn = ["clear", "compact"].includes(source);
      return goesOn ? { type: "continuation", isCleared: source === "clear" } : undefined;
    }
    case "prompt": {
      const byPerson = ["", "user", "sdk"].includes(textOf(payload.source));
      return byPerson ? { type: "hook_prompt", text: prompt } : undefined;
    }
    case "stop":
      return {
        ...(await stopEvent(client, payload)),
        block_limit: client.blockLimit?.(),
        timeout_seconds: timeoutSeconds,
        prompt: client.echoes ? prompt : undefined,
      };
    case "interrupt":
      return { type: "interrupt" };
    case "error":
      return { type: "hook_error", error: textOf(payload.error) };
    case "end":
      return { type: "hook_end" };
    default:
      return undefined;
  }
}

/** An agent can edit a file in another work tree without going there. */
export function editedFolderOf({ tool_input }: Fields): string | undefined {
  const path = textOf(fieldsOf(tool_input).file_path);
  return isAbsolute(path) ? dirname(path) : undefined;
}

async function stopEvent({ childTypes, noAnswer, answerAt }: Client, payload: Fields) {
  const text = textOf(
    payload.last_assistant_message ?? payload.prompt_response ?? (await answerAt?.(payload)),
  );
  const isOver = ({ status }: Fields) => /^(completed|failed|killed|stopped)$/.test(textOf(status));
  const tasks = rowsOf(payload.background_tasks).filter((task) => !isOver(task));
  const wakes = ({ type }: Fields) => childTypes?.test(textOf(type));
  const crons = rowsOf(payload.session_crons);
  const oneShots = crons.filter(({ recurring }) => recurring === false);
  return {
    type: "hook_stop" as const,
    text: text.slice(-CHARS.answer),
    awaited: [...tasks.filter(wakes), ...oneShots].map(({ id }) => textOf(id)),
    // A command line may hold a secret.
    running: tasks
      .filter((task) => !wakes(task))
      .map(({ type, id }) => `${textOf(type)} ${textOf(id)}`),
    scheduled: crons.map(({ prompt }) => textOf(prompt)),
    planning: payload.permission_mode === "plan",
    unanswered: noAnswer !== undefined && text.trimEnd().endsWith(noAnswer),
  };
}

/** Undefined for a tool that changes neither files nor to-dos. */
export function toolEvent(
  { todoTool, taskTools, planTools, shellTool, editTools, closeTools, readOnlyTools }: Client,
  payload: Fields,
): ConversationEvent | undefined {
  const name = textOf(payload.tool_name);
  const [input, response] = [fieldsOf(payload.tool_input), fieldsOf(payload.tool_response)];
  const failed = Boolean(response.error) || response.success === false;
  // A tool's name may have its namespace in front.
  if (closeTools?.some((tool) => name.endsWith(tool))) {
    const target = textOf(input.target ?? input.id ?? input.agent_id);
    const was_running = /previous_status\W+(running|pending)/.test(
      JSON.stringify(payload.tool_response ?? ""),
    );
    return failed ? undefined : { type: "hook_child_closed", target, was_running };
  }
  switch (name) {
    case todoTool?.name: {
      // A child's to-do list is not its parent's.
      if (!todoTool || failed || payload.agent_id || !Array.isArray(input[todoTool.rows]))
        return undefined;
      const rows = rowsOf(input[todoTool.rows]).map((row) =>
        todo("", row[todoTool.title], row.status),
      );
      return { type: "hook_todos", rows, whole: true };
    }
    case taskTools?.create: {
      const { id, subject } = fieldsOf(response.task);
      return failed ? undefined : changeOf(todo(id, subject, ""));
    }
    case taskTools?.update:
      return failed ? undefined : changeOf(todo(input.taskId, input.subject, input.status));
    case planTools?.enter:
    case planTools?.exit:
      return failed ? undefined : { type: "hook_planning", is_on: name === planTools?.enter };
    case shellTool:
      return { type: "tool_used", kind: "shell", command: textOf(input.command) };
    default:
      if (readOnlyTools.includes(name)) return undefined;
      return { type: "tool_used", kind: editTools.includes(name) ? "edit" : "shell", name };
  }
}

const todo = (id: unknown, title: unknown, status: unknown): Todo => ({
  id: textOf(id),
  title: textOf(title).slice(0, CHARS.title),
  status: textOf(status),
});

const changeOf = (row: Todo): HookEvent | undefined =>
  row.id && (row.title || row.status)
    ? { type: "hook_todos", rows: [row], whole: false }
    : undefined;
