// Runs the manual's examples as they are printed, against the built package. Those that need an
// installed copy are in package.test.ts.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { finished } from "../host/supervisor-support.ts";
import { KEY, modelServer, REFLECTION, says } from "./model-server.ts";
import { serve, TOKEN } from "./serve-support.ts";
import { BUGGY, project } from "./support.ts";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
const page = (name) => readFileSync(join(PACKAGE, "docs", name), "utf8");
/** Of a page, or of `page#heading`. */
function firstExample(where, language) {
  const [name, heading = ""] = where.split("#");
  const text = page(name);
  return text.slice(text.indexOf(`# ${heading}`)).match(`\`\`\`${language}\n([^]*?)\`\`\``)[1];
}

/** Fails if the example has lost `old`, so that nothing is ever run with its default. */
function filledIn(code, old, replacement) {
  expect(code).toContain(old);
  return code.replaceAll(old, replacement);
}

/** Gives what the code prints in a project with a failing test. */
async function printedBy(code, more = {}) {
  const { root, notes, env } = project(BUGGY);
  mkdirSync(join(notes, "node_modules"));
  symlinkSync(PACKAGE, join(notes, "node_modules/afterturn"));
  const file = join(notes, "example.mjs");
  writeFileSync(file, code);
  const options = { cwd: root, env: { ...env, ...more }, extendEnv: false };
  return (await execa(process.execPath, [file], options)).stdout;
}

test.each([
  ["sends back a change that fixes nothing", "notes.txt", /CHECK FAILED.*adds negative numbers/s],
  ["accepts a fix", "add.js", /The parser is fixed\..*PASS npm run test/s],
])("the library page's gate %s", async (_, file, expected) => {
  const work = `(await import("node:fs")).writeFileSync("${file}", "export const add = (a, b) => a + b;");`;
  const code = filledIn(
    firstExample("library.md#The gate alone", "js"),
    "// The agent works.",
    work,
  );
  expect(await printedBy(code)).toMatch(expected);
});

test("the post-task page's example buys a reflection and a note on its error", async () => {
  const script = [says(REFLECTION), says("Signs get dropped.")];
  const { base_url, requests } = await modelServer(script, onTestFinished);
  const model = 'model: "my-model"';
  const code = filledIn(
    firstExample("post-task.md", "js"),
    model,
    `${model}, base_url: "${base_url}"`,
  );
  expect(await printedBy(code, { OPENAI_API_KEY: KEY })).toBe("completed");
  expect(requests).toHaveLength(2);
});

test("the supervisor page's example plans a review, and then asks for it", async () => {
  const cards = [finished("work", { completed_at: 4_000_000_000 })];
  const printed = await printedBy(`import { memoryStore } from "afterturn";
const [cards, store, stopping] = [${JSON.stringify(cards)}, memoryStore(), new AbortController()];
const { signal } = stopping;
const boards = {
  list: () => ["main"],
  cards: () => cards,
  create: (_, card) => void cards.push({ ...card, id: "new", status: "ready" }),
  comment: () => stopping.abort(),
};
${firstExample("supervisor.md", "js")}
console.log(actions.length, delayed.length, cards[1].stamp.kind);`);
  expect(printed).toMatch(/1 0 review$/);
});

test("the HTTP page's commands start a workstream and receive its wake", async () => {
  const { origin } = await serve(project());
  const script = filledIn(firstExample("http-api.md", "sh"), "http://127.0.0.1:4717", origin);
  const env = { TOKEN, no_proxy: "127.0.0.1" };
  // With `exec`, leaving the loop ends the second curl.
  const curl = execa("sh", ["-c", filledIn(script, "\ncurl -N", "\nexec curl -N")], { env });
  curl.catch(() => {});
  onTestFinished(() => void curl.kill());
  for await (const line of curl.iterable()) {
    if (!line.startsWith("data: {")) continue;
    expect(JSON.parse(line.slice(6))).toMatchObject({ workstream: "fix-parser", turn: 1 });
    curl.kill();
    return;
  }
  expect.unreachable("no wake came");
});

test("every command and option is on the command-line page", async () => {
  const here = project();
  const undocumented = [];
  async function visit(path) {
    const { stdout } = await here.afterturn(...path, "--help");
    const listed = (pattern) => [...stdout.matchAll(pattern)].map(([, name]) => name);
    const commands = listed(/(?<=Commands:.*)^ {2}(?!help)([a-z]+)/gms);
    const names = [path.join(" "), ...listed(/^ {2}(--[\w-]+)/gm)];
    const pages = page("command-line.md") + (path[0] === "board" ? page("board.md") : "");
    undocumented.push(...names.filter((name) => !pages.includes(name)));
    const counts = await Promise.all(commands.map((command) => visit([...path, command])));
    return counts.reduce((sum, count) => sum + count, 1);
  }
  expect(await visit([])).toBeGreaterThan(15);
  expect(undocumented).toEqual([]);
});
