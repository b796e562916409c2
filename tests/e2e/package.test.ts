import * as fs from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, describe, expect, test } from "vitest";
import { findChromium } from "../../scripts/browser.mjs";
import { javaScriptToolBin } from "../../scripts/toolchain.mjs";
import { serveBundle, useBrowser } from "../browser/support.ts";
import {
  AGENT,
  dependency,
  example,
  run,
  source,
  tarball,
  tool,
  tryTheCommands,
} from "./package-support.ts";
import { BUGGY, project } from "./support.ts";

async function installed(spec) {
  const folder = project({ ...BUGGY, ".gitignore": "node_modules\n" }, { atEnd: afterAll });
  await run(folder, "npm", "install", "--save-dev", spec);
  return folder;
}

const [fromTarball, fromGit] = await Promise.all(
  [tarball, `git+${pathToFileURL(source.root)}`].map(installed),
);

const typeCheck = (folder, ...args) =>
  run(folder, tool("tsc"), "--noEmit", "--strict", "--module", "nodenext", ...args);

describe.each([
  ["a tarball", fromTarball],
  ["a git URL", fromGit],
])("installed from %s", (_, folder) => {
  test("init, a blocked stop and run work", () => tryTheCommands(folder, ["npx", "afterturn"]));

  test("check finds the bug, and the README's example has it fixed", async () => {
    const check = () => run(folder, "npx", "afterturn", "check");
    const failure = { exitCode: 1, stdout: expect.stringContaining("adds negative numbers") };
    await expect(check()).rejects.toMatchObject(failure);
    folder.write({ ...AGENT, "example.js": example("README.md", "createWorkstreams") });
    const { stdout } = await run(folder, "node", "example.js");
    expect(stdout).toMatch(/status: 'done'.*turns: 2/s);
    expect((await check()).stdout).toContain("PASS");
  });

  test("the README's example type-checks, and a misspelt event does not", async () => {
    const code = example("README.md", "createWorkstreams");
    folder.write({ ...AGENT, "good.ts": code, "bad.ts": code.replace("human_message", "human") });
    await typeCheck(folder, "good.ts");
    await expect(typeCheck(folder, "bad.ts")).rejects.toThrow(/"human"/);
  });
});

test("the types offer none of the options that only Afterturn's own hosts use", async () => {
  const names = ["ownBoard", "onPlan", "ledger", "unsaved", "hooked", "last_run"];
  fromTarball.write({
    "inner.ts": `import type * as api from "afterturn";
type Agent = NonNullable<api.WorkstreamOptions["agent"]>;
type Offered = keyof (api.SupervisorOptions & api.PlanBoardOptions & Agent & api.WorkstreamDecision);
export const names: Offered[] = ${JSON.stringify(["dryRun", "forgetful", ...names])};`,
  });
  const { stdout } = await typeCheck(fromTarball, "inner.ts").catch((error) => error);
  expect([...stdout.matchAll(/Type '"(\w+)"'/g)].map(([, name]) => name)).toEqual(names);
});

test("with pnpm on this Node, init either works or gives advice that does", async () => {
  const folder = project({ ...BUGGY, ".gitignore": "node_modules\n" });
  const pnpm = (...args) => run(folder, join(javaScriptToolBin("pnpm"), "pnpm"), ...args);
  await pnpm("add", "--save-dev", tarball);
  const init = () => pnpm("exec", "afterturn", "init", "codex");
  if (!process.getBuiltinModule?.("node:sqlite")) {
    await expect(init()).rejects.toThrow('"pnpm approve-builds"');
    await pnpm("approve-builds", "--all");
  }
  expect((await init()).stdout).toContain("Added the hooks");
});

test("publint and attw find nothing wrong", async () => {
  const { stdout } = await run(source, tool("publint"), "run", tarball, "--strict");
  expect(stdout).toContain("All good");
  const notCode = ["--exclude-entrypoints", "afterturn.wasm"];
  await run(source, tool("attw"), tarball, "--profile", "esm-only", ...notCode);
});

