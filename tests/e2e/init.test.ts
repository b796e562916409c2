import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { which } from "../../scripts/shell.mjs";
import { CLIENTS } from "../../web/node/hooks/clients.ts";
import { BIN, fire, hookOf } from "./hook-support.ts";
import { BUGGY, project } from "./support.ts";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const FILE = CLIENTS.codex.settingsFile;
const checks = (...seconds) =>
  JSON.stringify({
    checks: seconds.map((limit) => ({ command: `echo ${limit}`, timeout_seconds: limit })),
  });
const QUICK = { "afterturn.yaml": checks(100, 200) };

/** Another copy of the built package, and a way to run it in the project. */
function copyTo(path, { root, env }) {
  for (const name of ["dist", "pkg", "package.json"]) {
    fs.cpSync(join(CHECKOUT, name), join(path, name), { recursive: true });
  }
  fs.symlinkSync(join(CHECKOUT, "node_modules"), join(path, "node_modules"));
  const { bin } = JSON.parse(fs.readFileSync(join(path, "package.json"), "utf8"));
  const options = { cwd: root, env, extendEnv: false, reject: false };
  return (...args) => execa("node", [join(path, bin.afterturn), ...args], options);
}

test.each([
  ["claude", "Stop", 360, 10],
  ["codex", "Stop", 360, 3],
  ["gemini", "AfterAgent", 360_000, undefined],
])(
  "init %s adds each hook once, and --remove gives the file back",
  async (name, stopEvent, timeout, atEnd) => {
    const { settingsFile } = CLIENTS[name];
    const theirs = `{\n\t"hooks": {\n\t\t"Mine": [{ "hooks": [{ "command": "x && afterturn hook ${name}" }] }]\n\t}\n}\n`;
    const folder = project({ ...QUICK, [settingsFile]: theirs });
    const first = await folder.afterturn("init", name);
    expect(first).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/PASS echo 100.*Still to do/s),
    });
    const written = folder.read(settingsFile);
    expect(Object.keys(JSON.parse(written).hooks)[0]).toBe("Mine");
    expect(written.includes('"Interrupt"')).toBe(name === "codex");
    expect(hookOf(folder, "SessionEnd", settingsFile).timeout).toBe(atEnd);
    expect(written).not.toContain(CHECKOUT);
    const command = expect.stringContaining(`hook ${name} --timeout 360;`);
    expect(hookOf(folder, stopEvent, settingsFile)).toEqual({ type: "command", command, timeout });

    expect((await folder.afterturn("init", name, "--json")).last().changed).toBe(false);
    expect(folder.read(settingsFile)).toBe(written);
    expect(await folder.stored()).toEqual([]);
    expect((await folder.afterturn("init", name, "--remove")).code).toBe(0);
    expect(folder.read(settingsFile)).toBe(theirs);
    expect(folder.read(".git/config")).not.toContain("afterturn");
  },
);

test("Cursor's hooks go beside the user's own, with no limit on blocks", async () => {
  const file = CLIENTS.cursor.settingsFile;
  const theirs =
    '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "./mine.sh" }]\n  }\n}\n';
  const folder = project({ ...QUICK, [file]: theirs });
  expect((await folder.afterturn("init", "cursor")).code).toBe(0);
  expect(JSON.parse(folder.read(file)).hooks.stop).toEqual([
    { command: "./mine.sh" },
    {
      type: "command",
      command: expect.stringContaining("hook cursor"),
      timeout: 360,
      loop_limit: null,
    },
  ]);
  await folder.afterturn("init", "cursor", "--remove");
  expect(folder.read(file)).toBe(theirs);
});

test.each(["copilot", "cursor", "opencode"])("init %s is undone without a trace", async (name) => {
  const folder = project(QUICK);
  await folder.afterturn("init", name);
  expect((await folder.afterturn("init", name, "--json")).last().changed).toBe(false);
  expect((await folder.afterturn("doctor")).stdout).toMatch(new RegExp(`PASS ${name}: .* state\n`));
  await folder.afterturn("init", name, "--remove");
  expect(folder.git("status", "--porcelain")).toBe("");
});

