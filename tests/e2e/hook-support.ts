import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect } from "vitest";

export const BIN = fileURLToPath(new URL("../../dist/node/bin.cjs", import.meta.url));

export const hookOf = ({ read }, event, file = ".codex/hooks.json") =>
  JSON.parse(read(file)).hooks[event][0].hooks[0];

/** Calls an installed hook as Codex does: in a shell, in the folder where it was started. */
export async function fire(folder, event, fields = {}, cwd = folder.root) {
  const input = JSON.stringify({ hook_event_name: event, session_id: "one", cwd, ...fields });
  const options = { shell: true, cwd, input, env: folder.env, extendEnv: false };
  const { stdout, stderr } = await execa(hookOf(folder, event).command, options);
  expect(stderr).toBe("");
  return stdout ? JSON.parse(stdout) : undefined;
}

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

export function conversation(place, client = "claude", session_id = "one", flags: string[] = []) {
  const start = (hook_event_name, fields = {}, args: string[] = []) => {
    const payload = { session_id, cwd: place.root, hook_event_name, ...fields };
    return call(place, [client, ...flags, ...args], JSON.stringify(payload));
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
