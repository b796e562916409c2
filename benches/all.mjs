// Runs the benchmarks that are named, or else all of them, each in a process of its own.
import { fork } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { fail } from "../scripts/shell.mjs";

const BENCHES = [
  "nudge",
  "hook-start",
  "module",
  "supervisor",
  "chat-chunk",
  "check-memory",
  "overview",
  "stores",
  "queries",
  "scratch",
  "tampering",
  "waiting",
];

// `history` needs a repository, so it runs only by name, with the arguments that follow it.
const split = process.argv.includes("history") ? process.argv.indexOf("history") + 1 : undefined;
const historyArgs = split ? process.argv.slice(split).filter((arg) => arg !== "--json") : [];
const { positionals } = parseArgs({
  args: process.argv.slice(2, split),
  options: { json: { type: "boolean" } },
  allowPositionals: true,
});
if (!positionals.every((name) => [...BENCHES, "history"].includes(name))) {
  fail(`Usage: npm run bench -- [--json] [${BENCHES.join("|")}]… [history PATH]`);
}

const figures = {};
const missed = [];
for (const name of positionals.length > 0 ? positionals : BENCHES) {
  console.log(`\n== ${name}`);
  const bench = fork(
    new URL(`${name}.mjs`, import.meta.url),
    name === "history" ? historyArgs : [],
  );
  bench.on("message", (figure) => Object.assign(figures, figure));
  const [status] = await once(bench, "close");
  if (status !== 0) missed.push(name);
}

console.log(missed.length > 0 ? `\nMissed or failed: ${missed.join(", ")}` : "\nAll targets met.");
if (process.argv.includes("--json")) console.log(JSON.stringify(figures));
process.exitCode = missed.length > 0 ? 1 : 0;
