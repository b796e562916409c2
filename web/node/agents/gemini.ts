// `gemini -o stream-json`. Its errors are only sentences, so they are told apart by their words.

import { z } from "zod";
import { stopFor } from "./failure.ts";
import { type Preset, toolLine } from "./preset.ts";
import { appended } from "./process.ts";

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_name: z.string(), parameters: z.looseObject({}) }),
  z.object({
    type: z.literal("tool_result"),
    // Without approval, it hides the tools that write, so the model calls one that is not there.
    error: z.object({
      type: z.literal(["policy_violation", "tool_not_registered"]),
      message: z.string(),
    }),
  }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({
    type: z.literal("result"),
    status: z.string(),
    error: z.object({ message: z.string() }).optional(),
    stats: z
      .object({ input_tokens: z.number(), output_tokens: z.number(), models: z.looseObject({}) })
      .optional(),
  }),
]);

export const gemini: Preset = {
  args: (own, id) => [...own, "--output-format", "stream-json", ...(id ? ["--resume", id] : [])],
  // It takes a slash at the very start for a command, and swaps "@word" for a file of a like name.
  input: (prompt) => prompt.replace(/^\//, "\n/").replace(/(?<!\\)@(?=\S)/g, "\\@"),
  runningTotals: false,
  edits: /--approval-mode[ =](auto_edit|yolo)| (--yolo|-y)\b/,
  toEdit: "--approval-mode auto_edit",
  read(line, report, show) {
    const event = Event.safeParse(line).data;
    switch (event?.type) {
      case "init":
        report.conversation = event.session_id;
        break;
      case "message":
        report.text = appended(report.text, event.content);
        show(event.content);
        break;
      case "tool_use":
        show(`${report.text && "\n"}${toolLine(event.tool_name, event.parameters)}`);
        // The answer is what follows the last tool.
        report.text = "";
        break;
      case "tool_result":
        report.denied.add(/"(\w+)"/.exec(event.error.message)?.[1] ?? "a tool");
        break;
      case "error":
        report.warning = event.message;
        show(`${event.message}\n`);
        break;
      case "result": {
        const { models, ...usage } = event.stats ?? {};
        // It reports success too when it refuses a prompt, and says nothing if that is for its size.
        const hasAnswered =
          event.status === "success" && (!models || Object.keys(models).length > 0);
        const silence = event.status === "success" ? "no room in the context window" : event.status;
        const error = event.error?.message ?? report.warning ?? silence;
        report.usage = usage;
        report.end = hasAnswered ? {} : { stop: stopFor(error), error };
      }
    }
  },
};
