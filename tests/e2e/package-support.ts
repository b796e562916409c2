// The package as users get it. It is packed from a copy of the checkout, so that `prepare` never
// rebuilds the dist/ that other tests are running.
import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterAll, expect } from "vitest";
import { fire } from "./hook-support.ts";
import { BUGGY, FIX, project } from "./support.ts";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
export const dependency = (path) => join(CHECKOUT, "node_modules", path);
export const tool = (name) => dependency(`.bin/${name}`);
const page = (path) => fs.readFileSync(join(CHECKOUT, path), "utf8");
export const example = (path, word) =>
  [...page(path).matchAll(/```js\n(.*?)```/gs)].find(([, code]) => code.includes(word))[1];

export const source = project({}, { atEnd: afterAll });

// Compiling SQLite takes over a minute in each install. Its install script first looks in this folder
// for a prebuilt binary, and finds the one that the checkout has.
const SQLITE = dependency("better-sqlite3");
const { version } = JSON.parse(fs.readFileSync(join(SQLITE, "package.json"), "utf8"));
const { platform, arch, versions } = process;
const prebuilt = `better-sqlite3-v${version}-node-v${versions.modules}-${platform}-${arch}.tar.gz`;
const binary = "build/Release/better_sqlite3.node";
if (fs.existsSync(join(SQLITE, binary)))
  await execa("tar", ["-czf", join(source.notes, prebuilt), "-C", SQLITE, binary]);

// Only what the test runner added is left out: the user's own npm settings name the registry.
const npmSettings = Object.entries(process.env).filter(([name]) =>
  /^(npm_config_(registry|cache|userconfig|cafile)|NODE_EXTRA_CA_CERTS)$/.test(name),
);

export function run({ root, env }, file, ...args) {
  const more = { ...Object.fromEntries(npmSettings), npm_config_prefer_offline: "true" };
  return execa(file, args, {
    cwd: root,
    extendEnv: false,
    env: { ...env, ...more, npm_config_better_sqlite3_local_prebuilds: source.notes },
  });
}

const listed = await execa("git", ["ls-files", "-z", "-co", "--exclude-standard"], {
  cwd: CHECKOUT,
});
for (const path of listed.stdout.split("\0")) {
  const file = join(CHECKOUT, path);
  if (path && fs.existsSync(file)) fs.cpSync(file, join(source.root, path));
}
source.git("add", ".");
source.git("commit", "--quiet", "--message", "Copy");
fs.symlinkSync(dependency(""), join(source.root, "node_modules"));
fs.cpSync(join(CHECKOUT, "dist"), join(source.root, "dist"), { recursive: true });
// Installing from git is what tests `prepare`.
await run(source, "npm", "pack", "--ignore-scripts", "--pack-destination", source.notes);
const packed = fs.readdirSync(source.notes).find((name) => name.endsWith(".tgz"));
export const tarball = join(source.notes, packed);

// It claims success at first, and fixes the bug once it is told which test fails.
export const AGENT = {
  "my-agent.js": `import { writeFileSync } from "node:fs";
export async function myAgent(message) {
  if (message.includes("negative")) writeFileSync("add.js", "export const add = (a, b) => a + b;");
  return "All done.";
}`,
  "my-agent.d.ts":
    "export function myAgent(message: string, signal: AbortSignal): Promise<string>;",
};

/** What the README has a new user do, in a project that holds `BUGGY`, and which is left so. */
export async function tryTheCommands(folder, [program, ...prefix]) {
  const afterturn = (...args) => run(folder, program, ...prefix, ...args);
  const { stdout, stderr } = await afterturn("init", "codex");
  expect(stdout).toContain("run test");
  expect(stderr).not.toMatch(/experimental/i);
  expect(folder.read(".codex/hooks.json")).not.toContain(folder.root);

  await fire(folder, "UserPromptSubmit", { prompt: "Simplify add." });
  folder.write({ "add.js": "export const add = () => 0;" });
  await fire(folder, "PostToolUse", { tool_name: "apply_patch" });
  const stop = await fire(folder, "Stop", { last_assistant_message: "Done." });
  expect(stop.reason).toContain("adds positive numbers");

  const ran = await afterturn("run", "Fix add.", "--json", "--", "sh", "-c", FIX);
  expect(JSON.parse(ran.stdout.split("\n").at(-1))).toMatchObject({ outcome: "done" });
  folder.write({ "add.js": BUGGY["add.js"] });
}
