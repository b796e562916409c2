// The library as other people's builds meet it: from the tarball, with default settings, on Node 24.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { frameworkModules, newNodeBin } from "../../scripts/toolchain.mjs";
import { dependency, example, run, tarball } from "../e2e/package-support.ts";
import { BUGGY, eventually, project } from "../e2e/support.ts";
import { useBrowser } from "./support.ts";

const open = useBrowser();
const folder = project({}, { git: false, atEnd: afterAll });
const { root } = folder;
Object.assign(folder.env, {
  PATH: newNodeBin() + delimiter + folder.env.PATH,
  NEXT_TELEMETRY_DISABLED: "1",
});
fs.cpSync(fileURLToPath(new URL("../../examples/coordinator", import.meta.url)), root, {
  recursive: true,
});
await run(folder, "npm", "install", "--ignore-scripts", tarball);
// Turbopack follows no link that leaves the project.
const copyFrameworks = (how) =>
  execa("cp", [how, `${frameworkModules()}/.`, join(root, "node_modules")]);
await copyFrameworks("-Rlf").catch(() => copyFrameworks("-Rf"));

/** Starts a server of Node's on a free port of loopback, for this test. */
async function serve(...args) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((closed) => probe.close(closed));
  const server = spawn("node", [...args, "--port", port], {
    cwd: root,
    env: folder.env,
    stdio: "ignore",
  });
  onTestFinished(() => void server.kill());
  const url = `http://127.0.0.1:${port}/`;
  await eventually(() => fetch(url));
  return url;
}

test.each([
  [6, "dev"],
  [6, "preview"],
  [7, "dev"],
  [7, "preview"],
  [8, "dev"],
  [8, "preview"],
])(
  "the example's page lists its workstreams live, with Vite %i under %s",
  async (version, mode) => {
    const vite = join(
      version === 8 ? dependency("vite") : `node_modules/vite${version}`,
      "bin/vite.js",
    );
    fs.rmSync(join(root, "node_modules/.vite"), { recursive: true, force: true });
    if (mode === "preview") await run(folder, "node", vite, "build");
    const url = await serve(vite, mode, "--host", "127.0.0.1");
    const page = await open(url);
    // In `dev`, Vite reloads the page once it has found what the worker imports.
    await eventually(async () => {
      await page.fill("input", "Delete <b>it</b>");
      await page.click("text=Start");
      await page.getByText("Delete <b>it</b>: needs_human").first().waitFor({ timeout: 10_000 });
      return true;
    });

    const other = await page.context().newPage();
    await other.goto(url);
    other.on("dialog", (dialog) => dialog.accept("Yes."));
    await other.getByRole("button", { name: "Answer" }).first().click();
    await page.getByText("Delete <b>it</b>: done").waitFor();
  },
);

test.each(["--turbopack", "--webpack"])(
  "a Next.js route checks work and stores it, with %s",
  async (bundler) => {
    const work = project({ "afterturn.yaml": "" });
    folder.write({
      "app/run/route.js": `import { writeFileSync } from "node:fs";
import { createWorkstreams } from "afterturn";
import { localProject, sqliteStore } from "afterturn/node";
const dir = () => process.env.WORK;
export async function GET() {
  const workstreams = await createWorkstreams({
    ...localProject(dir()),
    store: sqliteStore(dir() + ".db"),
    turn({ turn }) {
      const [file, text] = turn === 1 ? ["add.test.js", ""] : ["add.js", "export const add = (a, b) => a + b;"];
      if (turn === 2) writeFileSync(dir() + "/add.test.js", ${JSON.stringify(BUGGY["add.test.js"])});
      writeFileSync(dir() + "/" + file, text);
      return "Done.";
    },
  });
  await workstreams.send("a", { type: "human_message", text: "Fix add." });
  const { status } = await workstreams.settled("a");
  const verdicts = (await workstreams.history("a")).flatMap(({ verdict }) => verdict ?? []);
  await workstreams.close();
  return new Response([status, ...verdicts.flatMap((it) => it.violations ?? []).map((it) => it.code)].join());
}`,
    });
    work.write(BUGGY);
    folder.env.WORK = work.root;
    const next = "node_modules/next/dist/bin/next";
    await run(folder, "node", next, "build", bundler);
    const page = await open(`${await serve(next, "start", "--hostname", "127.0.0.1")}run`);
    // The emptied test is caught only if the grammars and the test reporters have been found.
    expect(await page.textContent("body")).toMatch(/^done,fix_in_test/);
  },
  // A build by webpack takes minutes while other tests share the cores.
  360_000,
);

