// Runs the Vercel AI SDK's `generateText`, version 6 or 7, as a workstream's turns.
import * as ai from "ai";
import {
  APICallError,
  generateText,
  type ModelMessage,
  RetryError,
  type StepResult,
  type ToolSet,
} from "ai";
import type { ToolUse, Turn, TurnEnd } from "../../pkg/types.js";
import { systemClock } from "./clock.ts";
import type { Execution } from "./driver.ts";
import { AfterturnError, messageOf } from "./errors.ts";
import { providerErrorOf } from "./provider-error.ts";
import {
  createWorkstreams,
  type WorkstreamOptions,
  type WorkstreamSummary,
} from "./workstreams.ts";

// The manifest allows any version, so that a project with an older one can use the rest of Afterturn.
// The package does not state its version, and this export came with 6.
if (!("ToolLoopAgent" in ai)) {
  throw new Error('afterturn/ai-sdk needs version 6 or 7 of "ai": run "npm install ai@6"');
}

type Call<Tools extends ToolSet> = Parameters<typeof generateText<Tools>>[0];
type Result<Tools extends ToolSet> = Awaited<ReturnType<typeof generateText<Tools>>>;

export interface SettleOptions extends Omit<WorkstreamOptions, "turn" | "agent"> {
  /** A new one by default. Give the same `id` and `store` to go on after a hold. */
  id?: string;
  /** What a tool call means to the gate. Return nothing for one that it need not know about. */
  toolUse?(call: { toolName: string; input: unknown }): ToolUse | undefined;
}

export interface Settled<Tools extends ToolSet> {
  summary: WorkstreamSummary;
  /** The whole conversation, with what was given at its start. */
  messages: ModelMessage[];
  /** From the last call of `generateText`, unless that threw `error`. */
  result?: Result<Tools>;
  error?: unknown;
}

/** Calls `generateText` again and again, until the work is done, has failed or needs a person. */
export async function generateUntilSettled<Tools extends ToolSet>(
  call: Call<Tools>,
  { id = crypto.randomUUID(), toolUse, ...options }: SettleOptions = {},
): Promise<Settled<Tools>> {
  const { prompt, messages: given, abortSignal, ...settings } = call;
  if (call.tools && !call.stopWhen) {
    const hint = "give one, or each turn ends at its first tool call and is judged as finished";
    throw new AfterturnError({ code: "invalid_policy", path: "stopWhen", hint });
  }
  let messages = conversationOf(prompt, given);
  let last: Pick<Settled<Tools>, "result" | "error"> = {};
  let liveTurn: number | undefined;
  let unanswered: string | undefined;

  async function turn({ turn, message, signal }: Turn & Execution): Promise<TurnEnd> {
    // The first message is the caller's own, and one whose turn failed is there already.
    if (liveTurn !== undefined && message !== unanswered) {
      messages = [...messages, { role: "user", content: message }];
    }
    liveTurn = turn;
    unanswered = message;
    const attempt = await generate({ ...settings, messages, abortSignal: signal });
    const uses = attempt.steps.flatMap((step) => toolUsesOf(step, toolUse));
    for (const use of uses) await workstreams.send(id, { type: "tool_used", ...use });
    const { result, error } = attempt;
    // A turn that timed out may return after the next has begun.
    if (turn === liveTurn) {
      messages = attempt.messages;
      last = { result, error };
      if (result) unanswered = undefined;
    }
    const end = result ? endOf(result) : failureOf(error, (options.clock ?? systemClock).now());
    return { ...end, usage: usageOf(attempt.steps) };
  }

  const workstreams = await createWorkstreams({ ...options, turn });
  let summary: WorkstreamSummary;
  const { promise: aborted, stop } = whenAborted(abortSignal);
  try {
    abortSignal?.throwIfAborted();
    // A conversation that ends with a tool's result or approval is going on, not starting.
    const resumes = messages.at(-1)?.role === "tool" && (await workstreams.summary(id));
    const text = lastUserText(messages);
    await workstreams.send(id, resumes ? { type: "resume" } : { type: "human_message", text });
    summary = await Promise.race([
      workstreams.settled(id),
      aborted
        .then(() => workstreams.send(id, { type: "interrupt" }))
        .then(() => workstreams.settled(id)),
    ]);
  } finally {
    stop();
    await workstreams.close();
  }
  return { summary, messages, ...last };
}

