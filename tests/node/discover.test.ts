// What the host reads for discovery. The rules themselves are tested in tests/gate/discovery.
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import "../../web/node/entry.ts";
import { localProject } from "../../web/node/checks/local-project.ts";

/** Only the programs in `installed` are on the PATH. Objects are written as JSON, which is YAML too. */
async function discover(files, installed: string[] = []) {
  const folder = mkdtempSync(join(tmpdir(), "afterturn-discover-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const programs = installed.map((name) => [`../bin/${name}`, ""]);
  for (const [name, content] of [...Object.entries(files), ...programs]) {
    const path = join(folder, "project", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    chmodSync(path, 0o755);
  }
  vi.stubEnv("PATH", join(folder, "bin"));
  const found = await localProject(join(folder, "project")).discover({ id: "" });
  const line = ({ command, dir, on_copy }) =>
    [command, dir && `in ${dir}`, on_copy && "on a copy"].filter(Boolean).join(" | ");
  return { ...found, lines: found.checks.map(line) };
}

const JEST = { "package.json": { scripts: { test: "jest" } } };
const WORKFLOW = `on:
  pull_request:
jobs:
  test:
    steps:
      - run: |
          pip install .
          pytest tests
`;

test.each([
  ["a BOM", { "package.json": '\ufeff{"scripts":{"lint":"xo"}}' }, ["npm run lint"]],
  ["JSON that does not parse", { "package.json": "{" }, ["npm run test"]],
  [
    "a tsconfig.json with comments",
    {
      "package.json": { scripts: { types: "tsc" } },
      "tsconfig.json": '{"compilerOptions": {"noEmit": true,}} // no output',
    },
    ["npm run types"],
  ],
  ["a workflow", { ".github/workflows/ci.yml": WORKFLOW }, ["python3 -m pytest tests"]],
  ["YAML that does not parse", { ...JEST, ".github/workflows/ci.yml": "a: [" }, ["npm run test"]],
  [
    "TOML with CRLF",
    { "pyproject.toml": "[tool.ruff]\r\nline-length = 90\r\n[tool.mypy]\r\n" },
    ["mypy .", "ruff check --no-fix"],
  ],
  ["a comment as no setting", { "pyproject.toml": "# [tool.ruff] and pytest\n" }, []],
  [
    "the values of an INI file that run over lines",
    { "tox.ini": "[testenv]\ncommands =\n  {envpython} -m unittest {posargs:-v}\n" },
    ["python3 -m unittest -v"],
  ],
  [
    "the folders below the root",
    { "web/package.json": JEST["package.json"], "api/pom.xml": "", "node_modules/pom.xml": "" },
    ["npm run test | in web", "mvn -B test --fail-at-end | in api"],
  ],
])("it reads %s", async (_, files, lines) => {
  expect((await discover(files)).lines).toEqual(lines);
});

test("it looks for programs on the PATH", async () => {
  const files = { justfile: "test:\n  go test ./...\n" };
  expect((await discover(files, ["just"])).lines).toEqual(["just test"]);
  expect((await discover(files)).lines).toEqual(["go test ./..."]);
});

test.each([
  [
    "npm run test",
    {
      "package.json": { workspaces: ["*"] },
      "app/package.json": { scripts: { test: "jest" }, dependencies: { base: "file:../core" } },
      "core/package.json": { name: "core", scripts: { test: "jest" } },
    },
  ],
  [
    "cargo test --no-fail-fast",
    {
      "Cargo.toml": '[workspace]\nmembers = ["app"]\n',
      "app/Cargo.toml":
        '[package]\nname = "app"\n[dependencies]\nbase = { package = "core", path = "../core" }\n',
      "core/Cargo.toml": '[package]\nname = "core"\n',
    },
  ],
  [
    "go test ./...",
    {
      "go.work": "use (\n\t./app\n\t./core\n)\n",
      "app/go.mod": "module x/app\n",
      "app/a.go": 'import "x/core"',
      "core/go.mod": "module x/core\n",
    },
  ],
  [
    "../.venv/bin/python -m pytest -q",
    {
      ".venv/bin/python": "",
      "pyproject.toml": '[tool.uv.workspace]\nmembers = ["*"]\n[tool.pytest.ini_options]\n',
      "app/pyproject.toml": '[project]\nname = "app"\ndependencies = ["My_Core>=1"]\n',
      "app/tests/test_a.py": "",
      "core/pyproject.toml": '[project]\nname = "my-core"\n',
      "core/tests/test_a.py": "",
    },
  ],
])(
  "it runs %s in each package of a workspace, and knows which needs which",
  async (command, files) => {
    const { lines, packages } = await discover(files);
    expect(lines.slice(-2)).toEqual([`${command} | in core`, `${command} | in app`]);
    expect(packages).toEqual([
      { dir: "core", needs: [] },
      { dir: "app", needs: ["core"] },
    ]);
  },
);