test("the tarball holds built files, the module, the README and the licence alone", async () => {
  const paths = (await execa("tar", ["-tzf", tarball], { lines: true })).stdout;
  const built = /^package\/(dist\/.*\.(c?js|d\.ts)|dist\/ui\/.*\.(html|css|svg|wasm))$/;
  expect(
    paths
      .filter((path) => !built.test(path))
      .map((path) => basename(path))
      .sort(),
  ).toEqual([
    "LICENSE",
    "README.md",
    "afterturn.d.ts",
    "afterturn.js",
    "afterturn.schema.json",
    "afterturn_bg.wasm",
    "afterturn_report.py",
    "package.json",
    "types.d.ts",
  ]);
});

test("the main entry works where native code is forbidden, from a supplied module", async () => {
  fromTarball.write({
    "supplied.js": `import { readFile } from "node:fs/promises";
import { createGate, supplyModule } from "afterturn";
supplyModule(() => {
  console.log("supplied");
  return readFile(new URL(import.meta.resolve("afterturn/afterturn.wasm")));
});
const gate = await createGate({ policy: { checks: ["make"] }, runCheck: () => ({ exit_code: 0 }) });
console.log((await gate.check("a")).result);`,
  });
  const { stdout } = await run(fromTarball, "node", "--no-addons", "supplied.js");
  expect(stdout).toBe("supplied\naccept");
});

test.each([
  ["ai", "MockLanguageModelV3"],
  ["ai7", "MockLanguageModelV4"],
])("the manual's AI SDK example type-checks and runs with %s", async (name, mock) => {
  const link = join(fromTarball.root, "node_modules/ai");
  fs.rmSync(link, { force: true });
  fs.symlinkSync(dependency(name), link);
  const code = `import { jsonSchema, tool } from "ai";
import { ${mock} } from "ai/test";
const content = [{ type: "text", text: "BLOCKED: no access" }];
const usage = { inputTokens: {}, outputTokens: {} };
const reply = JSON.stringify({ content, usage, finishReason: { unified: "stop" }, warnings: [] });
const model = new ${mock}({ doGenerate: JSON.parse(reply) });
const tools = { look: tool({ inputSchema: jsonSchema({}), execute: async () => "seen" }) };
${example("docs/recipes.md", "generateUntilSettled")}`;
  fromTarball.write({ "sdk.ts": code, "sdk.js": code });
  await typeCheck(fromTarball, "--skipLibCheck", "sdk.ts");
  expect((await run(fromTarball, "node", "sdk.js")).stdout).toBe("needs_human BLOCKED: no access");
});

// Without Chromium, `npm test` reports that the browser's tests were skipped.
describe.runIf(findChromium()).each([
  ["finds the module by itself", ""],
  ["is given the module", example("docs/library.md", "wasm?url")],
])("a Vite app that %s", async (name, supply) => {
  fromTarball.write({
    [`${name}/index.html`]: '<!doctype html><script type="module" src="./app.js"></script>',
    [`${name}/app.js`]: `${supply}
import { createWorkstreams, indexedDbStore } from "afterturn";
const exits = [1, 0];
const workstreams = await createWorkstreams({
  policy: { checks: ["make"], gate: { baseline: false } },
  store: await indexedDbStore(),
  runCheck: () => ({ exit_code: exits.shift() }),
  turn: () => ({ text: "Done." }),
});
await workstreams.send("a", { type: "human_message", text: "Fix it." });
const { status, turns } = await workstreams.settled("a");
document.body.innerHTML = "<output>" + status + " in " + turns + "</output>";`,
  });
  const open = useBrowser();
  const url = await serveBundle(pathToFileURL(join(fromTarball.root, name)));

  test("drives a workstream in Chromium", async () => {
    expect(await (await open(url)).textContent("output")).toBe("done in 2");
  });
});
