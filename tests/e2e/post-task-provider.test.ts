import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createPostTasks, exportJournal, memoryStore } from "../../web/node/entry.ts";
import { openaiModel } from "../../web/node/index.ts";
import { KEY, modelServer, refuses, respond, says } from "./model-server.ts";
import { eventually } from "./support.ts";

vi.stubEnv("MODEL_KEY", KEY);
vi.stubEnv("OPENAI_API_KEY", "");
vi.stubEnv("GARBLED_KEY", `“${KEY}”`);
vi.stubEnv("OPENAI_BASE_URL", "http://127.0.0.1:1");

const askOnce = ({ stage, replies }) => (replies.length === 0 ? { prompt: stage } : {});

/** A task with two stages of one paid call each. Time stands still until `skip` moves it. */
async function begin(server, settings = {}) {
  const post_task = {
    model: "m",
    base_url: server.base_url,
    api_key_env: "MODEL_KEY",
    prices: [{ model: "m", input: 1, output: 10 }],
    stages: ["first", "second"],
    ...settings,
  };
  let now = Date.UTC(2030, 0, 1);
  const store = memoryStore();
  const part = await createPostTasks({
    store,
    clock: { now: () => now },
    policy: { post_task },
    callModel: openaiModel(post_task),
    stages: { first: askOnce, second: askOnce },
  });
  onTestFinished(() => part.close());
  await part.send("t", { type: "task_finished", status: "completed", task: "T", answer: "A" });
  async function skip(ms) {
    await part.idle();
    now += ms;
    await part.tick();
    await part.idle();
    return part.state("t");
  }
  return { part, store, skip };
}

async function against(script, settings) {
  const server = await modelServer(script, onTestFinished);
  return { ...server, ...(await begin(server, settings)) };
}

const spends = ({ ledger }) => ledger.map(({ state }) => state);
const startsBody = (response, then) =>
  response.writeHead(200, { "content-type": "application/json" }).write('{"choices": [', then);
const HOUR = 3_600_000;

test("a reply is booked at its price, and the request has the model, key and limit", async () => {
  const { skip, requests } = await against([says("one"), says("two")], { max_output_tokens: 50 });
  const state = await skip(0);
  expect(state.post_task_synthesis).toBe("completed");
  expect(state.ledger.map(({ cost }) => cost)).toEqual([0.002, 0.002]);
  expect(requests[0]).toMatchObject({
    path: "/v1/chat/completions",
    model: "m",
    max_tokens: 50,
    messages: [{ role: "user", content: "first" }],
    headers: { authorization: `Bearer ${KEY}` },
  });
  expect(requests[0]).not.toHaveProperty("tools");
});

test("a model that refuses max_tokens gets the newer name from then on, with the policy's fields", async () => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const script = [
    refuses(400, { message, code: "unsupported_parameter" }),
    says("one"),
    says("two"),
  ];
  const { skip, requests } = await against(script, { request: { reasoning_effort: "none" } });
  expect(spends(await skip(0))).toEqual(["settled", "settled"]);
  const limits = requests.map((it) => [
    it.max_tokens,
    it.max_completion_tokens,
    it.reasoning_effort,
  ]);
  expect(limits).toEqual([
    [4096, undefined, "none"],
    [undefined, 4096, "none"],
    [undefined, 4096, "none"],
  ]);
  await expect(against([], { request: { n: 9 } })).rejects.toThrow("post_task.request");
});

test("a model's reasoning goes back with its tool calls", async () => {
  const tool_calls = [
    { id: "c", type: "function", function: { name: "knowledge_list", arguments: "{}" } },
  ];
  const asks = says("", "tool_calls", { tool_calls, reasoning_content: "Look first." });
  const { part, requests } = await against([asks, says("Nothing new.")], {
    stages: ["reflection"],
  });
  await part.send("u", {
    type: "task_finished",
    status: "failed",
    task: "T",
    answer: "A",
    errors: ["It broke."],
  });
  await part.idle();
  expect(requests[1].messages.at(-2)).toMatchObject({
    tool_calls,
    reasoning_content: "Look first.",
  });
});

