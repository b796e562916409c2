// Reports from real runners, on small projects whose paths hold a space.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { pytestBin } from "../../scripts/toolchain.mjs";
import { runProcess } from "../../web/node/processes/run.ts";
import { collectReports } from "../../web/node/reports/index.ts";
import { project } from "../e2e/support.ts";

const pytest = pytestBin();
const tools = fileURLToPath(new URL("../../node_modules/.bin", import.meta.url));
const PATH = [tools, pytest, process.env.PATH].filter(Boolean).join(delimiter);

async function check(command: string, files: Record<string, string>, more = {}) {
  const inFolder = Object.entries(files).map(([path, text]) => [`my shop/${path}`, text]);
  const parent = project(Object.fromEntries(inFolder), { git: false }).root;
  const root = join(parent, "my shop");
  const temporary = join(parent, "temporary files");
  mkdirSync(temporary);
  vi.stubEnv("TMPDIR", temporary);
  onTestFinished(() => void vi.unstubAllEnvs());

  const { report, ...variables } = more as { report?: string[] };
  const env = { ...process.env, PATH, CI: "1", CARGO_TARGET_DIR: undefined, ...variables };
  const reports = await collectReports({ command, cwd: root, root, env, report });
  let text = "";
  const { exit_code } = await runProcess({
    command: reports.command,
    cwd: root,
    env: { ...env, ...reports.env },
    onOutput(stream, bytes) {
      text += Buffer.from(bytes);
      reports.onOutput(stream, bytes);
    },
  });
  const { tests, problem } = await reports.finish();
  expect(readdirSync(temporary).filter((name) => name.startsWith("afterturn"))).toEqual([]);
  const lines = tests?.map(({ file, name, outcome }) => `${outcome} ${file}: ${name}`).sort();
  const errorOf = (name: string) => tests?.find((result) => result.name === name)?.error;
  return { exit_code, text, lines, problem, errorOf, root };
}

const CART = `describe("cart", () => {
  it("adds", () => {});
  it("totals", () => assert.strictEqual(41, 42));
  it.skip("ships", () => {});
});`;
const CART_RESULTS = [
  "failed broken.test.mjs: ",
  "failed cart.test.mjs: cart > totals",
  "passed cart.test.mjs: cart > adds",
  "skipped cart.test.mjs: cart > ships",
];
const header = (runner: string) =>
  `import assert from "node:assert"; import { describe, it } from "${runner}";\n`;
const cart = (runner: string) => ({
  "cart.test.mjs": header(runner) + CART,
  "broken.test.mjs": 'import "./absent.mjs";',
});

describe("node:test", () => {
  test.each([
    ["node --test", /fail 2/],
    ["node --test --test-reporter=dot", /^[.X]+$/m],
  ])("%s keeps its text and reports each test", async (command, usualText) => {
    const run = await check(command, cart("node:test"));
    expect(run).toMatchObject({ exit_code: 1, lines: CART_RESULTS, problem: undefined });
    expect(run.text).toMatch(usualText);
    expect(run.errorOf("cart > totals")).toMatch(
      /Expected: 42\nActual: 41\n.*\(cart.test.mjs:4:\d+\)$/,
    );
    expect(run.errorOf("")).toContain("Cannot find module 'absent.mjs'");
  });

  test("a test sees the user's environment, and a runner that it starts is not counted", async () => {
    const files = {
      "inner.mjs": `${header("node:test")}it("inner", () => {});`,
      "outer.test.mjs": `${header("node:test")}import { execSync } from "node:child_process";
        it("outer", () => {
          assert.equal(process.env.NODE_OPTIONS, "--no-warnings");
          assert.equal(process.env.PYTHONPATH, "lib");
          execSync("node --test inner.mjs", { env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
        });`,
    };
    const run = await check("node --test", files, {
      NODE_OPTIONS: "--no-warnings",
      PYTHONPATH: "lib",
    });
    expect(run.lines).toEqual(["passed outer.test.mjs: outer"]);
  });

  test("a runner that is killed leaves a problem", async () => {
    const killed = `${header("node:test")}it("dies", () => process.kill(process.pid, "SIGKILL"));`;
    expect(await check("node a.mjs", { "a.mjs": killed })).toMatchObject({
      lines: undefined,
      problem: "The report of node:test cannot be read: the runner ended before it was complete.",
    });
  });
});

