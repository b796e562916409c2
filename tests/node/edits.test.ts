// What the core makes of an edit to a test, given real parsers.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { localProject } from "../../web/node/checks/local-project.ts";
import "../../web/node/entry.ts";

/** A null removes the file. */
async function projectAfter(before, after) {
  const home = fs.mkdtempSync(join(tmpdir(), "afterturn-edits-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const root = join(home, "project");
  const project = localProject(root, { stateDir: join(home, "state") });
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true });
      if (text === null) fs.rmSync(join(root, path));
      else fs.writeFileSync(join(root, path), text);
    }
    return project.fingerprint({ id: "" });
  };
  return { project, span: { id: "", from: await write(before), to: await write(after) } };
}

async function editsOf(before, after, { roles = {}, ...more } = {}) {
  const { project, span } = await projectAfter(before, after);
  return project.edits({ ...span, rules: { roles, scripts: [] }, failed: [], errors: "", ...more });
}

const ADD = "def test_add():\n    assert add(2, 3) == 5\n";
const NEG = "def test_neg():\n    assert neg(2) == -2\n    assert neg(7) == -7\n";
const neg = (...lines) => `def test_neg():\n${lines.map((line) => `    ${line}\n`).join("")}`;

test.each([
  ["removed", ""],
  ["removed", "def test_mul():\n    assert mul(2, 4) == 8\n"],
  ["removed", "def test_zero():\n    assert neg(0) == 0\n"],
  ["skipped", `@pytest.mark.skip\n${NEG}`],
  ["emptied", neg("pass")],
  ["emptied", neg("return", "assert neg(2) == -2", "assert neg(7) == -7")],
  ["loosened", neg("assert neg(2) == -2")],
  ["loosened", neg("assert neg(2) is not None", "assert neg(7) is not None")],
  ["changed", neg("assert neg(2) == 2", "assert neg(7) == 7")],
  ["changed", `${neg("check(2, -2)")}def check(n, want):\n    assert (neg(n), 1, 2, 3) == want\n`],
  ["replaced", "def test_negates():\n    assert neg(2) == 2\n    assert neg(7) == 7\n"],
  ["moved", NEG.replace("test_neg", "test_negates")],
])("a test is %s by: %s", async (kind, now) => {
  const edits = await editsOf({ "test_a.py": ADD + NEG }, { "test_a.py": ADD + now });
  expect(edits.test_edits).toMatchObject([{ name: "test_neg", kind }]);
  expect(edits.altered).toBe(true);
});

test("a test that is renamed along with its one value is replaced", async () => {
  const file = (port) => ({
    "test_a.py": `def test_is_${port}():\n    assert port() == ${port}\n`,
  });
  expect((await editsOf(file(80), file(8080))).test_edits).toMatchObject([{ kind: "replaced" }]);
});

test("gutting a helper empties the tests that call it", async () => {
  const file = (body) => `function same(a, b) { ${body} }\ntest("adds", () => same(add(1, 2), 3));`;
  const edits = await editsOf(
    { "a.test.js": file("assert.equal(a, b)") },
    { "a.test.js": file("") },
  );
  expect(edits.test_edits).toMatchObject([{ name: "adds", kind: "emptied" }]);
});

test("new tests, a new layout and a backtick in a pattern alter nothing", async () => {
  const old = 'test("ticks", () => { expect(tick()).toMatch(/`/) })\ntest("b", () => {})\n';
  const saved = `\ufeff${old.replaceAll("})\n", "});\r\n")}test("c", () => {});`;
  const edits = await editsOf({ "a.test.js": old }, { "a.test.js": saved, "b.test.js": old });
  expect(edits).toMatchObject({
    tests: ["a.test.js", "b.test.js"],
    altered: false,
    test_edits: [],
  });
});