test("a reply with no sound count of tokens is kept, and booked at its upper bound", async () => {
  const usage = { prompt_tokens: -1, completion_tokens: 1.5 };
  const odd = respond(200, { choices: [{ message: { content: "one" } }], usage });
  const state = await (await against([odd, says("two")])).skip(0);
  expect(state.post_task_synthesis).toBe("completed");
  expect(state.ledger[0].cost).toBeGreaterThan((4096 * 10) / 1e6);
});

test.each([
  ["a reset", (response) => response.socket.resetAndDestroy()],
  ["a closed socket", (response) => response.socket.end()],
  ["a body that is cut", (response) => startsBody(response, () => response.destroy())],
  ["a body that is not JSON", (response) => startsBody(response, () => response.end())],
  [
    "an error inside a stream",
    (response) =>
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .end('event: error\ndata: {"error": {"type": "overloaded_error"}}\n\n'),
  ],
  ["an error inside a 200", refuses(200, { code: "insufficient_quota" })],
  ["a reply that ends in an error", says("o", "error")],
  [
    "an error beside a reply",
    respond(200, { choices: [{ message: { content: "o" }, error: {} }] }),
  ],
  [
    "a 429 beside a reply",
    respond(200, { choices: [{ message: { content: "o" }, error: { code: 429 } }] }),
  ],
  ["a provider's 502 inside a 200", refuses(200, { code: 502 })],
  ["408", refuses(408)],
  ["502", refuses(502)],
  ["504", refuses(504)],
])("%s may have been billed, so no call follows", async (_, step) => {
  const { skip, requests } = await against([step, says("two")]);
  const state = await skip(HOUR);
  expect(state.post_task_synthesis).toBe("degraded");
  expect(state.post_task_stop_reason).toBe("provider_outcome_unknown:skipped=second");
  expect(spends(state)).toEqual(["unresolved"]);
  expect(state.ledger[0].cost).toBeGreaterThan(0);
  expect(requests).toHaveLength(1);
});

test.each([
  ["no answer", () => {}],
  ["a body that stalls", (response) => startsBody(response)],
])("%s is given up at the timeout, and no call follows", async (_, step) => {
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const { skip, requests } = await against([step, says("two")], { call_timeout_seconds: 777 });
  await eventually(() => requests.length);
  const [expire] = timers.mock.calls.find(([, ms]) => ms === 777_000);
  expire();
  expect(await skip(HOUR)).toMatchObject({
    post_task_stop_reason: "provider_outcome_unknown:skipped=second",
    stages: [{ errors: [{ message: "no answer within 777 s" }] }, {}],
    ledger: [{ state: "unresolved" }],
  });
  expect(requests).toHaveLength(1);
});

test("a reply in parts is read without the thinking, and a lost connection names its cause", async () => {
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };
  const parts = says([thinking, { type: "text", text: "one" }]);
  const script = [parts, (response) => response.socket.resetAndDestroy()];
  const { base_url } = await modelServer(script, onTestFinished);
  const { signal } = new AbortController();
  const call = () => openaiModel({ base_url })({ route: {}, messages: [], tools: [], signal });
  expect((await call()).text).toBe("one");
  expect((await call()).error.message).toBe("Connection error. (ECONNRESET)");
});

test.each([
  [429, { code: "insufficient_quota" }],
  [429, { type: "insufficient_quota" }],
  [402, {}],
  [200, { code: 402 }],
  [403, { type: "billing_error" }],
  [429, { details: { error_code: "enforced_spend_limit_reached" } }],
  [400, { message: "Your Credit Balance is too low." }],
  [400, { message: "You have reached your API usage limits." }],
])("%i %j means that the money has run out", async (status, error) => {
  const { skip, requests } = await against([refuses(status, error), says("two")]);
  const state = await skip(HOUR);
  expect(state.post_task_stop_reason).toBe("budget_exhausted:skipped=second");
  expect(spends(state)).toEqual(["released"]);
  expect(requests).toHaveLength(1);
});

