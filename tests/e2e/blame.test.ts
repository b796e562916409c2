// Whose failure it is: the start's, a person's, a flaky test's or the agent's.
import { expect, test } from "vitest";
import { conversation } from "./hook-support.ts";
import { agent, project } from "./support.ts";

const policy = (...checks) => ({ "afterturn.yaml": JSON.stringify({ checks }) });
const sums = (negate, add = "a + b") => ({
  "sums.js": `exports.add = (a, b) => ${add};\nexports.negate = (a) => ${negate};\n`,
});
const nodeTest = (name, body) => `require("node:test")("${name}", () => { ${body} });\n`;
const equal = (call, value) => `require("node:assert").equal(require("./sums").${call}, ${value})`;
const TESTS = {
  "sums.test.js":
    nodeTest("adds", equal("add(2, 3)", 5)) + nodeTest("negates", equal("negate(2)", -2)),
};
/** Finds each `var`. */
const LINTER = {
  "lint.sh": `! grep -n -H var *.js | sed 's/:var.*/:1: no-var Unexpected var/' | grep .\n`,
};

test("a failure that came with a pull is excused without init, and a new one beside it is not", async () => {
  const place = project({ ...policy("node --test"), ...TESTS, ...sums("a") });
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit(sums("a", "a - b"));
  expect((await talk.stop()).reason).toContain(
    'New since the task began: "adds" in sums.test.js\n',
  );
  await talk.edit(sums("a", "b + a"));
  expect(await talk.stop()).toEqual({
    systemMessage: expect.stringMatching(/failed before.*negates/),
  });
  place.write({ journal: (await place.afterturn("export", talk.id)).stdout });
  expect((await place.afterturn("replay", "journal")).code).toBe(0);
});

test("a failure that a pull has fixed is no longer excused", async () => {
  const place = project({ ...policy("node --test"), ...TESTS, ...sums("a") });
  await place.afterturn("init", "claude");
  place.write(sums("-a"));
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit(sums("a * 1"));
  expect((await talk.stop()).reason).toContain("negates");
});

test("old findings are excused where they have moved, and one more is not", async () => {
  const place = project({ ...policy("sh lint.sh"), ...LINTER, "old.js": "var a;\n" });
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit({ "old.js": "var a;\nvar b;\n" });
  expect((await talk.stop()).reason).toMatch(/New since.*no-var/);
  await talk.edit({ "old.js": "let b;\nvar a;\n" });
  expect(await talk.stop()).toEqual({
    systemMessage: expect.stringContaining("nothing new: sh lint.sh"),
  });
});

test("an old failure that hides later steps is neither blamed nor done", async () => {
  const place = project({
    ...policy("sh lint.sh && node --test"),
    ...LINTER,
    ...TESTS,
    ...sums("-a"),
    "old.js": "var a;\n",
  });
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit(sums("a"));
  expect(await talk.stop()).toEqual({
    systemMessage: expect.stringContaining('stopped before "node --test"'),
  });
  expect(await place.stored()).toMatchObject([{ status: "needs_human" }]);
});

test("what a person changes while the agent waits for them is part of the start", async () => {
  const place = project({ ...policy("node --test"), ...TESTS, ...sums("-a") });
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit(sums("-a", "a - b"));
  await talk.stop({ last_assistant_message: "BLOCKED: which way?" });
  place.write({ "theirs.test.js": nodeTest("theirs", "throw 1") });
  place.write({ "sums.js": `${place.read("sums.js")}\n// Their own line.\n` });
  place.git("add", ".");
  place.git("commit", "--quiet", "--message", "Both");
  await talk.prompt({ prompt: "This way." });
  expect((await talk.stop()).reason).toContain(
    'New since the task began: "adds" in sums.test.js\n',
  );
  await talk.edit(sums("-a"));
  expect(await talk.stop()).toEqual({
    systemMessage: expect.stringMatching(/failed before fail: "theirs" in theirs/),
  });
});

const FLAKES = `const fs = require("fs"), mark = process.env.NOTES + "/flake";
  if (fs.existsSync(mark)) { fs.rmSync(mark); throw new Error("timed out"); }`;
const COUNTS = `require("fs").appendFileSync(process.env.NOTES + "/runs", "x")`;
/** A shorter check runs again whole. */
const SLOW = "return new Promise((done) => setTimeout(done, 2100))";
const FLAKE_ONCE = agent('echo >> notes.js; touch "$NOTES/flake"');
const RUNNERS = {
  "node --test": {
    "a.test.js": nodeTest("steady", `${COUNTS}; ${SLOW}`) + nodeTest("timing (slow)", FLAKES),
  },
  "python3 -B -m pytest -q -p no:cacheprovider": {
    "test_a.py": `import os, time
def test_steady():
    time.sleep(2.1)
    open(os.environ["NOTES"] + "/runs", "a").write("x")
def test_timing():
    mark = os.environ["NOTES"] + "/flake"
    if os.path.exists(mark):
        os.remove(mark)
        assert False
`,
  },
};

test.each(Object.entries(RUNNERS))(
  "a flaky test of %s runs again alone, and costs no turn",
  async (command, files) => {
    const place = project({ ...policy(command), ...files });
    const result = await place.afterturn("run", "--json", "Tidy", ...FLAKE_ONCE);
    const notes = [{ code: "flaky", test: expect.stringContaining("timing") }];
    expect(result.last()).toMatchObject({ outcome: "done", turns: 1, notes });
    expect(place.note("runs")).toBe("xx");
  },
);

test("a test that does not run the second time has not passed", async () => {
  const vanishes = `const fs = require("fs"), mark = process.env.NOTES + "/";
    if (!fs.existsSync(mark + "gone")) require("node:test")("timing", () => {
      if (fs.existsSync(mark + "flake")) { fs.writeFileSync(mark + "gone", ""); throw 1; } });`;
  const place = project({
    "afterturn.yaml": "checks: [node --test]\ngate: {retries: 0}",
    "a.test.js": vanishes + nodeTest("other", ""),
  });
  const result = await place.afterturn("run", "--json", "Tidy", ...FLAKE_ONCE);
  expect(result.last()).toMatchObject({ outcome: "failed" });
});

test("a new test that passes only sometimes is the agent's to fix", async () => {
  const place = project({ ...policy("node --test"), ...TESTS, ...sums("-a") });
  await place.afterturn("init", "claude");
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit({ "new.test.js": nodeTest("timing", FLAKES), "../notes/flake": "" });
  expect((await talk.stop()).reason).toContain("timing");
});

test("a flake does not hide a later step that fails", async () => {
  const files = { ...RUNNERS["node --test"], "ci.sh": "set -e\nnode --test\n[ ! -f notes.js ]\n" };
  const place = project({ ...files, "afterturn.yaml": "checks: [sh ci.sh]\ngate: {retries: 0}" });
  const result = await place.afterturn("run", "--json", "Tidy", ...FLAKE_ONCE);
  expect(result.last()).toMatchObject({ outcome: "failed" });
});

test("what the agent has built is not taken for the start's", async () => {
  const tests = nodeTest("one", 'require("node:assert").equal(require("./dist/one"), 1)');
  const one = (value) => ({
    "src/one.js": `module.exports = ${value};`,
    "dist/one.js": `module.exports = ${value};`,
  });
  const place = project({
    ...policy("node --test"),
    ".gitignore": "dist\n",
    "a.test.js": tests,
    ...one(1),
  });
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit(one(2));
  expect((await talk.stop()).decision).toBe("block");
});
