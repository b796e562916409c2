// Runs every suite, even after one has failed, and ends with their total.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { BROWSER_PACKAGES, findBrowser, findChromium } from "./browser.mjs";
import { findPostgres, POSTGRES_PACKAGES } from "./postgres.mjs";
import { root, run, which, withPath } from "./shell.mjs";
import { findOrInstall, installCommand } from "./system-packages.mjs";
import {
  clientBin,
  hermesBin,
  newNodeBin,
  offlinePrefix,
  provideJavaScriptTools,
  pytestBin,
  wasmEnv,
} from "./toolchain.mjs";

const END_TO_END_PACKAGES = ["make", "python3-venv"];
const NAMESPACE_PACKAGES = ["util-linux", "iproute2"];

const scratch = mkdtempSync(join(tmpdir(), "afterturn-test-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A suite that breaks before reporting, or that runs nothing, counts as one failure. */
function tally(name, succeeded, passed, failed) {
  if (failed > 0 || (succeeded && passed > 0)) return { name, passed, failed };
  return { name, passed, failed: 1, note: succeeded ? "ran no tests" : "ended with an error" };
}

function skip(name, packages, remedy = `run: ${installCommand(packages)}`) {
  const note = `skipped; to enable it, ${remedy}`;
  return { name, passed: 0, failed: process.env.CI === "true" ? 1 : 0, note };
}

async function rustSuite(name, command, args, env) {
  // Vitest is printing meanwhile, so the output comes in one piece at the end.
  const file = join(scratch, "rust.log");
  const descriptor = openSync(file, "w");
  const child = spawn(command, args, { cwd: root, env, stdio: ["ignore", descriptor, descriptor] });
  const [status] = await once(child, "close");
  closeSync(descriptor);
  const log = readFileSync(file, "utf8");
  console.log(`\n== ${name}\n${log}`);
  const results = [
    ...stripVTControlCharacters(log).matchAll(/^test result: \w+\. (\d+) passed; (\d+) failed/gm),
  ];
  const column = (index) => results.reduce((sum, result) => sum + Number(result[index]), 0);
  return tally(name, status === 0, column(1), column(2));
}

function wasmSuite(name, args, env) {
  return rustSuite(name, "wasm-pack", ["test", "--mode", "no-install", ...args], env);
}

async function browserSuite(browser, env) {
  const name = "Rust in a browser";
  if (!browser) return skip(name, BROWSER_PACKAGES);
  const capabilities = join(scratch, "webdriver.json");
  writeFileSync(capabilities, JSON.stringify(browser.capabilities));
  return wasmSuite(name, ["--headless", "--chrome", "--chromedriver", browser.driver], {
    ...env,
    // Without this the runner takes the tests for Node's, and skips them all.
    WASM_BINDGEN_USE_BROWSER: "1",
    WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
    // In seconds, for a whole test file. The default is 20.
    WASM_BINDGEN_TEST_TIMEOUT: "300",
  });
}

async function vitestSuite(name, args, env) {
  const file = join(mkdtempSync(join(scratch, "vitest-")), "report.json");
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  const stdio = ["ignore", "inherit", "inherit"];
  const vitest = spawn("vitest", ["run", ...reporters, ...args], { cwd: root, env, stdio });
  const succeeded = (await once(vitest, "close"))[0] === 0;
  if (!existsSync(file)) return tally(name, false, 0, 0);
  const { numPassedTests, numFailedTests } = JSON.parse(readFileSync(file, "utf8"));
  return tally(name, succeeded, numPassedTests, numFailedTests);
}

async function typeScriptSuites(env) {
  const excluded = [];
  const skipped = [];
  function leaveOut(files, name, packages) {
    excluded.push("--exclude", files);
    skipped.push(skip(name, packages));
  }

  const pytest = findOrInstall(() => which("make") && pytestBin(), END_TO_END_PACKAGES);
  if (!pytest) leaveOut("tests/e2e/**", "End to end", END_TO_END_PACKAGES);
  // Its test asks for it by itself, so that it never runs the user's own Hermes from PATH.
  if (pytest && !hermesBin()) {
    const name = "Hermes, which needs Python 3.11 or later";
    leaveOut("tests/e2e/hermes.test.ts", name, ["python3-venv"]);
  }
  const canRunClients = findOrInstall(offlinePrefix, NAMESPACE_PACKAGES);
  if (!(canRunClients && ["codex", "gemini", "copilot", "opencode"].every(clientBin))) {
    const name = "The agent clients, which need npm's registry and a Linux network namespace";
    leaveOut("tests/*/clients*.test.ts", name, NAMESPACE_PACKAGES);
  }
  const hasNewNode = provideJavaScriptTools();
  if (!hasNewNode) {
    excluded.push("--exclude", "tests/*/{runtimes,frameworks}.test.ts");
    skipped.push(skip("Other runtimes, package managers and frameworks", [], "install micromamba"));
  }
  if (!findOrInstall(findPostgres, POSTGRES_PACKAGES)) {
    leaveOut("tests/postgres/**", "PostgreSQL", POSTGRES_PACKAGES);
  }
  if (!findChromium()) leaveOut("tests/browser/**", "TypeScript in a browser", BROWSER_PACKAGES);
  const suites = [
    await vitestSuite("TypeScript", excluded, pytest ? withPath([pytest], env) : env),
  ];
  if (hasNewNode) {
    const name = "The stores on Node 24, through node:sqlite";
    suites.push(await vitestSuite(name, ["tests/stores"], withPath([newNodeBin()], env)));
  }
  return [...suites, ...skipped];
}

run("npm", ["run", "build"]);
const env = wasmEnv();
const browser = findOrInstall(findBrowser, BROWSER_PACKAGES);
// These tests spend much of their time waiting, so Rust's run beside them.
const typeScript = typeScriptSuites(env);
const suites = [
  await rustSuite("Rust, native", "cargo", ["test", "--no-fail-fast"], env),
  await wasmSuite("Rust in Node", ["--node"], env),
  await browserSuite(browser, env),
  ...(await typeScript),
];

console.log();
for (const { name, passed, failed, note } of suites) {
  console.log(`${name}: ${note ?? `${passed} of ${passed + failed}`}`);
}
const total = (field) => suites.reduce((sum, suite) => sum + suite[field], 0);
console.log(`${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = total("failed") > 0 ? 1 : 0;
