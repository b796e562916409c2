// How long a hook takes through the command that `init` writes, as a multiple of Node's own start-up.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, report, scratchFolder } from "./support.mjs";

const ROUNDS = 41;
const FILES = 200;

const bin = fileURLToPath(new URL("../dist/node/bin.cjs", import.meta.url));
const scratch = scratchFolder();
const cwd = join(scratch, "project");
// Extra certificates slow every start of Node, and so would flatter the ratios.
const { NODE_EXTRA_CA_CERTS, AFTERTURN_WORKSTREAM, ...inherited } = process.env;
const env = { ...inherited, AFTERTURN_STORE: "", AFTERTURN_HOME: join(scratch, "state") };

mkdirSync(cwd);
writeFileSync(join(cwd, "package.json"), '{"scripts": {"test": "exit 1"}}');
for (let n = 0; n < FILES; n++) writeFileSync(join(cwd, `${n}.js`), `export default ${n};\n`);
const author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"];
for (const args of [["init"], ["add", "."], ["commit", "--message", "Start"]]) {
  execFileSync("git", [...author, ...args], { cwd, stdio: "ignore" });
}

execFileSync(process.execPath, [bin, "init", "claude"], { cwd, env, stdio: "ignore" });
const { hooks } = JSON.parse(readFileSync(join(cwd, ".claude/settings.json"), "utf8"));

const times = new Map();
function time(name, [program, ...args], input) {
  const started = performance.now();
  const output = execFileSync(program, args, { cwd, env, input, encoding: "utf8" });
  if (name) times.set(name, [...(times.get(name) ?? []), performance.now() - started]);
  return output;
}

function hook(name, hook_event_name, fields) {
  const payload = JSON.stringify({ session_id: "bench", cwd, hook_event_name, ...fields });
  const reply = time(name, ["sh", "-c", hooks[hook_event_name][0].hooks[0].command], payload);
  if (reply !== "{}\n") throw new Error(`${hook_event_name} was answered with ${reply}`);
}

const tool = (name, tool_name, tool_input) => hook(name, "PostToolUse", { tool_name, tool_input });
const stop = (name) => hook(name, "Stop", { last_assistant_message: "Done." });

for (let round = 0; round < ROUNDS; round++) {
  time("node", [process.execPath, "-e", "0"], "");
  hook("prompt", "UserPromptSubmit", { prompt: "Explain this." });
  tool("read", "Read", {});
  tool("shell", "Bash", { command: "git status" });
  tool("todos", "TodoWrite", { todos: [{ content: "Look", status: "completed" }] });
  stop("stop_after_reading");
  hook(undefined, "UserPromptSubmit", { prompt: "Write it down." });
  writeFileSync(join(cwd, "README.md"), `Round ${round}\n`);
  tool("edit", "Write", {});
  tool("shell_writing", "Bash", { command: "make docs" });
  stop("stop_after_docs");
}

const ms = (name) => median(times.get(name));
const slowest = (...names) => Math.max(...names.map(ms)) / ms("node");
for (const name of times.keys()) report(`hook_${name}_ms`, ms(name));
const tools = ["read", "shell", "shell_writing", "todos", "edit"];
report("hook_start_ratio", slowest(...tools), { atMost: 1.5 });
report("hook_stop_ratio", slowest("stop_after_reading"), { atMost: 3.5 });
// It runs no check either, but must ask git what has changed.
report("hook_stop_after_docs_ratio", slowest("stop_after_docs"), { atMost: 3.5 });