test.each([
  ["context_overflow", "released", refuses(400, { code: "context_length_exceeded" })],
  ["context_overflow", "released", refuses(400, { message: "Prompt is too long" })],
  ["context_overflow", "released", respond(400, { message: "Over the maximum context length" })],
  ["context_overflow", "released", refuses(400, { code: 400, type: "exceed_context_size_error" })],
  ["context_overflow", "released", refuses(413)],
  ["provider_error", "released", refuses(400)],
  ["provider_error", "released", refuses(409)],
  ["provider_error", "released", (response) => response.writeHead(500).end("<h1>Oops</h1>")],
  ["output_truncated", "settled", says("o", "length")],
  ["output_truncated", "settled", says("o", "max_tokens")],
  ["output_truncated", "settled", says("o", "model_context_window_exceeded")],
])("%s (%s, case %#) fails its stage, and the next one runs", async (kind, spend, step) => {
  const { skip, requests } = await against([step, says("two")]);
  const state = await skip(HOUR);
  expect(state.post_task_synthesis).toBe("degraded");
  expect(state.post_task_stop_reason ?? null).toBeNull();
  expect(state.stages).toMatchObject([
    { outcome: "failed", errors: [{ kind }] },
    { outcome: "succeeded" },
  ]);
  expect(spends(state)).toEqual([spend, "settled"]);
  expect(requests.map(({ messages }) => messages[0].content)).toEqual(["first", "second"]);
});

describe("waits", () => {
  test.each([
    ["quota", 4_000, refuses(429)],
    ["quota", 4_000, refuses(200, { code: 429 })],
    ["quota", 7_000, refuses(429, {}, { "retry-after": "7" })],
    ["quota", 250, refuses(429, {}, { "retry-after-ms": "250", "retry-after": "7" })],
    ["quota", 90_000, refuses(429, {}, { "retry-after": "Tue, 01 Jan 2030 00:01:30 GMT" })],
    ["quota", 4_000, refuses(429, {}, { "retry-after": "soon", "retry-after-ms": "-1" })],
    ["quota", 4_000, refuses(403, { code: "subscription_window_exhausted" })],
    ["unavailable", 4_000, refuses(503)],
    ["unavailable", 4_000, refuses(529, { type: "overloaded_error" })],
  ])("%s for %i ms (case %#), and then the same messages go again", async (reason, ms, step) => {
    const { skip, requests } = await against([step, says("one"), says("two")]);
    expect((await skip(ms - 1)).waits).toMatchObject([{ reason }]);
    expect(requests).toHaveLength(1);
    const state = await skip(1);
    expect(state.post_task_synthesis).toBe("completed");
    expect(spends(state)).toEqual(["released", "settled", "settled"]);
    expect(requests).toHaveLength(3);
    expect(requests[1].messages).toEqual(requests[0].messages);
  });

  test("a refused connection waits for the server", async () => {
    const gone = await modelServer([], onTestFinished);
    await gone.close();
    const { skip } = await begin(gone);
    expect((await skip(0)).waits).toMatchObject([{ reason: "unavailable" }]);
    const { requests } = await modelServer([says("one"), says("two")], onTestFinished, gone.port);
    expect(spends(await skip(4_000))).toEqual(["released", "settled", "settled"]);
    expect(requests).toHaveLength(2);
  });

  test.each(["ENOTFOUND", "EAI_AGAIN"])("so does a look-up that ends in %s", async (code) => {
    const cause = Object.assign(new Error(`getaddrinfo ${code}`), { code });
    const fetch = vi.spyOn(globalThis, "fetch");
    onTestFinished(() => fetch.mockRestore());
    fetch.mockRejectedValueOnce(new TypeError("fetch failed", { cause }));
    const { skip } = await against([says("one"), says("two")]);
    expect((await skip(0)).waits).toMatchObject([{ reason: "unavailable" }]);
    expect(spends(await skip(4_000))).toEqual(["released", "settled", "settled"]);
  });

  test.each([
    ["auth", 401, {}],
    ["unknown_model", 404, { code: "model_not_found" }],
    ["unknown_model", 404, { code: "DeploymentNotFound" }],
    ["unknown_model", 400, { message: "Model Not Exist" }],
    ["unknown_model", 400, { code: 400, message: "m is not a valid model ID" }],
  ])("%s (%i %j) waits for a person, who can switch the model", async (cause, status, error) => {
    const { part, skip, requests } = await against([
      refuses(status, error),
      says("one"),
      says("two"),
    ]);
    const [{ reason, decision_id, revision }] = (await skip(HOUR / 2)).waits;
    expect([reason, requests.length]).toEqual([cause, 1]);
    const decision = { request_id: "r", decision_id, revision, action: "switch", model: "other" };
    expect(await part.decideWait("t", decision)).toMatchObject({ status: 202 });
    expect(spends(await skip(0))).toEqual(["released", "settled", "settled"]);
    expect(requests.map(({ model }) => model)).toEqual(["m", "other", "other"]);
    expect(await part.decideWait("t", decision)).toEqual({ status: 409, reason: "task_not_live" });
  });
});

