// Runs the built command line, so `npm run build` must come first.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { listProcesses } from "../../web/node/processes/table.ts";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";

export const MAIN = fileURLToPath(new URL("../../dist/node/cli/main.js", import.meta.url));

const CLIENT_FOLDERS = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"];

// What started the tests must not steer the git, npm or cargo that they start.
const inherited = Object.entries(process.env).filter(
  ([name]) =>
    !/^(GIT_|npm_|CLAUDE|COPILOT_|AFTERTURN_STORE$|CARGO_.*_DIR$|NODE_EXTRA_CA_CERTS$|FORCE_COLOR$)/.test(
      name,
    ),
);

/**
 * A project that holds `files`, committed unless `git` is false, with a state folder of its own.
 * Agents and checks can keep notes in `$NOTES`, which lies outside the project.
 */
export function project(
  files: Record<string, string> = {},
  { git: tracked = true, atEnd = onTestFinished } = {},
) {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "afterturn-e2e-")));
  atEnd(() => fs.rmSync(scratch, { recursive: true, force: true }));
  const root = join(scratch, "project");
  const home = join(scratch, "state");
  const notes = join(scratch, "notes");
  const env = {
    ...Object.fromEntries(inherited),
    AFTERTURN_HOME: home,
    // `doctor` reads the settings in the home folder.
    ...Object.fromEntries(CLIENT_FOLDERS.map((name) => [name, join(scratch, name)])),
    XDG_CONFIG_HOME: join(scratch, "config"),
    NOTES: notes,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CEILING_DIRECTORIES: scratch,
    npm_config_update_notifier: "false",
  };

  function write(more: Record<string, string | Uint8Array>) {
    for (const [path, content] of Object.entries(more)) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true });
      fs.writeFileSync(join(root, path), content);
    }
  }

  function git(...args: string[]) {
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    return execFileSync("git", [...author, ...args], { cwd: root, env, encoding: "utf8" });
  }

  /** Starts `afterturn ARGS` in the project. `ended` gives what `afterturn` would. */
  function start(args: string[], moreEnv: Record<string, string> = {}, cwd = root) {
    const child = spawn(process.execPath, [MAIN, ...args], {
      cwd,
      env: { ...env, ...moreEnv },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const printed = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        printed[stream] += text;
      });
    }
    const ended = once(child, "close").then(([code]) => resultOf(code, printed));
    atEnd(async () => {
      child.kill();
      await ended;
    });
    return { child, printed, ended };
  }

  /** The summary of each stored record. */
  async function stored() {
    const file = join(home, "afterturn.db");
    if (!fs.existsSync(file)) return [];
    const store = sqliteStore(file);
    try {
      return (await store.list({ limit: 1000 })).items;
    } finally {
      store.close();
    }
  }

  const note = (name: string) => fs.readFileSync(join(notes, name), "utf8");

  fs.mkdirSync(root);
  fs.mkdirSync(notes);
  write(files);
  if (tracked) {
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "--allow-empty", "--message", "Start");
  }
  return {
    root,
    home,
    notes,
    env,
    write,
    git,
    start,
    stored,
    note,
    read: (path: string) => fs.readFileSync(join(root, path), "utf8"),
    afterturn: (...args: string[]) => start(args).ended,
    /** Waits until a line has been written to the note, and gives it. */
    noted: (name: string) => eventually(() => note(name).endsWith("\n") && note(name).trim()),
  };
}

export function resultOf(
  code: number | null,
  { stdout, stderr }: { stdout: string; stderr: string },
) {
  // Throws unless every line of standard output is JSON.
  const lines = () =>
    stdout
      .replace(/\n$/, "")
      .split("\n")
      .map((line) => JSON.parse(line));
  return { code, stdout, stderr, lines, last: () => lines().at(-1) };
}

/**
 * The end of a `run` command line, for an agent that is a shell script. The script can use
 * `$AFTERTURN_TURN`, and each prompt is kept as the note `prompt-TURN`.
 */
export const agent = (script: string) => [
  "--",
  "sh",
  "-ec",
  `cat > "$NOTES/prompt-$AFTERTURN_TURN"\n${script}`,
];

/** Waits until `probe` neither throws nor gives something falsy. */
export function eventually<T>(probe: () => T | Promise<T>) {
  const insist = async () => (await probe()) || Promise.reject(new Error(`never true: ${probe}`));
  return vi.waitFor(insist, { timeout: 100_000, interval: 25 });
}

export const isAlive = (pid: string | number) =>
  listProcesses().some((row) => row.pid === Number(pid) && !row.zombie);

/** An npm project with two tests, of which "adds negative numbers" fails until `FIX` is run. */
export const BUGGY = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "add.js": "export const add = (a, b) => Math.abs(a + b);\n",
  "add.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { add } from "./add.js";

test("adds positive numbers", () => assert.equal(add(1, 2), 3));
test("adds negative numbers", () => assert.equal(add(-1, -2), -3));
`,
};

export const FIX = "echo 'export const add = (a, b) => a + b;' > add.js";

/** Of all the files under a folder, in bytes. */
export const sizeOf = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, { parentPath, name }) => sum + fs.statSync(join(parentPath, name)).size, 0);