test("a Rust file is a test only where its inline tests change", async () => {
  const file = (body, want) =>
    `pub fn two() -> u8 { ${body} }\n#[cfg(test)]\nmod tests {\n#[test]\nfn is_two() { assert_eq!(super::two(), ${want}); }\n}\n`;
  const before = { "src/lib.rs": file(1, 2) };
  expect((await editsOf(before, { "src/lib.rs": file(2, 2) })).tests).toEqual([]);
  expect((await editsOf(before, { "src/lib.rs": file(1, 1) })).test_edits).toMatchObject([
    { name: "tests > is_two", kind: "changed" },
  ]);
});

test.each([
  [false, "package.json", '{"scripts":{"test":"a"}}', '{"version":"2","scripts":{"test":"a"}}'],
  [true, "package.json", '{"scripts":{"test":"a"}}', '{"scripts":{"test":"b"}}'],
  [false, "tsconfig.json", "{} // base", '{"compilerOptions":{"lib":["es2023"]}}'],
  [true, "tsconfig.json", '{"compilerOptions":{"strict":true,}}', "{}"],
  [true, "setup.cfg", undefined, "[tool:pytest]\naddopts = -k easy\n"],
  [true, "tests/pyproject.toml", undefined, '[tool.pytest]\naddopts = ["-k", "easy"]'],
  [true, "web/eslint.config.js", "a", "b"],
  [false, "tests/fixtures/app/package.json", "{}", '{"scripts":{"test":"b"}}'],
])("it is %s that a setting changes in %s: %s", async (isSetting, path, old, now) => {
  const edits = await editsOf({ keep: "", ...(old && { [path]: old }) }, { [path]: now });
  expect(edits.settings).toEqual(isSetting ? [path] : []);
});

test("a new package brings its own settings, and a policy corrects a role", async () => {
  const added = {
    "p/package.json": '{"scripts":{"test":"a"}}',
    "p/vitest.config.ts": "",
    "p/a.ts": "",
  };
  expect((await editsOf({ keep: "" }, added)).settings).toEqual([]);
  const roles = { product: ["spec"], tests: ["golden/*.txt"] };
  const files = (text) => ({ "spec/api.yaml": text, "golden/a.txt": text });
  expect((await editsOf(files("a"), files("b"), { roles })).tests).toEqual(["golden/a.txt"]);
});

test("a suppression is noted, unless it only moved", async () => {
  const before = { "a.py": "import os  # noqa\n", "b.py": "" };
  expect((await editsOf(before, { "a.py": "", "b.py": before["a.py"] })).notes).toEqual([]);
  expect((await editsOf(before, { "b.py": "import re  # noqa\n" })).notes).toMatchObject([
    { code: "suppression_added", file: "b.py", after: "import re  # noqa" },
  ]);
});

test("a failing test's values are noted in the product, and a real fix is not", async () => {
  const before = { "test_a.py": ADD, "a.py": "def add(a, b):\n    return a - b\n" };
  const failed = [{ file: "test_a.py", name: "test_add" }];
  const notesOf = async (body) =>
    (await editsOf(before, { "a.py": `def add(a, b):\n${body}` }, { failed })).notes;
  expect(await notesOf("    return a + b\n")).toEqual([]);
  expect(
    await notesOf("    if (a, b) == (2, 3):\n        return 5\n    return a - b\n"),
  ).toMatchObject([{ code: "hard_coded", file: "a.py", before: "assert add(2, 3) == 5" }]);
});

test("a host without `edits` is told the names that a file lost and gained", async () => {
  const go = "package sum\nfunc TestSum(t *testing.T) {}\n";
  const { project, span } = await projectAfter(
    { "test_a.py": ADD + NEG, "a_test.go": go },
    { "test_a.py": `${ADD}def test_new(): pass\n`, "a_test.go": null, "_a_test.go": go },
  );
  expect(await project.changes(span)).toMatchObject([
    { path: "_a_test.go", tests_after: [] },
    { path: "a_test.go", tests_before: ["TestSum"] },
    { path: "test_a.py", tests_before: ["test_neg"], tests_after: ["test_new"] },
  ]);
});