test("committed hooks do nothing for a team-mate, until Afterturn is installed", async () => {
  const folder = project(QUICK);
  await folder.afterturn("init", "codex");
  const mate = project({ ...QUICK, [FILE]: folder.read(FILE), "lib/a.js": "" });
  const prompt = () =>
    fire(mate, "UserPromptSubmit", { prompt: "x".repeat(200_000) }, join(mate.root, "lib"));
  expect(await prompt()).toBeUndefined();
  fs.mkdirSync(join(mate.root, "node_modules/.bin"), { recursive: true });
  fs.symlinkSync(BIN, join(mate.root, "node_modules/.bin/afterturn"));
  expect(await prompt()).toEqual({});
  expect(await mate.stored()).toHaveLength(1);
});

test("a workspace package's hooks find the install at the top", async () => {
  const folder = project({ "app/afterturn.yaml": checks(100), ".gitignore": "node_modules" });
  const cwd = join(folder.root, "app");
  await folder.start(["init", "gemini"], {}, cwd).ended;
  folder.git("config", "--unset", "afterturn.bin");
  fs.mkdirSync(join(folder.root, "node_modules/.bin"), { recursive: true });
  fs.symlinkSync(BIN, join(folder.root, "node_modules/.bin/afterturn"));
  expect((await folder.start(["doctor"], {}, cwd).ended).stdout).toContain("PASS gemini");
});

test("removing one client's hooks leaves another's working", async () => {
  const folder = project(QUICK);
  for (const args of [["codex"], ["claude"], ["claude", "--remove"]])
    await folder.afterturn("init", ...args);
  expect(await fire(folder, "UserPromptSubmit", { prompt: "Go." })).toEqual({});
});

test("the first release's hooks pass doctor, and init replaces them", async () => {
  const events = "UserPromptSubmit PostToolUse PostToolUseFailure StopFailure Interrupt SessionEnd";
  const command = `node '${BIN}' hook claude`;
  const group = (hook) => [{ hooks: [{ type: "command", command, ...hook }] }];
  const hooks = Object.fromEntries(events.split(" ").map((event) => [event, group()]));
  hooks.Stop = group({ command: `${command} --timeout 360`, timeout: 360 });
  const file = CLIENTS.claude.settingsFile;
  const folder = project({ ...QUICK, [file]: JSON.stringify({ hooks }) });
  expect((await folder.afterturn("doctor")).stdout).toMatch(/PASS claude: .*up to date/);
  await folder.afterturn("init", "claude");
  expect(folder.read(file)).not.toMatch(/bin\.cjs|Interrupt/);
});

test("Windows is refused in one line, which a hook says only at a stop", async () => {
  const pretend = 'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})';
  const onWindows = (...args) =>
    execa("node", ["--import", pretend, BIN, ...args], { reject: false });
  expect(await onWindows("status")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^.*WSL.*$/),
  });
  expect(await onWindows("hook", "claude")).toMatchObject({ exitCode: 0, stdout: "" });
  const stop = await onWindows("hook", "claude", "--timeout", "9");
  expect([stop.exitCode, JSON.parse(stop.stdout).systemMessage]).toEqual([
    0,
    expect.stringContaining("WSL"),
  ]);
});

test("from a subfolder and an awkward path, the hooks excuse what failed at init alone", async () => {
  const folder = project({ ...BUGGY, "lib/a.js": "" });
  const copy = copyTo(join(folder.notes, `it's $HOME "a" \`b\``), folder);
  expect((await copy("init", "codex")).stdout).toContain("adds negative numbers");

  async function task(files) {
    const lib = join(folder.root, "lib");
    await fire(folder, "UserPromptSubmit", { prompt: `Change ${Object.keys(files)}.` }, lib);
    folder.write(files);
    await fire(folder, "PostToolUse", { tool_name: "apply_patch", tool_input: {} }, lib);
    return fire(folder, "Stop", { last_assistant_message: "Done." }, lib);
  }
  expect(await task({ "lib/a.js": "export {};" })).not.toHaveProperty("decision");
  expect(await task({ "add.js": "export const add = () => 0;" })).toMatchObject({
    decision: "block",
    reason: expect.stringContaining("adds positive numbers"),
  });

  await folder.afterturn("init", "codex", "--remove");
  expect(fs.existsSync(join(folder.root, FILE))).toBe(false);
});