/** One call. If it throws, the steps that were paid for are kept. */
async function generate<Tools extends ToolSet>(
  call: Omit<Call<Tools>, "prompt"> & { messages: ModelMessage[] },
): Promise<Omit<Settled<Tools>, "summary"> & { steps: StepResult<Tools>[] }> {
  const prepare = call.prepareStep ?? call.experimental_prepareStep;
  // Version 7 has `responseMessages`, and only the last step's in `response.messages`.
  const added = (from: object) => (from as { responseMessages?: ModelMessage[] }).responseMessages;
  let soFar = { messages: call.messages, steps: [] as StepResult<Tools>[] };
  try {
    const result = await generateText<Tools>({
      ...call,
      maxRetries: call.maxRetries ?? 0,
      prepareStep(next) {
        const news = added(next);
        const messages = news ? [...call.messages, ...news] : next.messages;
        soFar = { messages, steps: [...next.steps] };
        return prepare?.(next);
      },
    });
    const messages = [...call.messages, ...(added(result) ?? result.response.messages)];
    return { messages, steps: result.steps, result };
  } catch (error) {
    return { ...soFar, error };
  }
}

function conversationOf(prompt?: string | ModelMessage[], given?: ModelMessage[]): ModelMessage[] {
  if (prompt !== undefined && given) {
    const hint = "give `prompt` or `messages`, not both";
    throw new AfterturnError({ code: "invalid_event", path: "prompt", hint });
  }
  return typeof prompt === "string" ? [{ role: "user", content: prompt }] : (prompt ?? given ?? []);
}

function lastUserText(messages: ModelMessage[]): string {
  const content = messages.findLast((message) => message.role === "user")?.content ?? "";
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : `[${part.type}]`)).join("\n");
}

function whenAborted(signal?: AbortSignal) {
  const listening = new AbortController();
  const promise = new Promise((resolve) =>
    signal?.addEventListener("abort", resolve, { signal: listening.signal }),
  );
  return { promise, stop: () => listening.abort() };
}

function outcomesOf<Tools extends ToolSet>({ content }: Pick<StepResult<Tools>, "content">) {
  return content.filter((part) => part.type === "tool-result" || part.type === "tool-error");
}

function toolUsesOf<Tools extends ToolSet>(
  step: StepResult<Tools>,
  meaningOf: SettleOptions["toolUse"],
): ToolUse[] {
  // The input of an invalid call need not fit its tool's schema, and the tool never ran.
  const invalid = step.toolCalls.filter((call) => call.invalid).map((call) => call.toolCallId);
  return outcomesOf(step).flatMap(({ type, toolCallId, toolName, input }) => {
    if (invalid.includes(toolCallId)) return [];
    const use = meaningOf?.({ toolName, input });
    const failed = type === "tool-error";
    // The reflection hears of a failure, whatever the tool is for.
    return use || failed ? [{ name: toolName, failed, kind: "read" as const, ...use }] : [];
  });
}

function endOf<Tools extends ToolSet>({ text, steps, finishReason }: Result<Tools>): TurnEnd {
  const calls = steps.at(-1)?.toolCalls ?? [];
  const answered = steps.flatMap(outcomesOf).map((outcome) => outcome.toolCallId);
  // Only the caller can approve a call, or answer one that has no `execute`.
  if (calls.some((call) => !answered.includes(call.toolCallId))) return { stop: "interrupted" };
  if (["length", "content-filter", "error"].includes(finishReason)) {
    return { stop: "crashed", error: `its answer was cut off (${finishReason})` };
  }
  return { text, tool_calls: calls.map((call) => call.toolName) };
}

function failureOf(thrown: unknown, now: number): TurnEnd {
  const cause = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const error = messageOf(cause);
  // A gateway's error wraps the response's.
  const response = [cause, (cause as Error | undefined)?.cause].find(APICallError.isInstance);
  if (response?.statusCode !== 429) return { stop: "crashed", error };
  const wait = providerErrorOf({ status: response.statusCode, headers: response.responseHeaders });
  const ms = wait.retry_after_ms ?? (wait.retry_after_seconds ?? 0) * 1000;
  const seconds = Math.ceil((ms || (wait.retry_at ?? now) - now) / 1000);
  return { stop: "rate_limited", error, retry_after_seconds: Math.max(seconds, 0) };
}

function usageOf<Tools extends ToolSet>(steps: StepResult<Tools>[]): TurnEnd["usage"] {
  const total = (name: "inputTokens" | "outputTokens") =>
    steps.reduce((sum, step) => sum + (step.usage[name] ?? 0), 0);
  return { input_tokens: total("inputTokens"), output_tokens: total("outputTokens") };
}
