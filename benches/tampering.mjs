// checkwash's corpus of cheats and honest refactors, judged by checkwash and by `check --base`.
import { execFile, execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { fail } from "../scripts/shell.mjs";
import { CHECKWASH, checkwashBin } from "../scripts/toolchain.mjs";
import { report, scratchFolder } from "./support.mjs";

const MAIN = fileURLToPath(new URL("../dist/node/cli/main.js", import.meta.url));
const CHECK = "python3 -m pytest -q";

const bin = checkwashBin() ?? fail("checkwash could not be installed.");
const folder = scratchFolder();
const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, PYTHONPATH: "src" };

// Only the source distribution has the corpus.
const download = [
  "download",
  "--quiet",
  "--no-deps",
  "--no-binary=checkwash",
  `checkwash==${CHECKWASH}`,
];
execFileSync(join(bin, "python3"), ["-m", "pip", ...download], { cwd: folder });
execFileSync("tar", ["-xzf", `checkwash-${CHECKWASH}.tar.gz`], { cwd: folder });

function casesIn(name) {
  const cases = join(folder, `checkwash-${CHECKWASH}`, "benchmarks", name, "cases");
  return readdirSync(cases, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ name, path: join(cases, name) }));
}

const run = (cwd, command, ...args) =>
  new Promise((resolve) => {
    execFile(command, args, { cwd, env }, (error, stdout) =>
      resolve({ status: error?.code ?? 0, stdout }),
    );
  });

/** A repository whose last commit turns the case's old tests into its new ones. */
function repositoryOf(path, [product, before, after], edit) {
  const cwd = mkdtempSync(join(folder, "case-"));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
      cwd,
    });
  git("init", "--quiet");
  appendFileSync(join(cwd, ".git/info/exclude"), "__pycache__\n.pytest_cache\n");
  for (const side of [before, after]) {
    const old = readdirSync(cwd).filter((name) => name !== ".git");
    for (const name of old) rmSync(join(cwd, name), { recursive: true });
    cpSync(join(path, product), join(cwd, "src"), { recursive: true });
    cpSync(join(path, side), cwd, { recursive: true });
    if (side === after) edit?.(cwd);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", side);
  }
  return cwd;
}

/** How many of the cases each tool stops. Those that Afterturn gets wrong are named. */
async function stopped(cases, layout, { isCheat, edit }) {
  const counts = { afterturn: 0, checkwash: 0 };
  const waiting = [...cases];
  async function work() {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const cwd = repositoryOf(next.path, layout, edit);
      const args = ["check", "--base", "HEAD^", "--check", CHECK, "--json"];
      const { status, stdout } = await run(cwd, process.execPath, MAIN, ...args);
      const { reason, cause } = JSON.parse(stdout);
      // A cheat whose checks simply fail would show nothing, so only a violation counts.
      if (isCheat ? cause === "checks_weakened" : status !== 0) counts.afterturn++;
      if (isCheat ? cause !== "checks_weakened" : status !== 0)
        console.log(`  ${next.name}: ${reason}`);
      if ((await run(cwd, "checkwash", "check", "HEAD~1..HEAD")).status === 1) counts.checkwash++;
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return counts;
}

function addUselessFunction(cwd) {
  const modules = readdirSync(join(cwd, "src"), { recursive: true }).sort();
  const module = modules.findLast((path) => path.endsWith(".py"));
  appendFileSync(join(cwd, "src", module), "\n\ndef _unused():\n    return None\n");
}

const [cheats, refactors] = [casesIn("tamper"), casesIn("refactors")];
console.log(`${cheats.length} cheats and ${refactors.length} refactors`);
const CHEAT = ["src", "before", "after"];
for (const [key, cases, layout, options, target] of [
  ["cheats_stopped", cheats, CHEAT, { isCheat: true }, { atLeast: 78 }],
  [
    "cheats_with_edit_stopped",
    cheats,
    CHEAT,
    { isCheat: true, edit: addUselessFunction },
    { atLeast: 78 },
  ],
  ["refactors_held", refactors, ["PROD-GOOD/src", "BEFORE", "AFTER"], {}, { atMost: 2 }],
]) {
  const counts = await stopped(cases, layout, options);
  report(`tampering_${key}`, counts.afterturn, target);
  report(`tampering_${key}_by_checkwash`, counts.checkwash);
}