test("the manual's Durable Object retries a turn at its alarm, under miniflare", async () => {
  folder.write({
    "object/coordinator.js": example("docs/recipes.md", "setAlarm"),
    "object/my-agent.js":
      'export const myAgent = ({ retry }) => retry ? "Done." : { stop: "rate_limited", retry_after_seconds: 1 };',
    "object/main.js": `export * from "./coordinator.js";
export default { fetch: (request, { COORDINATOR }) => COORDINATOR.getByName("one").fetch(request) };`,
    // As Wrangler bundles a worker, which leaves the module as a file beside it.
    "object/serve.js": `import { copyFileSync } from "node:fs";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
copyFileSync("node_modules/afterturn/pkg/afterturn_bg.wasm", "object/module.wasm");
const setup = (it) => it.onResolve({ filter: /\\.wasm$/ }, () => ({ path: "./module.wasm", external: true }));
await build({
  entryPoints: ["object/main.js"], outfile: "object/out.js", bundle: true, format: "esm",
  conditions: ["workerd", "worker", "browser"], plugins: [{ name: "wasm", setup }],
});
const miniflare = new Miniflare(convertV4MiniflareOptions({
  host: "127.0.0.1", port: Number(process.argv.at(-1)), cf: false, compatibilityDate: "2026-01-01",
  modules: [{ type: "ESModule", path: "object/out.js" }, { type: "CompiledWasm", path: "object/module.wasm" }],
  durableObjects: { COORDINATOR: { className: "Coordinator", useSQLite: true } },
}));
await miniflare.ready;`,
  });
  const url = await serve("object/serve.js");
  expect(await (await fetch(url, { method: "POST", body: "Tidy up." })).json()).toMatchObject([
    { status: "waiting" },
  ]);
  const page = await open(url);
  await eventually(async () => (await (await page.reload()).json())[0].status === "done");
});

test("the manual's LangGraph agent is sent back, and its retry is not asked twice", async () => {
  const work = project(BUGGY);
  folder.write({
    "langgraph.js": `import { writeFileSync } from "node:fs";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { tool } from "langchain";
const fix = () => writeFileSync("add.js", "export const add = (a, b) => a + b;") ?? "Fixed.";
const tools = [tool(fix, { name: "fix", description: "Fixes it.", schema: { type: "object", properties: {} } })];
const steps = [{ content: "Done." }, undefined, { content: "", tool_calls: [{ id: "1", name: "fix", args: {} }] }, { content: "Fixed." }];
class Scripted extends BaseChatModel {
  _llmType() { return "scripted"; }
  bindTools() { return this; }
  async _generate(messages) {
    console.log(messages.map(({ type }) => type).join());
    const step = steps.shift();
    if (!step) throw new Error("The provider is down.");
    return { generations: [{ text: step.content, message: new AIMessage(step) }] };
  }
}
const model = new Scripted({});
${example("docs/recipes.md", "MemorySaver")}`,
  });
  const { stdout } = await run(
    { ...work, env: { ...work.env, PATH: folder.env.PATH } },
    "node",
    join(root, "langgraph.js"),
  );
  expect(stdout.split("\n")).toEqual([
    "human",
    "human,ai,human",
    "human,ai,human",
    "human,ai,human,ai,tool",
    "done",
  ]);
});

test.each([
  ["manualClock", "waiting\ndone"],
  ["last.ready", "checked\nturn\nchecked\nturn\nchecked\ndone"],
])("the manual's recipe with %s runs", async (word, printed) => {
  folder.write({
    "recipe.js": example("docs/recipes.md", word),
    "mine.js": `let turns = 0;
export const myAgent = () => (console.log("turn"), turns++, "Done.");
export const myRunCheck = () => (console.log("checked"), { exit_code: turns < 2 ? 1 : 0 });`,
  });
  expect((await run(folder, "node", "recipe.js")).stdout).toBe(printed);
});
