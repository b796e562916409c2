// `claude -p` with stream-json both ways, after the types of @anthropic-ai/claude-agent-sdk 0.3.358.
import { z } from "zod";
import { type Preset, type Report, toolLine, type Usage } from "./preset.ts";

const Block = z.object({
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.looseObject({}).optional(),
});

const ModelUsage = z.object({
  inputTokens: z.number(),
  cacheReadInputTokens: z.number(),
  cacheCreationInputTokens: z.number(),
  outputTokens: z.number(),
});

const Result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  api_error_status: z.number().nullish(),
  terminal_reason: z.string().optional(),
  total_cost_usd: z.number(),
  modelUsage: z.record(z.string(), ModelUsage),
  permission_denials: z.array(z.object({ tool_name: z.string() })).default([]),
});
type Result = z.infer<typeof Result>;

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("assistant"), message: z.object({ content: z.array(Block) }) }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  Result,
]);

const FORMATS = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

export const claude: Preset = {
  args: (own, id) => [...own, "--print", ...FORMATS, ...(id ? ["--resume", id] : [])],
  // `client_composed` keeps a "/command" or an "@path" in the prompt from being acted on.
  input(content) {
    const message = { role: "user", content };
    return `${JSON.stringify({ type: "user", message, parent_tool_use_id: null, client_composed: true })}\n`;
  },
  runningTotals: true,
  edits:
    /--permission-mode[ =](acceptEdits|auto|bypassPermissions)| --dangerously-skip-permissions|--allowed-?[tT]ools.*\b(Edit|Write)\b/,
  toEdit: "--permission-mode acceptEdits",
  read(line, report, show) {
    const event = Event.safeParse(line).data;
    switch (event?.type) {
      case "system":
        report.conversation = event.session_id;
        break;
      case "assistant":
        for (const { text, name, input } of event.message.content) {
          if (text) show(`${text}\n`);
          else if (name) show(toolLine(name, input));
        }
        break;
      case "rate_limit_event": {
        const { status, resetsAt } = event.rate_limit_info;
        report.resetsAt = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined;
        break;
      }
      case "result": {
        const denied = new Set(event.permission_denials.map(({ tool_name }) => tool_name));
        if (denied.size > 0) show(`It was not permitted to use: ${[...denied].join(", ")}\n`);
        report.denied = denied;
        report.text = event.result ?? "";
        report.usage = usageOf(event);
        report.end = endOf(event);
      }
    }
  },
};

function usageOf({ modelUsage, total_cost_usd }: Result): Usage {
  const usage = { input_tokens: 0, output_tokens: 0, cost: total_cost_usd };
  for (const model of Object.values(modelUsage)) {
    usage.input_tokens +=
      model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens;
    usage.output_tokens += model.outputTokens;
  }
  return usage;
}

function endOf(result: Result): Report["end"] {
  const { subtype, terminal_reason = "" } = result;
  if (subtype === "success" && !result.is_error) return {};
  const error = result.errors?.join(" ") || result.result || subtype;
  if (["prompt_too_long", "blocking_limit", "rapid_refill_breaker"].includes(terminal_reason)) {
    return { stop: "context_overflow", error };
  }
  // Each retry would get the caps that the user set afresh.
  const isCapped = ["error_max_budget_usd", "error_max_turns"].includes(subtype);
  if (isCapped || [401, 402, 403, 404].includes(result.api_error_status ?? 0)) {
    return { stop: "refused", error };
  }
  const isLimited =
    result.api_error_status === 429 ||
    terminal_reason === "five_hour_line_reached" ||
    /limit reached|hit your .*limit|out of (extra )?usage/i.test(error);
  return { stop: isLimited ? "rate_limited" : "crashed", error };
}
