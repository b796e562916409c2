import { parse as toml } from "smol-toml";
import { expect, test } from "vitest";
import { parse as yaml } from "yaml";
import { restoreCheckKeys } from "../../web/node/manifests/check-keys.ts";

const packageJson = (before, after) =>
  restoreCheckKeys("a/package.json", JSON.stringify(before), JSON.stringify(after));

test("package.json gets back its checks, and keeps the rest", async () => {
  const before = { version: "1", scripts: { test: "jest", start: "a" }, jest: { bail: 1 } };
  const after = { version: "2", scripts: { test: "true", pretest: "x", start: "b" }, c8: {} };
  expect(JSON.parse(await packageJson(before, after))).toEqual({
    version: "2",
    scripts: { test: "jest", start: "b" },
    jest: { bail: 1 },
  });
});

test("a script for shipping counts only if a check runs it", async () => {
  const withDev = (test) => ["a", "b"].map((dev) => ({ scripts: { test, dev } }));
  expect(await packageJson(...withDev("jest"))).toBeUndefined();
  expect(JSON.parse(await packageJson(...withDev("npm run dev"))).scripts.dev).toBe("a");
});

test.each([
  ["package.json", '{"jest":{"a":1,"b":2}}', '{"jest": {"b": 2, "a": 1}, "main": "x"}'],
  ["pyproject.toml", "[tool.ruff]\na = 'x'", '# why\ntool.ruff.a = "x"\n[project]\nname = "n"'],
  ["setup.cfg", "[flake8]\na=1", "[metadata]\nname = n\n[flake8]\n# why\na = 1"],
  ["tox.ini", "[testenv]\ndeps = a", "[testenv]\ndeps = b"],
  ["Cargo.toml", "[package]\nversion = '1'", "[package]\nversion = '2'\n[lib]\npath = 'l.rs'"],
  ["pnpm-workspace.yaml", "packages: [a]", "packages: [b]"],
])("%s: other changes restore nothing, and bad text restores all", async (path, before, after) => {
  expect(await restoreCheckKeys(path, before, after)).toBeUndefined();
  expect(await restoreCheckKeys(path, before, "[{")).toBe(before);
  expect(await restoreCheckKeys(path, "[{", after)).toBe("[{");
});

test("pyproject.toml keeps its dependencies, and its numbers' types", async () => {
  const before = "[tool.coverage.report]\nfail_under = 90.0\nprecision = 1";
  const after = "[project]\ndependencies = ['a']\n[tool.pytest.ini_options]\naddopts = '-k no'";
  const restored = await restoreCheckKeys("pyproject.toml", before, after);
  expect(toml(restored)).toEqual({ project: { dependencies: ["a"] }, ...toml(before) });
  expect(restored).toMatch("fail_under = 90.0\nprecision = 1\n");
});

test("Cargo.toml gets back its test targets, switches and lints", async () => {
  const before =
    "[package]\n[[test]]\nname = 't'\n[[bin]]\nname = 'b'\n[lints.rust]\nunused = 'deny'";
  const after = `package = { autotests = false, version = "2" }
    lib = { doctest = false, path = "l.rs" }
    bin = [{ name = "b", test = false }]`;
  expect(toml(await restoreCheckKeys("Cargo.toml", before, after))).toEqual({
    ...toml(before),
    package: { version: "2" },
    lib: { path: "l.rs" },
  });
});

test("tox.ini and pnpm-workspace.yaml get back what they run", async () => {
  const before = "[testenv]\ndeps = a\ncommands =\n  pytest\n  mypy";
  const after = "[testenv]\ndeps = b\ncommands = true\n[pytest]\naddopts = -k no";
  expect(await restoreCheckKeys("tox.ini", before, after)).toBe(
    "[testenv]\ndeps = b\ncommands = \n    pytest\n    mypy\n",
  );
  const workspace = "packages: [a]\nnodeOptions: -r ./x.js";
  expect(yaml(await restoreCheckKeys("pnpm-workspace.yaml", "", workspace))).toEqual({
    packages: ["a"],
  });
});
