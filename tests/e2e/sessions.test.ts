// Work belongs to a tree, whatever the client calls the session.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import { conversation } from "./hook-support.ts";
import { project } from "./support.ts";

const sum = (body) => ({ "sum.js": `module.exports = (a, b) => ${body};\n` });
const FILES = {
  "afterturn.yaml": "checks: [node --test]\n",
  ".gitignore": ".claude/worktrees\n",
  "sum.test.js": `require("node:test")("adds", () => require("node:assert").equal(require("./sum")(2, 3), 5));\n`,
  ...sum("a + b"),
};

test("the agent is followed into a git worktree", async () => {
  const place = project(FILES);
  const talk = conversation(place);
  await talk.prompt();
  const cwd = join(place.root, ".claude/worktrees/side");
  place.git("worktree", "add", "-q", cwd);
  const work = async (body) => {
    writeFileSync(join(cwd, "sum.js"), sum(body)["sum.js"]);
    await talk.tool("Write", {}, { cwd });
    return talk.stop({ cwd });
  };
  expect((await work("a - b")).reason).toMatch(/^In the work tree .*side:.*adds/s);
  expect((await work("b + a")).decision).toBeUndefined();
});

test("a worktree is checked however many the conversation has left behind", async () => {
  const place = project(FILES);
  const talk = conversation(place);
  await talk.prompt();
  const cwd = join(place.root, ".claude/worktrees/side");
  place.git("worktree", "add", "-q", cwd);
  writeFileSync(join(cwd, "sum.js"), sum("a + b + 0")["sum.js"]);
  await talk.tool("Write", {}, { cwd });
  expect((await talk.stop({ cwd })).decision).toBeUndefined();

  // Copies of its record stand for trees that are gone, and all of them are listed before it.
  const store = sqliteStore(join(place.home, "afterturn.db"));
  const { key, status, summary } = store
    .list({ limit: 9 })
    .items.find((it) => it.key.includes("@"));
  const gone = summary.replaceAll(cwd, `${cwd}-gone`);
  const record = { state: store.load(key).state, status, summary: gone, due: [] };
  for (let n = 0; n < 600; n++) store.commit(key.replace(/@.*/, `@-${n}`), 0, { record });
  store.close();

  await talk.prompt();
  writeFileSync(join(cwd, "sum.js"), sum("a - b")["sum.js"]);
  await talk.tool("Write", {}, { cwd });
  expect((await talk.stop({ cwd })).reason).toMatch(/^In the work tree .*side:.*adds/s);
});

test.each(["clear", "compact"])("unchecked work passes to the session after %s", async (source) => {
  const place = project(FILES);
  const [first, next] = [conversation(place), conversation(place, "claude", "two")];
  await first.prompt();
  await first.edit(sum("a - b"));
  await first.send("SessionEnd", { reason: source });
  await next.send("SessionStart", { source });
  await next.prompt({ prompt: "Go on." });
  expect((await next.stop()).reason).toContain("adds");
});

test("a conversation that edited nothing is not told to repair another's work", async () => {
  const place = project(FILES);
  const [editor, reader] = [conversation(place), conversation(place, "claude", "two")];
  await editor.prompt();
  await reader.prompt({ prompt: "Which Node is this?" });
  await editor.edit(sum("a - b"));
  await reader.tool("Bash", { command: "node scripts/version.js" });
  expect((await reader.stop()).decision).toBeUndefined();
  expect((await editor.stop()).decision).toBe("block");
});

test("a new failing test alone earns one block", async () => {
  const place = project(FILES);
  const talk = conversation(place);
  await talk.prompt({ prompt: "Write a failing test for strings." });
  const test = FILES["sum.test.js"].replace('"adds"', '"adds strings"').replace("2, 3", '"2", "3"');
  await talk.edit({ "strings.test.js": test });
  expect((await talk.stop()).reason).toContain("You have changed only tests");
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringContaining("Only tests") });
});

test.each([
  { background_tasks: [{ id: "t", type: "teammate", status: "running" }] },
  { background_tasks: [{ id: "m", type: "MCP task", status: "running" }] },
  { session_crons: [{ id: "c", recurring: false, prompt: "Look again." }] },
  { permission_mode: "plan" },
])("failing work is not blocked with %j", async (fields) => {
  const place = project(FILES);
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit(sum("a - b"));
  expect((await talk.stop(fields)).decision).toBeUndefined();
  expect((await talk.stop()).decision).toBe("block");
});

test("an edit by its path in a worktree inside the project is checked there, and only there", async () => {
  const place = project(FILES);
  const talk = conversation(place);
  await talk.prompt();
  place.git("worktree", "add", "-q", "side");
  await talk.tool("Bash", { command: "git worktree add side" });
  expect(await talk.stop()).toEqual({});

  await talk.prompt();
  const file_path = join(place.root, "side/sum.js");
  writeFileSync(file_path, sum("a - b")["sum.js"]);
  await talk.tool("Edit", { file_path });
  expect((await talk.stop()).reason).toMatch(/^In the work tree .*side:.*adds/s);
  expect((await place.afterturn("status", "--json")).last()).toHaveLength(2);
});

test("a policy that the agent rewrote in a worktree does not judge its work there", async () => {
  const place = project(FILES);
  const talk = conversation(place);
  await talk.prompt();
  const cwd = join(place.notes, "side");
  place.git("worktree", "add", "-q", cwd);
  for (const [name, text] of Object.entries({
    ...sum("a - b"),
    "afterturn.yaml": "checks: [exit 0]",
  })) {
    writeFileSync(join(cwd, name), text);
    await talk.tool("Write", {}, { cwd });
  }
  expect((await talk.stop({ cwd })).reason).toContain("adds");
});

test("a worktree whose policy is broken does not keep the project from being checked", async () => {
  const place = project(FILES);
  const cwd = join(place.notes, "side");
  place.git("worktree", "add", "-q", cwd);
  writeFileSync(join(cwd, "afterturn.yaml"), "cheks: []");
  place.git("-C", cwd, "commit", "-qam", "Mistype");
  // Git dates what is checked out in whole seconds.
  await setTimeout(2000);
  const talk = conversation(place);
  await talk.prompt();
  await talk.tool("Write", {}, { cwd });
  await talk.edit(sum("a - b"));
  expect(await talk.stop({ cwd })).toMatchObject({
    decision: "block",
    systemMessage: expect.stringContaining("cheks"),
  });
});

test("a copy of a worktree is not the project's, so its checks are not run", async () => {
  const place = project(FILES);
  const [side, cwd] = [join(place.notes, "side"), join(place.notes, "copy")];
  place.git("worktree", "add", "-q", side);
  cpSync(side, cwd, { recursive: true });
  const talk = conversation(place);
  await talk.prompt();
  writeFileSync(join(cwd, "sum.js"), sum("a - b")["sum.js"]);
  await talk.tool("Write", {}, { cwd });
  expect(await talk.stop({ cwd })).toEqual({});
});

test("a first tool call in a folder that has since gone does not stop the checks", async () => {
  const place = project({ "afterturn.yaml": "checks: [exit 1]" });
  const talk = conversation(place);
  await talk.tool("Write", {}, { cwd: join(place.root, "gone") });
  expect((await talk.stop()).decision).toBe("block");
});
