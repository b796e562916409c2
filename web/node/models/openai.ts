// Calls an OpenAI-compatible model for post-task work.
//
// It needs the policy's `post_task` section, and the key in the environment. A call that may have been
// billed is never sent again, and a failure is returned as data for the core to judge.
// Secrets are redacted from both the request and the result.
import type { OpenAI } from "openai";
import type { ModelResult, PostTaskPolicy } from "../../../pkg/types.js";
import { AfterturnError } from "../../host/errors.ts";
import type { PostTaskCallbacks } from "../../host/post-task.ts";
import { providerErrorOf } from "../../host/provider-error.ts";
import { redactJson, registerSecret } from "../processes/secrets.ts";

/** Node's fetch waits no longer than this for a response to begin. */
const DEFAULT_TIMEOUT_SECONDS = 300;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type CallModel = NonNullable<PostTaskCallbacks["callModel"]>;

/** `callModel` for any OpenAI-compatible endpoint. It takes the policy's `post_task` section. */
export function openaiModel(settings: PostTaskPolicy = {}): CallModel {
  const key = keyFor(settings);
  const baseURL = endpointOf(settings);
  registerSecret(key);
  const seconds = settings.call_timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
  const timeout = Math.min(seconds * 1000, LONGEST_TIMER_MS);
  let client: Promise<OpenAI> | undefined;
  const newerModels = new Set<string>();

  // Many servers ignore `max_completion_tokens`, which would leave a call's cost unbounded. Those
  // that need it refuse `max_tokens` before they begin, wherever they are and whatever the model is called.
  return async (call) => {
    const { model } = call.route;
    if (!newerModels.has(model)) {
      const result = await send(call, "max_tokens");
      if (!asksForNewerLimit(result)) return result;
      newerModels.add(model);
    }
    return send(call, "max_completion_tokens");
  };

  async function send(
    { route, messages, tools, max_output_tokens, signal }: Parameters<CallModel>[0],
    limit: "max_tokens" | "max_completion_tokens",
  ): Promise<ModelResult> {
    const request = {
      ...settings.request,
      model: route.model,
      messages: redactJson(messages),
      tools: tools.length > 0 ? tools : undefined,
      [limit]: max_output_tokens,
    };
    // The client's own timeout ends with the headers, and a body can stall too.
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), timeout);
    try {
      client ??= connect(baseURL.href, key);
      const options = { signal: AbortSignal.any([signal, late.signal]) };
      const call = (await client).chat.completions.create(request, options);
      const { data, response } = await call.withResponse();
      return redactJson(resultOf(data, response.status));
    } catch (thrown) {
      const error = providerErrorOf(thrown);
      // "Connection error." alone does not tell a bad certificate from a reset.
      if (!error.status && error.codes?.length) error.message += ` (${error.codes.join(", ")})`;
      if (late.signal.aborted) error.message = `no answer within ${seconds} s`;
      // Providers quote the key that they refuse.
      return redactJson({ error });
    } finally {
      clearTimeout(timer);
    }
  }
}

const asksForNewerLimit = ({ error }: ModelResult): boolean =>
  error?.status === 400 && /\buse \W?max_completion_tokens/i.test(error.message);

const invalid = (key: string, hint: string) =>
  new AfterturnError({ code: "invalid_policy", path: `post_task.${key}`, hint });

const keyIn = (variable = "OPENAI_API_KEY"): string => process.env[variable]?.trim() ?? "";

/** An endpoint of the user's own may need none. */
function keyFor({ api_key_env, base_url }: PostTaskPolicy): string {
  const key = keyIn(api_key_env);
  // It could not be sent in a header, and that error would look like a call that was lost.
  const isGarbled = /[^ -~]/.test(key);
  if (!isGarbled && (key || (base_url && !api_key_env))) return key;
  // The name is not repeated, in case the key itself was written in its place.
  const variable = api_key_env ? "the environment variable that it names" : "OPENAI_API_KEY";
  const fault = isGarbled ? "has a line break or a character outside ASCII" : "is not set";
  throw invalid("api_key_env", `${variable} ${fault}, and must hold the model's key`);
}

function endpointOf({ base_url }: PostTaskPolicy): URL {
  // Otherwise the task, and a key meant for that endpoint, would go to OpenAI.
  if (!base_url && process.env.OPENAI_BASE_URL?.trim()) {
    throw invalid("base_url", "OPENAI_BASE_URL is set, but is not read; give the address here");
  }
  const address = base_url ?? "https://api.openai.com/v1";
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // The client appends its path to the whole address, and the policy goes into the journal.
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url;
  throw invalid("base_url", "expected an http or https address, with no user, password or query");
}

async function connect(baseURL: string, key: string): Promise<OpenAI> {
  const { OpenAI } = await import("openai");
  class Client extends OpenAI {
    // The client keeps only a body's `error`, and some servers put its fields at the top.
    override makeStatusError(status: number, body: object, message: string, headers: Headers) {
      const error = (body as { error?: unknown } | undefined)?.error ?? body;
      return super.makeStatusError(status, { error }, message, headers);
    }
  }
  return new Client({
    baseURL,
    apiKey: key || "none",
    defaultHeaders: key ? {} : { Authorization: null },
    // A retry could be billed without a row in the ledger.
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: "off",
  });
}

function resultOf(body: OpenAI.ChatCompletion | undefined, status: number): ModelResult {
  const choice = body?.choices?.[0];
  // A gateway whose provider fails halfway gives the text so far, with an error beside it.
  const failure = [body, choice].map((part) => (part as { error?: unknown })?.error).find(Boolean);
  if (!choice?.message || failure || String(choice.finish_reason) === "error") {
    const error = providerErrorOf(failure ?? "");
    const message = error.message || "the response holds no completion";
    // OpenRouter answers 200 before its provider does, and gives that one's status as the code.
    // Once there is output, the call may have been billed whatever the code says.
    const { code } = (failure ?? {}) as { code?: unknown };
    const hasBegun = choice || body?.usage?.completion_tokens;
    const isRefusal = !hasBegun && typeof code === "number" && /^(4\d\d|503|529)$/.test(`${code}`);
    return { error: { ...error, status: isRefusal ? code : status, message } };
  }
  const { reasoning_content } = choice.message as { reasoning_content?: unknown };
  return {
    text: textOf(choice.message.content),
    tool_calls: choice.message.tool_calls,
    reasoning_content: typeof reasoning_content === "string" ? reasoning_content : undefined,
    finish_reason: choice.finish_reason,
    input_tokens: tokens(body?.usage?.prompt_tokens),
    output_tokens: tokens(body?.usage?.completion_tokens),
  };
}

/** A count that makes no sense must not cost the reply. */
const tokens = (count = -1) => (Number.isSafeInteger(count) && count >= 0 ? count : undefined);

/** Some servers give a list of parts, with the model's thinking among them. */
const textOf = (content: string | null | { type: string; text?: string }[]) =>
  Array.isArray(content)
    ? content.map(({ type, text }) => (type === "text" ? text : "")).join("")
    : content;
