// usage: clients-opencode.mjs TASK
// Stands in for a person at OpenCode's terminal: it starts the server, sends the task and
// prints the toasts. It ends once Afterturn's workstream has come to rest.
import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { EventSourceParserStream } from "eventsource-parser/stream";

const BIN = fileURLToPath(new URL("../../dist/node/bin.cjs", import.meta.url));
const ADDRESS = "http://127.0.0.1:4096";

const env = { ...process.env, OPENCODE_PERMISSION: '{"bash": "allow"}' };
const server = spawn("opencode", ["serve", "--port", "4096"], {
  env,
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => server.kill("SIGKILL"));
process.on("SIGTERM", () => process.exit(1));
for await (const line of createInterface(server.stdout)) if (line.includes("listening")) break;

const headers = { "content-type": "application/json" };
const post = (path, body) =>
  fetch(ADDRESS + path, { method: "POST", headers, body: JSON.stringify(body) });

let hasToast = false;
async function printToasts({ body }) {
  for await (const { data } of body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())) {
    const { type, properties } = JSON.parse(data);
    if (type === "tui.toast.show") console.log(properties.message);
    hasToast ||= type === "tui.toast.show";
  }
}

const { id } = await (await post("/session", {})).json();
printToasts(await fetch(`${ADDRESS}/event`));
await post(`/session/${id}/message`, { parts: [{ type: "text", text: process.argv[2] }] });
while (!hasToast) {
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, "status", "--json"]);
  if (JSON.parse(stdout)[0].status === "done") break;
  await sleep(1000);
}
process.exit(0);
