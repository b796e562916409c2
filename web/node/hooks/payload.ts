// From a client's payload to a small event.
import type { HookEvent, Todo, WorkstreamEvent } from "../../../pkg/types.js";
import type { Client } from "./clients.ts";

/** What is kept of a prompt and of a title, and of the end of an answer. */
const CHARS = { prompt: 64_000, title: 300, answer: 1_000_000 };

export type Fields = Record<string, unknown>;
export type ConversationEvent = HookEvent | WorkstreamEvent;

export const fieldsOf = (value: unknown): Fields =>
  typeof value === "object" && value !== null ? (value as Fields) : {};
export const textOf = (value: unknown): string =>
  typeof value === "string" || typeof value === "number" ? String(value) : "";
const rowsOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

/** Undefined for a payload that no decision depends on. */
export function eventOf(
  client: Client,
  payload: Fields,
  timeoutSeconds: number,
): ConversationEvent | undefined {
  const means = client.events[textOf(payload.hook_event_name)]?.means;
  const child = textOf(payload.agent_id);
  const prompt = textOf(payload.prompt).slice(0, CHARS.prompt);
  if (means === "tool") return toolEvent(client, payload);
  if (means === "child_started") return { type: "child_started", child };
  // The client hands the result to the parent itself.
  if (means === "child_ended") return { type: "child_result_read", child };
  if (child) return undefined;
  switch (means) {
    case "prompt": {
      const byPerson = ["", "user", "sdk"].includes(textOf(payload.source));
      return byPerson ? { type: "hook_prompt", text: prompt } : undefined;
    }
    case "stop":
      return {
        type: "hook_stop",
        text: textOf(payload.last_assistant_message ?? payload.prompt_response).slice(
          -CHARS.answer,
        ),
        timeout_seconds: timeoutSeconds,
        awaited: rowsOf(payload.background_tasks)
          .filter(({ type }) => client.childTypes?.includes(textOf(type)))
          .map(({ id }) => textOf(id)),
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

function toolEvent(
  { todoTool, taskTools, shellTool, readOnlyTools }: Client,
  payload: Fields,
): ConversationEvent | undefined {
  const name = textOf(payload.tool_name);
  const [input, response] = [fieldsOf(payload.tool_input), fieldsOf(payload.tool_response)];
  const failed = Boolean(response.error) || response.success === false;
  switch (name) {
    case todoTool.name: {
      // A child's to-do list is not its parent's.
      if (failed || payload.agent_id || !Array.isArray(input[todoTool.rows])) return undefined;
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
    case shellTool:
      return { type: "tool_used", kind: "shell", command: textOf(input.command) };
    default:
      return readOnlyTools.includes(name) ? undefined : { type: "tool_used", kind: "edit", name };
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
