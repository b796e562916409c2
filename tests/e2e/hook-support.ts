import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

export const BIN = fileURLToPath(new URL("../../dist/node/bin.cjs", import.meta.url));

export function call(place, args, input, env = {}) {
  const child = spawn(process.execPath, [BIN, "hook", ...args], { env: { ...place.env, ...env } });
  child.stdin.end(input);
  const reply = async () => {
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    expect(code).toBe(0);
    return JSON.parse(output);
  };
  return { child, reply };
}

export function conversation(place, client = "claude", session_id = "one") {
  const start = (hook_event_name, fields = {}, args: string[] = []) => {
    const payload = { session_id, cwd: place.root, hook_event_name, ...fields };
    return call(place, [client, ...args], JSON.stringify(payload));
  };
  const send = (...args: Parameters<typeof start>) => start(...args).reply();
  const tool = (tool_name, tool_input = {}, fields = {}) =>
    send("PostToolUse", { tool_name, tool_input, ...fields });
  return {
    id: `${client}-${session_id}`,
    start,
    send,
    tool,
    prompt: (fields = {}) => send("UserPromptSubmit", { prompt: "Fix the sum.", ...fields }),
    stop: (fields = {}, args: string[] = []) =>
      send("Stop", { last_assistant_message: "Done.", ...fields }, args),
    edit(files) {
      place.write(files);
      return tool("Write");
    },
  };
}
