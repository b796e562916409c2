// `codex exec --json`. Its errors are only sentences, so they are told apart by their words.

import { z } from "zod";
import { stopFor } from "./failure.ts";
import { type Preset, toolLine } from "./preset.ts";

const Item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent_message"), text: z.string() }),
  z.object({
    type: z.literal("command_execution"),
    command: z.string(),
    status: z.string().optional(),
  }),
  z.object({ type: z.literal("file_change"), changes: z.array(z.object({ path: z.string() })) }),
  z.object({ type: z.literal("mcp_tool_call"), tool: z.string() }),
]);

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal(["item.started", "item.completed"]), item: Item }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
  }),
]);

export const codex: Preset = {
  args: (own, id) => ["exec", ...own, "--json", ...(id ? ["resume", id] : []), "-"],
  input: (prompt) => prompt,
  runningTotals: true,
  edits: /workspace-write|danger-full-access|--(approve-for-me|yolo|dangerously-bypass-approvals)/,
  toEdit: "--sandbox workspace-write",
  read(line, report, show) {
    const event = Event.safeParse(line).data;
    switch (event?.type) {
      case "thread.started":
        report.conversation = event.thread_id;
        break;
      case "item.started":
        if (event.item.type === "command_execution") show(toolLine("shell", event.item));
        if (event.item.type === "mcp_tool_call") show(toolLine(event.item.tool));
        break;
      case "item.completed":
        if (event.item.type === "agent_message") {
          report.text = event.item.text;
          show(`${report.text}\n`);
        } else if (event.item.type === "command_execution") {
          if (event.item.status === "declined") report.denied.add("shell");
        } else if (event.item.type === "file_change") {
          for (const { path } of event.item.changes) show(toolLine("edit", { file_path: path }));
        }
        break;
      case "error":
        show(`${event.message}\n`);
        break;
      case "turn.completed":
        report.usage = event.usage;
        report.end = {};
        break;
      case "turn.failed": {
        const error = event.error.message;
        report.end = { stop: stopFor(error), error };
      }
    }
  },
};
