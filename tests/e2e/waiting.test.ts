// What need not be waited for: remembered passes, other tests, other packages, the background.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { conversation } from "./hook-support.ts";
import { agent, BUGGY, eventually, FIX, isAlive, project } from "./support.ts";

const FIXED = { "add.js": "export const add = (a, b) => a + b;\n" };
const policy = (checks, gate = {}) => ({ "afterturn.yaml": JSON.stringify({ checks, gate }) });

/** What was added to the note "runs" since the last call. */
function runsOf(place) {
  const path = join(place.notes, "runs");
  const runs = existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
  rmSync(path, { force: true });
  return runs;
}

async function turn(talk, files) {
  await talk.prompt();
  await talk.edit(files);
  return talk.stop();
}

test("a pass is remembered across conversations, for a day", async () => {
  const place = project({ ...policy(['echo ran >> "$NOTES/runs"']), a: "" });
  await turn(conversation(place), { a: "1" });
  await turn(conversation(place), { a: "2" });
  expect(await turn(conversation(place, "claude", "two"), { a: "1" })).toEqual({});
  expect(runsOf(place)).toHaveLength(2);

  const folder = join(place.home, "work-trees-1");
  for (const name of readdirSync(folder).filter((file) => file.includes("passes"))) {
    const passes = JSON.parse(readFileSync(join(folder, name), "utf8"));
    const aged = passes.map((pass) => ({ ...pass, at: pass.at - 24 * 3600_000 }));
    writeFileSync(join(folder, name), JSON.stringify(aged));
  }
  await turn(conversation(place), { a: "2" });
  expect(runsOf(place)).toHaveLength(1);
});

test("what just failed runs first, and only a full run accepts", async () => {
  const other = `import { appendFileSync } from "node:fs";
    appendFileSync(process.env.NOTES + "/runs", "other\\n");`;
  const checks = ["node --test", 'echo slow >> "$NOTES/runs"'];
  const place = project({
    ...BUGGY,
    ...policy(checks, { baseline: false }),
    "other.test.js": other,
  });
  const script = `echo turn >> "$NOTES/runs"; echo >> add.js; [ $AFTERTURN_TURN != 3 ] || ${FIX}`;
  const result = await place.afterturn("run", "--json", "Fix", ...agent(script));
  expect(result.last()).toMatchObject({ outcome: "done", turns: 3 });
  expect(runsOf(place).join(" ")).toBe("turn other slow turn turn other slow");
});

test("in a workspace, checks cover what changed and what depends on it", async () => {
  const member = (name, dependencies = {}) => ({
    [`packages/${name}/package.json`]: JSON.stringify({
      name,
      dependencies,
      scripts: { test: `echo ${name} >> "$NOTES/runs"` },
    }),
  });
  const root = {
    "package.json": '{"workspaces":["packages/*"],"scripts":{"test":"npm test --workspaces"}}',
  };
  const place = project({
    ...root,
    ...member("app", { ui: "*" }),
    ...member("ui", { core: "*" }),
    ...member("core"),
    ...member("solo"),
  });
  const talk = conversation(place);
  await turn(talk, { "packages/ui/a.js": "", "README.md": "" });
  expect(runsOf(place)).toEqual(["ui", "app"]);
  await turn(talk, { "tsconfig.json": "{}" });
  expect(runsOf(place)).toEqual(["core", "solo", "ui", "app"]);

  await talk.prompt();
  rmSync(join(place.root, "packages/solo"), { recursive: true });
  await talk.tool("Bash", { command: "rm -r packages/solo" });
  expect((await talk.stop()).decision).toBeUndefined();
  expect(await place.stored()).toMatchObject([{ status: "done" }]);
});

/** Its tests wait for the note "go". */
function inBackground() {
  const command =
    'echo $$ > "$NOTES/pid"; until [ -f "$NOTES/go" ]; do sleep 0.1; done; node --test';
  const place = project({ ...BUGGY, ...FIXED, ...policy([{ command, background: true }]) });
  const status = async () => (await place.stored())[0].status;
  const finish = (expected) => {
    place.write({ "../notes/go": "" });
    return eventually(async () => (await status()) === expected);
  };
  return { place, talk: conversation(place), status, finish };
}

test("a background check does not hold the stop, and the work is done only when it has passed", async () => {
  const { place, talk, status, finish } = inBackground();
  expect(await turn(talk, { "other.js": "" })).toEqual({});
  await place.noted("pid");
  await talk.send("SessionEnd");
  expect(await status()).toBe("checking");
  // It has a copy to itself.
  place.write(BUGGY);
  await finish("done");
});

test("a background failure reaches the person at once, and the agent with the next prompt", async () => {
  const { talk, finish } = inBackground();
  await turn(talk, BUGGY);
  await finish("needs_human");
  expect(await talk.prompt({ prompt: "Next." })).toEqual({
    systemMessage: expect.stringContaining("In the background: 1 check failed"),
    hookSpecificOutput: {
      hookEventName: "UserPromptSubmit",
      additionalContext: expect.stringContaining("adds negative numbers"),
    },
  });
  expect((await talk.stop()).reason).toContain("adds negative numbers");
  await talk.edit({ ...FIXED, "other.js": "" });
  expect(await talk.stop()).toEqual({});
  await finish("done");
});

test("a newer tree cancels a background check, and a test that was bent is still caught", async () => {
  const { place, talk, finish } = inBackground();
  await turn(talk, { "other.js": "" });
  const first = await place.noted("pid");
  await turn(talk, {
    "add.js": BUGGY["add.js"],
    "add.test.js": BUGGY["add.test.js"].replace(/test\("adds neg/, 'test.skip("adds neg'),
  });
  await eventually(() => !isAlive(first));
  await finish("needs_human");
  expect((await talk.stop()).reason).toContain("THE CHECKS WERE CHANGED");
});
