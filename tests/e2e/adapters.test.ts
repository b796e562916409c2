// What each client's adapter makes of its payloads. Those of Cursor and Claude Code follow their docs.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { BIN, call, conversation } from "./hook-support.ts";
import { project } from "./support.ts";

const CHECKED = { "afterturn.yaml": "checks: [test ! -f bad]\ngate: {retries: 20}" };
const jsonLines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const statusOf = async (place) => (await place.afterturn("status", "--json")).last();

function cursor(named) {
  const place = project(CHECKED);
  const transcript_path = join(place.notes, "transcript.jsonl");
  const common = {
    conversation_id: "c",
    generation_id: "g",
    workspace_roots: [place.root],
    transcript_path,
  };
  const send = (hook_event_name, fields) =>
    call(place, [named], JSON.stringify({ ...common, hook_event_name, ...fields })).reply();
  async function breakIt() {
    expect(await send("beforeSubmitPrompt", { prompt: "Tidy up." })).toEqual({ continue: true });
    place.write({ bad: "" });
    await send("postToolUse", { tool_name: "Write", tool_input: {} });
  }
  return { place, send, breakIt, transcript_path };
}

test.each(["cursor", "claude"])(
  "Cursor is sent back by the %s hook, and let go on BLOCKED:",
  async (named) => {
    const { place, send, breakIt, transcript_path } = cursor(named);
    await breakIt();
    const { followup_message } = await send("stop", { status: "completed" });
    expect(followup_message).toContain("test ! -f bad");
    await send("beforeSubmitPrompt", { prompt: followup_message });
    const text = "BLOCKED: which file?";
    if (named === "cursor") await send("afterAgentResponse", { text });
    else
      writeFileSync(
        transcript_path,
        jsonLines({ role: "assistant", message: { content: [{ type: "text", text }] } }),
      );
    expect(await send("stop", { status: "completed" })).toEqual({});
    expect(await statusOf(place)).toMatchObject([
      { workstream: "cursor-c", status: "needs_human", turns: 2 },
    ]);
  },
);

test.each(["aborted", "error"])(
  "a turn of Cursor's that ends as %s is not sent back",
  async (status) => {
    const { place, send, breakIt } = cursor("cursor");
    await breakIt();
    expect(await send("stop", { status })).toEqual({});
    expect(await statusOf(place)).toMatchObject([{ status: "needs_human" }]);
  },
);

test("Copilot's answer is awaited in its transcript, and a child's edits are the conversation's", async () => {
  const place = project(CHECKED);
  const transcript_path = join(place.notes, "events.jsonl");
  const said = (second, content) => ({
    type: "assistant.message",
    timestamp: `2030-01-01T00:00:0${second}Z`,
    data: { content },
  });
  function send(hook_event_name, second, fields) {
    const { timestamp } = said(second);
    const input = JSON.stringify({
      hook_event_name,
      session_id: "s",
      cwd: place.root,
      timestamp,
      transcript_path,
      ...fields,
    });
    return execa("node", [BIN, "hook", "claude"], {
      input,
      env: { ...place.env, COPILOT_CLI: "1" },
      lines: true,
    });
  }
  await send("UserPromptSubmit", 1, { prompt: "Tidy up." });
  place.write({ bad: "" });
  const child = { session_id: "kid", agent_id: "kid", parent_agent_id: "s" };
  await send("PostToolUse", 2, { ...child, tool_name: "Write" });
  writeFileSync(transcript_path, jsonLines(said(3, "Done.")));
  expect((await send("Stop", 3, child)).stdout).toEqual(["{}"]);
  expect(JSON.parse((await send("Stop", 3)).stdout[0]).decision).toBe("block");

  const stop = send("Stop", 5);
  setTimeout(
    () => appendFileSync(transcript_path, jsonLines(said(5, "BLOCKED: which file?"))),
    500,
  );
  expect((await stop).stdout.map((line) => JSON.parse(line))).toEqual([
    { type: "progress", message: expect.stringContaining("which file?") },
    {},
  ]);
  expect(await statusOf(place)).toMatchObject([{ workstream: "copilot-s" }]);
});

test("Claude Code's interrupt is read from its transcript", async () => {
  const place = project(CHECKED);
  const transcript_path = join(place.notes, "transcript.jsonl");
  const content = [{ type: "text", text: "[Request interrupted by user for tool use]" }];
  writeFileSync(
    transcript_path,
    jsonLines({ type: "assistant" }, { type: "user", message: { content } }),
  );
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit({ bad: "" });
  await talk.prompt({ prompt: "What were you doing?", transcript_path });
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringMatching(/interrupted/i) });
});

test("the person is told before Claude Code would ignore a block", async () => {
  const place = project(CHECKED);
  const talk = conversation({
    ...place,
    env: { ...place.env, CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: "1" },
  });
  await talk.prompt();
  await talk.edit({ bad: "" });
  expect((await talk.stop()).decision).toBe("block");
  expect(await talk.stop()).toEqual({
    systemMessage: expect.stringContaining("only 1 time in a row"),
  });
});