test("git's config names the project's link, and the command replaces one written by hand", async () => {
  const byHand = {
    hooks: { Stop: [{ hooks: [{ command: "npx afterturn hook codex", timeout: 900 }] }] },
  };
  const folder = project({
    ...QUICK,
    ".gitignore": "node_modules",
    [FILE]: JSON.stringify(byHand),
  });
  fs.mkdirSync(join(folder.root, "node_modules"));
  fs.symlinkSync(CHECKOUT, join(folder.root, "node_modules/afterturn"));
  await folder.afterturn("init", "codex");
  expect(JSON.parse(folder.read(FILE)).hooks.Stop).toHaveLength(1);
  expect(hookOf(folder, "Stop").timeout).toBe(900);
  expect(folder.git("config", "afterturn.bin")).toContain(`${folder.root}/node_modules/afterturn/`);
});

test("init writes nothing if the hook would not last or would not work", async () => {
  const folder = project(QUICK);
  const cached = await copyTo(join(folder.notes, "_npx/1/afterturn"), folder)("init", "codex");
  expect(cached).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("npm install") });
  const AFTERTURN_HOME = join(folder.root, "afterturn.yaml/state");
  const homeless = await folder.start(["init", "codex"], { AFTERTURN_HOME }).ended;
  expect(homeless).toMatchObject({ code: 1, stderr: expect.stringContaining("AFTERTURN_HOME") });
  for (const name of ["sh", "git"]) fs.symlinkSync(which(name), join(folder.notes, name));
  const nodeless = await folder.start(["init", "codex"], { PATH: folder.notes }).ended;
  expect(nodeless).toMatchObject({ code: 1, stderr: expect.stringMatching(/node.*No such file/) });
  expect((await folder.afterturn("init", "vim")).stderr).toContain("claude, codex, gemini");
  expect(folder.git("status", "--porcelain")).toBe("");
  expect(folder.read(".git/config")).not.toContain("afterturn");
});

test("init says when there are no checks, and when a client may not read the file", async () => {
  const folder = project({ [FILE]: "{\n  // Later.\n}" });
  const { steps } = (await folder.afterturn("init", "codex", "--json")).last();
  expect(steps.join("\n")).toMatch(/afterturn\.yaml.*not plain JSON.*\/hooks/s);
});

test("doctor finds what is missing, stale or switched off, and shows the last fault", async () => {
  const folder = project(QUICK);
  async function faults() {
    const { code, last } = await folder.afterturn("doctor", "--json");
    expect(code).toBe(last().ok ? 0 : 1);
    return last().findings.flatMap(({ ok, subject, message }) =>
      ok ? [] : `${subject}: ${message}`,
    );
  }
  expect(await faults()).toEqual([expect.stringMatching(/^hooks: none/)]);
  await folder.afterturn("init", "claude");
  expect(await faults()).toEqual([]);

  const file = CLIENTS.claude.settingsFile;
  const { command } = hookOf(folder, "Stop", file);
  await execa(command, { shell: true, input: "{", cwd: folder.root, env: folder.env });
  expect((await folder.afterturn("doctor")).stdout).toMatch(/PASS claude.*Last fault, .*JSON/s);

  folder.write({
    [file]: folder.read(file).replace("{", '{"disableAllHooks": true,'),
    [FILE]: "{",
  });
  expect(await faults()).toEqual([
    expect.stringMatching(/^claude: "disableAllHooks"/),
    expect.stringMatching(/^codex: .*not valid JSON/),
  ]);
  folder.write({ "afterturn.yaml": checks(5000) });
  expect((await faults())[0]).toContain('run "afterturn init claude"');
});