test("a call that could exceed the budget is not sent", async () => {
  const { skip, requests } = await against([says("one")], { budget: 0.001 });
  expect((await skip(0)).post_task_stop_reason).toBe("budget_exhausted:skipped=second");
  expect(requests).toEqual([]);
});

test("closing aborts a call, and the next host does not send it again", async () => {
  const { part, store, requests } = await against([() => {}]);
  await eventually(() => requests.length);
  await part.close();
  const callModel = vi.fn();
  const next = await createPostTasks({ store, callModel, policy: { post_task: { model: "m" } } });
  onTestFinished(() => next.close());
  await next.tick();
  expect(await next.settled("t")).toMatchObject({
    post_task_stop_reason: "owner_ended_indeterminate_post_task:skipped=second",
    ledger: [{ state: "unresolved" }],
  });
  expect(callModel).not.toHaveBeenCalled();
});

describe("the key", () => {
  test("stays out of the journal when the provider quotes it", async () => {
    const echo = refuses(403, { message: `Bad key ${KEY}.`, code: `bad:${KEY}` });
    const { skip, store } = await against([echo, says(`You sent ${KEY}`)]);
    expect((await skip(0)).stages[0].errors[0].message).toBe("403 Bad key [key].");
    let journal = "";
    for await (const line of exportJournal(store, "post_task/t")) journal += line;
    expect(journal).toContain("You sent [key]");
    expect(journal).not.toContain(KEY);
  });

  test("is optional for an endpoint of one's own", async () => {
    const { skip, requests } = await against([says("1"), says("2")], { api_key_env: undefined });
    expect((await skip(0)).post_task_synthesis).toBe("completed");
    expect(requests[0].headers).not.toHaveProperty("authorization");
  });

  test.each([
    [{}, "post_task.api_key_env: OPENAI_API_KEY is not set"],
    [{ base_url: "http://127.0.0.1:1", api_key_env: "NO_SUCH_KEY" }, "post_task.api_key_env"],
    [{ api_key_env: "GARBLED_KEY" }, "outside ASCII"],
    [{ api_key_env: "MODEL_KEY" }, "post_task.base_url: OPENAI_BASE_URL is set"],
    [{ base_url: "localhost:8080" }, "post_task.base_url"],
    [{ base_url: "http://me:secret@127.0.0.1:1" }, "post_task.base_url"],
    [{ base_url: "http://127.0.0.1:1/v1?key=secret" }, "post_task.base_url"],
  ])("or the address is refused at once in %j", (settings, message) => {
    expect(() => openaiModel(settings)).toThrow(message);
  });
});
