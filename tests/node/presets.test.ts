// Events as Codex 0.177.3 and Gemini CLI 0.72.0 print them.
import { expect, test } from "vitest";
import { editWarning, PRESETS } from "../../web/node/agents/agent.ts";
import { stopFor } from "../../web/node/agents/failure.ts";
import { resetTimeIn } from "../../web/node/agents/reset-time.ts";

function read(client, ...events) {
  const report = { text: "", denied: new Set() };
  for (const event of events) PRESETS[client].read(event, report, () => {});
  return report;
}

test.each([
  ["Try again at Feb 25th, 2030 6:40 AM.", "2030-02-25T06:40:59"],
  ["You’ve hit your usage limit. Try again at 6:40 PM.", "2030-01-01T18:40:59"],
  ["Try again later. Your limit resets 3pm", "2030-01-01T15:00:59"],
  ["Try again at 6:40 AM.", "2030-01-02T06:40:59"],
  ["Please try again in 11.05s.", "2030-01-01T12:00:11.050"],
  ["Try again in 2 days 3 hours 4 minutes.", "2030-01-03T15:04"],
  ["Your quota will reset after 1h2m3s.", "2030-01-01T13:02:03"],
  ['"retryDelay": "34s"', "2030-01-01T12:00:34"],
  ["You've hit your limit · resets Feb 3 at 9:30am (Europe/Paris)", "2030-02-03T08:30:59Z"],
  ["Access resets at Jul 4, 3pm PDT", "2030-07-04T22:00:59Z"],
  ["You're out of extra usage · resets Mon 9am", "2030-01-07T09:00:59"],
  ["Weekly limit reached · resets Jan 3", "2030-01-03T00:00:59"],
  ["Claude AI usage limit reached|1893600000", "2030-01-02T16:00Z"],
  ["It resets at 2030-01-05T00:00:00Z", "2030-01-05T00:00Z"],
])("%j names a reset time", (message, time) => {
  expect(resetTimeIn(message, Date.parse("2030-01-01T12:00"))).toBe(Date.parse(time));
});

test.each(["Try again later.", "Retry in a while", "resets 3"])("%j names none", (message) => {
  expect(resetTimeIn(message)).toBeUndefined();
});

test.each([
  [{ subtype: "error_max_budget_usd" }, "refused"],
  [{ api_error_status: 401 }, "refused"],
  [{ api_error_status: 429 }, "rate_limited"],
  [{ api_error_status: 529 }, "crashed"],
])("Claude Code's error %j is %s", (fields, stop) => {
  const result = { type: "result", subtype: "success", is_error: true, result: "No.", ...fields };
  expect(read("claude", { total_cost_usd: 0, modelUsage: {}, ...result }).end.stop).toBe(stop);
});

test.each([
  ["unexpected status 401 Unauthorized", "refused"],
  ["API key not valid. Please pass a valid API key.", "refused"],
  ["Credit balance is too low", "refused"],
  ["You exceeded your quota. Check your plan and billing details.", "refused"],
  ["You exceeded your quota. Check your plan and billing details. Retry in 34s.", "rate_limited"],
  ["RESOURCE_EXHAUSTED", "rate_limited"],
  ["context_length_exceeded", "context_overflow"],
  ["stream disconnected after 401 bytes", "crashed"],
  ["status 503", "crashed"],
])("the error %j is %s", (error, stop) => {
  expect(stopFor(error)).toBe(stop);
});

test("Gemini's success is no answer if it asked no model", () => {
  const stats = { input_tokens: 0, output_tokens: 0, models: {} };
  const result = { type: "result", status: "success", stats };
  expect(read("gemini", result).end.stop).toBe("context_overflow");
  const blocked = { type: "error", message: "Agent execution blocked: no" };
  expect(read("gemini", blocked, result).end).toEqual({ stop: "crashed", error: blocked.message });
});

test.each([
  ["codex --sandbox read-only", true],
  ["codex --dangerously-bypass-hook-trust", true],
  ["codex -s workspace-write", false],
  ["gemini --approval-mode plan", true],
  ["gemini --approval-mode=auto_edit", false],
  ["claude --allowedTools Read", true],
  ["claude --allowedTools Read,Edit", false],
])("%s earns a warning: %s", (line, warns) => {
  const command = line.split(" ");
  expect(editWarning({ preset: command[0], command }) !== undefined).toBe(warns);
});
