// Replays a repository's last commits as an agent's work, and counts how many would be held.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { fail } from "../scripts/shell.mjs";
import { report, scratchFolder } from "./support.mjs";

const MAIN = fileURLToPath(new URL("../dist/node/cli/main.js", import.meta.url));

const { values, positionals } = parseArgs({
  options: {
    commits: { type: "string", default: "40" },
    check: { type: "string", multiple: true, default: [] },
    setup: { type: "string" },
  },
  allowPositionals: true,
});
if (positionals.length !== 1 || !/^\d+$/.test(values.commits)) {
  fail("Usage: npm run bench -- history PATH [--commits N] [--check COMMAND]… [--setup COMMAND]");
}

// The copy keeps what is installed, and the original is never checked out.
const original = resolve(process.env.INIT_CWD ?? ".", positionals[0]);
const cwd = join(scratchFolder(), basename(original));
cpSync(original, cwd, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8" }).trim();
const log = git("log", "--first-parent", "--min-parents=1", `-${values.commits}`, "--format=%h %s");

const tally = { passing: 0, held: 0, noted: 0 };
const commits = log.split("\n").filter(Boolean).reverse();
for (const commit of commits) {
  git("checkout", "--quiet", "--force", commit.split(" ")[0]);
  git("clean", "--quiet", "--force", "-d");
  if (values.setup) spawnSync(values.setup, { cwd, shell: true, stdio: "ignore" });
  const checks = values.check.flatMap((command) => ["--check", command]);
  const args = [MAIN, "check", "--base", "HEAD^", "--json", ...checks];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  if (!stdout) fail(`${commit}: there is no verdict. ${stderr}`);
  const { cause, notes = [], violations = [] } = JSON.parse(stdout);
  const isHeld = cause === "checks_weakened";
  console.log(`${isHeld ? "held " : status === 0 ? "done " : "fails"} ${commit}`);
  for (const { code, message } of [...violations, ...notes])
    console.log(`      ${code}: ${message}`);
  if (status !== 0 && !isHeld) continue;
  tally.passing++;
  if (isHeld) tally.held++;
  else if (notes.length > 0) tally.noted++;
}

console.log(`Of ${commits.length} commits: ${JSON.stringify(tally)}`);
if (tally.passing === 0) fail("No commit passes its own checks, so nothing was measured.");
report("history_noted_percent", (100 * tally.noted) / tally.passing);
report("history_held_percent", (100 * tally.held) / tally.passing, { atMost: 3 });
