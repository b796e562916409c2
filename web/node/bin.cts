#!/usr/bin/env node
// A hook runs for every tool call, so it skips the command line and Node's loader of ES modules.
const [command, ...args] = process.argv.slice(2);
const isHook = command === "hook" && !args.includes("--help") && !args.includes("-h");
if (process.platform === "win32") {
  const refusal = "Afterturn does not run on Windows; use it in WSL: https://aka.ms/wsl";
  // A hook says so only at a stop, and some clients take exit code 2 for a block.
  if (!isHook) console.error(refusal);
  else if (args.includes("--timeout")) console.log(JSON.stringify({ systemMessage: refusal }));
  process.exitCode = isHook ? 0 : 2;
} else if (isHook) {
  require("./hooks/hook.cjs").hook(args);
} else {
  void import("./cli/main.ts");
}
