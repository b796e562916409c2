// The package on Node 24, Bun and Deno, installed with scripts off so that nothing is compiled.
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { javaScriptToolBin, newNodeBin } from "../../scripts/toolchain.mjs";
import { AGENT, example, run, tarball, tryTheCommands } from "./package-support.ts";
import { BUGGY, project } from "./support.ts";

async function installedWith(tool, install, files = {}) {
  const folder = project({ ...BUGGY, ".gitignore": "node_modules\n", ...files });
  folder.env.PATH = [javaScriptToolBin(tool), newNodeBin(), folder.env.PATH].join(delimiter);
  await run(folder, ...install.split(" "), tarball);
  expect(fs.existsSync(join(folder.root, "node_modules/better-sqlite3/build"))).toBe(false);
  return folder;
}

test.each([
  ["npm11", "npm install --save-dev --ignore-scripts", "npx afterturn"],
  ["npm12", "npm install --save-dev", "npx afterturn"],
  ["pnpm", "pnpm add --save-dev", "pnpm exec afterturn"],
  ["bun", "bun add --dev --ignore-scripts", "bun x afterturn"],
])("with %s, init, a blocked stop and run work", async (tool, install, command) => {
  await tryTheCommands(await installedWith(tool, install), command.split(" "));
});

test("a global install adds nothing to the project but its hooks", async () => {
  const folder = project(BUGGY);
  const prefix = join(folder.notes, "global");
  folder.env.PATH = [join(prefix, "bin"), newNodeBin(), folder.env.PATH].join(delimiter);
  await run(folder, "npm", "install", "--global", "--ignore-scripts", "--prefix", prefix, tarball);
  await tryTheCommands(folder, ["afterturn"]);
  expect(folder.git("status", "--porcelain")).toBe("?? .codex/\n");
});

test("the README's example runs on Bun and Deno, and this Node reads what they stored", async () => {
  const files = { ...AGENT, "example.js": example("README.md", "createWorkstreams") };
  const folder = await installedWith("bun", "bun add --ignore-scripts", files);
  const deno = [join(javaScriptToolBin("deno"), "deno"), "run", "--allow-all"];
  for (const [index, runtime] of [["bun"], deno].entries()) {
    folder.write({ "add.js": BUGGY["add.js"] });
    const { stdout } = await run(folder, ...runtime, "example.js");
    expect(stdout).toMatch(new RegExp(`status: "done".*turns: ${2 * (index + 1)}`, "s"));
  }
  const store = { AFTERTURN_STORE: `sqlite:${join(folder.root, "../afterturn.db")}` };
  const { last } = await folder.start(["status", "--all", "--json"], store).ended;
  expect(last()).toMatchObject([{ workstream: "job-1", status: "done" }]);
});

test("a project with other versions of the optional peers installs it, and hears what each needs", async () => {
  const dependencies = { ai: "5", pg: "8", "pg-boss": "12" };
  const manifest = { "package.json": JSON.stringify({ type: "module", dependencies }) };
  const folder = await installedWith("npm12", "npm install", manifest);
  const importing = (code) => run(folder, "node", "--input-type=module", "-e", code);
  await importing('import "afterturn"; import "afterturn/node";');
  await expect(importing('import "afterturn/ai-sdk";')).rejects.toThrow('version 6 or 7 of "ai"');
  const open =
    'await (await import("afterturn/node")).postgresStore("postgres://127.0.0.1:1/none")';
  await expect(importing(open)).rejects.toThrow(/pg-boss at 10\.4 .* found 12/);
});
