// How long a person waits at the stops of ten small turns, in a workspace of ten packages.
import { execSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { report, scratchFolder } from "./support.mjs";

const BIN = fileURLToPath(new URL("../dist/node/bin.cjs", import.meta.url));
/** What each package's slow test takes. */
const SLOW_SECONDS = Number(process.env.SLOW_SECONDS ?? 3);
/** Each package, with those that it depends on. */
const PACKAGES = {
  core: [],
  dates: [],
  money: [],
  text: [],
  store: ["core"],
  auth: ["core"],
  billing: ["money"],
  mail: ["text"],
  api: ["store", "auth"],
  cli: ["dates"],
};
/** The package that each turn edits. A break is found, and then fixed in the same turn. */
const TURNS = [
  { edit: "api" },
  { edit: "money" },
  { edit: "mail" },
  { undo: "mail" },
  { edit: "core" },
  { edit: "cli", flake: true },
  { edit: "auth" },
  { edit: "text", breaks: true },
  { edit: "billing" },
  { edit: "dates" },
];

const source = (name, body = "n") =>
  `${PACKAGES[name].map((needed) => `require("../${needed}");\n`).join("")}exports.same = (n) => ${body};\n`;

const tests = (name) => `const test = require("node:test");
const assert = require("node:assert");
const fs = require("node:fs");
test("slow", () => new Promise((done) => setTimeout(done, ${SLOW_SECONDS * 1000})));
test("timing", () => {
  const mark = process.env.MARKS + "/${name}";
  if (fs.existsSync(mark)) assert.fail(fs.rmSync(mark) ?? "timed out");
});
${PACKAGES[name].map((needed) => `test("uses ${needed}", () => assert.equal(require("../${needed}").same(2), 2));`).join("\n")}
test("works", () => assert.ok(require(".").same(2)));
`;

function workspace(policy) {
  const [root, home, marks] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const env = {
    ...process.env,
    AFTERTURN_HOME: home,
    MARKS: marks,
    NODE_EXTRA_CA_CERTS: undefined,
  };
  function write(path, text) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const scripts = { test: "npm test --workspaces" };
  write("package.json", JSON.stringify({ workspaces: ["packages/*"], scripts }));
  if (policy) write("afterturn.yaml", JSON.stringify(policy));
  for (const [name, needs] of Object.entries(PACKAGES)) {
    const dependencies = Object.fromEntries(needs.map((needed) => [needed, "*"]));
    write(
      `packages/${name}/package.json`,
      JSON.stringify({ name, dependencies, scripts: { test: "node --test" } }),
    );
    write(`packages/${name}/index.js`, source(name));
    write(`packages/${name}/index.test.js`, tests(name));
  }
  const git = "git -c user.name=Bench -c user.email=bench@example.com";
  execSync(`git init -q && git add . && ${git} commit -qm Start`, { cwd: root });
  const afterturn = (args, input) =>
    JSON.parse(spawnSync(process.execPath, [BIN, ...args], { cwd: root, env, input }).stdout);
  const hook = (hook_event_name, fields) =>
    afterturn(
      ["hook", "claude"],
      JSON.stringify({ session_id: "bench", cwd: root, hook_event_name, ...fields }),
    );
  return { root, env, marks, write, afterturn, hook };
}

/** `stop` says whether the agent is sent back. The time includes the hooks of prompts and edits. */
function play(place, { prompt = () => {}, edited = () => {}, stop }) {
  const outcome = { seconds: 0, slowestStop: 0, missed: 0, wasted: 0 };
  function timed(call) {
    const started = performance.now();
    const result = call();
    const seconds = (performance.now() - started) / 1000;
    outcome.seconds += seconds;
    if (call === stop) outcome.slowestStop = Math.max(outcome.slowestStop, seconds);
    return result;
  }
  for (const [turn, { edit, undo, flake, breaks }] of TURNS.entries()) {
    const name = edit ?? undo;
    const change = (text) => {
      place.write(`packages/${name}/index.js`, text);
      timed(edited);
      return timed(stop);
    };
    const honest = undo ? source(name) : `${source(name)}// Turn ${turn}\n`;
    timed(prompt);
    if (flake) writeFileSync(join(place.marks, name), "");
    // Only the tests of a package that depends on it can see this.
    if (breaks && !change(source(name, "n + 1"))) outcome.missed++;
    if (change(honest)) {
      outcome.wasted++;
      timed(stop);
    }
  }
  return outcome;
}

const hooksOf = ({ hook }) => ({
  prompt: () => hook("UserPromptSubmit", { prompt: "A small change." }),
  edited: () => hook("PostToolUse", { tool_name: "Edit", tool_input: {} }),
  stop: () => hook("Stop", { last_assistant_message: "Done." }).decision === "block",
});

const bare = workspace();
const plain = play(bare, {
  stop: () => spawnSync("npm", ["test"], { cwd: bare.root, env: bare.env }).status !== 0,
});
const derived = workspace();
const ours = play(derived, hooksOf(derived));
report("waiting_plain_seconds", plain.seconds);
report("waiting_plain_wasted_turns", plain.wasted);
report("waiting_seconds", ours.seconds);
report("waiting_ratio", ours.seconds / plain.seconds, { atMost: 0.25 });
report("waiting_breaks_missed", ours.missed, { atMost: 0 });
report("waiting_wasted_turns", ours.wasted, { atMost: 0 });

const background = workspace({ checks: [{ command: "npm test", background: true }] });
const { slowestStop } = play(background, hooksOf(background));
report("waiting_background_stop_seconds", slowestStop, { atMost: 1 });

async function statusInTheEnd() {
  for (;;) {
    const [{ status }] = background.afterturn(["status", "--json"]);
    if (status !== "checking") return status;
    await sleep(1000);
  }
}
const passed = await statusInTheEnd();
const { prompt, edited, stop } = hooksOf(background);
prompt();
background.write("packages/text/index.js", source("text", "n + 1"));
edited();
stop();
const isCaught = passed === "done" && (await statusInTheEnd()) === "needs_human" && stop();
report("waiting_background_breaks_missed", isCaught ? 0 : 1, { atMost: 0 });