describe("Vitest", () => {
  test("reports each test", async () => {
    const run = await check("vitest run", cart("vitest"));
    expect(run).toMatchObject({ exit_code: 1, lines: CART_RESULTS, problem: undefined });
    expect(run.text).toContain("Test Files");
    expect(run.errorOf("cart > totals")).toMatch(
      /Expected: 42\nActual: 41\n.*cart.test.mjs:4:\d+$/,
    );
  });

  test("keeps the project's reporters, and counts a test that is in both reports once", async () => {
    const config = 'export default { test: { reporters: [["junit", { outputFile: "r.xml" }]] } };';
    const files = { ...cart("vitest"), "vitest.config.mjs": config };
    const run = await check("vitest run", files, { report: ["r.xml"] });
    expect(run).toMatchObject({ lines: CART_RESULTS, problem: undefined });
  });
});

test("one npm script may start several runners", async () => {
  const run = await check("npm test", {
    "package.json": '{ "scripts": { "test": "node --test a.mjs && vitest run" } }',
    "a.mjs": `${header("node:test")}it("a", () => {});`,
    "b.test.mjs": `${header("vitest")}it.fails("b", () => assert.fail());`,
  });
  expect(run).toMatchObject({ exit_code: 0, lines: ["passed a.mjs: a", "skipped b.test.mjs: b"] });
});

test("a check that runs no tests has no report", async () => {
  const run = await check("node -e 0", { "a.txt": "" });
  expect(run).toMatchObject({ exit_code: 0, text: "", lines: undefined, problem: undefined });
});

describe.skipIf(!pytest)("pytest", () => {
  const files = {
    "pytest.ini": "[pytest]\naddopts = --continue-on-collection-errors\n",
    "tests/test_broken.py": "import absent\n",
    "tests/test_cart.py": `import pytest
class TestCart:
    @pytest.mark.parametrize("total", [42, "a::b"])
    def test_total(self, total):
        assert total == 42
@pytest.mark.xfail
def test_ships():
    assert False
`,
  };
  const lines = [
    "failed tests/test_broken.py: ",
    "failed tests/test_cart.py: TestCart > test_total[a::b]",
    "passed tests/test_cart.py: TestCart > test_total[42]",
    "skipped tests/test_cart.py: test_ships",
  ];

  test.each(["pytest", "python -m pytest -p no:junitxml", "PYTHONPATH=src pytest"])(
    "%s reports each test",
    async (command) => {
      const run = await check(command, files);
      expect(run).toMatchObject({ exit_code: 1, lines, problem: undefined });
      expect(run.text).toContain("1 failed, 1 passed, 1 xfailed, 1 error");
      expect(run.errorOf("TestCart > test_total[a::b]")).toContain("assert 'a::b' == 42");
      expect(run.errorOf("TestCart > test_total[a::b]")).toContain("tests/test_cart.py:5");
      expect(run.errorOf("")).toContain("No module named 'absent'");
    },
  );

  test("the project's own JUnit report is still written", async () => {
    const run = await check("pytest", files, { PYTEST_ADDOPTS: "--junitxml=own.xml" });
    expect([run.lines, existsSync(join(run.root, "own.xml"))]).toEqual([lines, true]);
  });

  test("a pytest that a test starts is not counted", async () => {
    const run = await check("pytest -p pytester", {
      "test_plugin.py": `def test_outer(pytester):
    pytester.makepyfile("def test_inner(): assert False")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
`,
    });
    expect(run.lines).toEqual(["passed test_plugin.py: test_outer"]);
  });
});

test.skipIf(spawnSync("cargo", ["-V"]).status !== 0)("Cargo reports each test", async () => {
  const run = await check("cargo test --no-fail-fast", {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "tests/cart.rs": "#[test] fn adds() {}",
    "src/lib.rs": `/// \`\`\`
/// shop::total();
/// \`\`\`
pub fn total() -> u8 { 41 }
mod tests {
    #[test] fn totals() { println!("test printed ... ok"); assert_eq!(super::total(), 42) }
    #[test] #[ignore] fn ships() {}
}`,
  });
  expect(run.lines).toEqual([
    "failed undefined: shop > tests > totals",
    "passed src/lib.rs: total > doctest",
    "passed tests/cart.rs: adds",
    "skipped undefined: shop > tests > ships",
  ]);
  expect(run.errorOf("shop > tests > totals")).toMatch(/^panicked at src\/lib.rs:6.*right: 42$/s);
});
