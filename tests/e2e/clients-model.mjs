// usage: clients-model.mjs PORT FOLDER COMMAND…
// Runs COMMAND beside a scripted model. It answers with the steps in FOLDER/steps.json, the last
// of them for ever, and adds the body of each request to FOLDER/requests.jsonl.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const [port, folder, program, ...args] = process.argv.slice(2);
const steps = JSON.parse(readFileSync(join(folder, "steps.json"), "utf8"));

if (Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error("A client may run only where loopback is the one network.");
}

let calls = 0;

function forCodex({ say, shell }) {
  const id = `call-${process.pid}-${++calls}`;
  const item = shell
    ? {
        type: "function_call",
        call_id: id,
        name: "exec_command",
        arguments: JSON.stringify({ cmd: shell }),
      }
    : { type: "message", role: "assistant", id, content: [{ type: "output_text", text: say }] };
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ];
}

function forGemini({ say, shell }) {
  const parts = [
    say && { text: say },
    shell && { functionCall: { name: "run_shell_command", args: { command: shell } } },
  ].filter(Boolean);
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };
  return [
    { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata },
  ];
}

/** For Copilot CLI and OpenCode. */
function forChat({ say, shell, tool = shell && "bash", input }) {
  const given = JSON.stringify(input ?? { command: shell, description: "Run it" });
  const id = `call-${process.pid}-${++calls}`;
  const call = { index: 0, id, type: "function", function: { name: tool, arguments: given } };
  const delta = { role: "assistant", content: say, tool_calls: tool && [call] };
  const chunk = (choice) => ({ id, model: "mock", choices: [{ index: 0, ...choice }] });
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  return [
    chunk({ delta }),
    { ...chunk({ delta: {}, finish_reason: tool ? "tool_calls" : "stop" }), usage },
  ];
}

const server = createServer(async (request, response) => {
  const body = await text(request);
  const eventsFor =
    (request.url === "/v1/responses" && forCodex) ||
    (request.url === "/v1/chat/completions" && forChat) ||
    (request.url.includes(":streamGenerateContent") && forGemini);
  if (!eventsFor || request.method !== "POST") return response.writeHead(404).end();
  const asked = JSON.parse(body);
  // A request without tools asks for a title, and is no part of the script.
  const isAside = eventsFor === forChat && !asked.tools?.length;
  if (!isAside)
    appendFileSync(
      join(folder, "requests.jsonl"),
      `${JSON.stringify(asked)}
`,
    );
  const step = isAside ? { say: "A title" } : steps.length > 1 ? steps.shift() : steps[0];
  if (step.status) {
    response.writeHead(step.status, { "content-type": "application/json" });
    return response.end(JSON.stringify({ error: step.error }));
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  const events = step.events ?? eventsFor(step);
  for (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.end(eventsFor === forChat ? "data: [DONE]\n\n" : "");
});
await once(server.listen(Number(port), "127.0.0.1"), "listening");

const child = spawn(program, args, { stdio: ["ignore", "inherit", "inherit"] });
process.on("SIGTERM", () => child.kill());
const [code] = await once(child, "exit");
process.exit(code ?? 1);
