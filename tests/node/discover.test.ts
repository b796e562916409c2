import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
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

const npm = (scripts, more = {}) => ({ "package.json": { scripts, ...more } });
const IGNORED = { ".gitignore": "dist/\n" };
const workflow = (jobs, on: unknown = "push") => ({ ".github/workflows/ci.yml": { on, jobs } });
const ci = (...runs) => workflow({ test: { steps: runs.map((run) => ({ run })) } });
const UNITTEST = "import unittest\nclass T(unittest.TestCase): pass\n";
const VENV = { ".venv/bin/python": "", ".venv/pyvenv.cfg": "" };

function cases(table) {
  test.each(table)("%s", async (_, files, lines, installed) => {
    expect((await discover(files, installed)).lines).toEqual(lines);
  });
}

describe("scripts", () => {
  cases([
    [
      "builds first, and knows the usual names",
      {
        ...IGNORED,
        ...npm({ test: "jest", lint: "eslint .", "check-types": "tsc --noEmit", build: "tsup" }),
      },
      ["npm run build", "npm run check-types", "npm run lint", "npm run test"],
    ],
    [
      "uses the project's package manager",
      { ...npm({ test: "jest" }), "pnpm-lock.yaml": "" },
      ["pnpm run test"],
    ],
    [
      "takes no unknown package manager",
      npm({ test: "jest" }, { packageManager: "rm -rf@1" }),
      ["npm run test"],
    ],
    [
      "does not repeat what another script calls",
      npm({ test: "npm run lint && jest", lint: "eslint ." }),
      ["npm run test"],
    ],
    ["lets a broken package.json show its own error", { "package.json": "{" }, ["npm run test"]],
    ["reads a BOM", { "package.json": '\ufeff{"scripts":{"lint":"xo"}}' }, ["npm run lint"]],
    [
      "runs fixers in their checking form",
      npm({ lint: 'TZ=UTC eslint --fix src/*.js && prettier --write "**/*.md"' }),
      ["TZ=UTC npx --no-install eslint src/*.js", "npx --no-install prettier --check '**/*.md'"],
    ],
    [
      "finds a fixer behind a pre script",
      npm({ pretest: "npm run tidy", tidy: "node tidy.js --write", test: "jest" }),
      ["npm run test | on a copy"],
    ],
    [
      "runs an unknown linter on a copy",
      npm({ lint: "node tools/style.js" }),
      ["npm run lint | on a copy"],
    ],
    ["never updates snapshots", npm({ test: "jest -u" }), ["npx --no-install jest"]],
    [
      "takes the watching out of a known runner",
      npm({ test: "vitest --watch" }),
      ["npx --no-install vitest"],
    ],
    [
      "goes on after a failure",
      npm({ test: "mocha --bail test/" }),
      ["npx --no-install mocha test/"],
    ],
    [
      "falls back on another name",
      npm({ test: "nodemon t.js", "test:ci": "node t.js" }),
      ["npm run test:ci"],
    ],
    ["keeps --watch=false", npm({ test: "ng test --watch=false" }), ["npm run test"]],
    [
      "builds committed output on a copy, and tests it there",
      { ...IGNORED, ...npm({ build: "tsup", test: "jest" }), "dist/index.js": "" },
      ["npm run build | on a copy", "npm run test | on a copy"],
    ],
    [
      "builds with a script of the project's own on a copy",
      { ...IGNORED, ...npm({ prebuild: "node version.js", build: "tsup" }) },
      ["npm run build | on a copy"],
    ],
    [
      "builds into a folder that is not ignored on a copy",
      { ...IGNORED, ...npm({ build: "babel src -d lib" }) },
      ["npm run build | on a copy"],
    ],
    [
      "takes a script that checks release notes for a check",
      npm({ test: "node t.js && node check-release-notes.js" }),
      ["npm run test"],
    ],
    [
      "runs tests that reset files on a copy",
      npm({ test: "node t.js && git checkout -- ." }),
      ["npm run test | on a copy"],
    ],
    ["keeps a script that only fails", npm({ types: "echo error && exit 2" }), ["npm run types"]],
    [
      "finds projects side by side",
      {
        "web/package.json": { scripts: { test: "jest" } },
        "api/go.mod": "module api",
        "docs/go.mod": "",
      },
      ["go vet ./... | in api", "npm run test | in web", "go test ./... | in api"],
    ],
  ]);

  test.each([
    ['echo "No tests yet"', "checks nothing"],
    ['echo "Error: no test specified" && exit 1', "checks nothing"],
    ["true", "checks nothing"],
    ["", "checks nothing"],
    ["node gen.js && jest --watchAll", "watches"],
    ["node gen.js && jest -u", "rewrites files"],
    ["node t.js && npm publish", "publishes"],
    ["node t.js && sh scripts/deploy.sh", "deploys"],
    ["npm ci && node t.js", "installs"],
    ["npx -y runner@latest", "installs"],
    ["ng test", "watches"],
  ])("leaves out %j, and says why", async (script, reason) => {
    expect(await discover(npm({ test: script }))).toMatchObject({
      checks: [],
      left_out: [{ command: "npm run test", reason: expect.stringContaining(reason) }],
    });
  });
});

describe("Python", () => {
  cases([
    [
      "uses the project's environment",
      { ...VENV, "pytest.ini": "" },
      [".venv/bin/python -m pytest -q"],
    ],
    [
      "leaves uv's lock file alone",
      { "uv.lock": "", "conftest.py": "" },
      ["uv run --frozen --isolated pytest -q"],
    ],
    ["knows unittest", { "test_a.py": UNITTEST }, ["python3 -m unittest"]],
    [
      "looks into a folder that is no package",
      { "tests/test_a.py": UNITTEST },
      ["python3 -m unittest discover -s tests"],
    ],
    [
      "knows pytest's plain functions",
      { "tests/test_a.py": "def test_a(): pass" },
      ["python3 -m pytest -q"],
    ],
    [
      "knows Django",
      { "manage.py": "import django", "shop/tests.py": "" },
      ["python3 manage.py test --noinput"],
    ],
    [
      "runs the linters that are configured",
      {
        ...VENV,
        ".venv/bin/ruff": "",
        "src/a.py": "",
        "pyproject.toml": "[tool.ruff]\r\nfix = true\r\nline-length = 90\r\n[tool.mypy]\r\n",
      },
      ["mypy src", ".venv/bin/ruff check --no-fix"],
    ],
    ["takes a comment for no setting", { "pyproject.toml": "# [tool.ruff] and pytest\n" }, []],
    [
      "runs tox's commands without tox",
      { "tox.ini": "[testenv]\ncommands =\n  {envpython} -m unittest {posargs:-v}\n" },
      ["python3 -m unittest -v"],
    ],
    [
      "runs tox for commands that it does not know",
      { "tox.ini": "[testenv]\ncommands = python run.py\n" },
      ["tox -e py"],
    ],
  ]);
});

describe("other ecosystems", () => {
  const JUSTFILE = "lint:\n  ruff format .\n\ntest *args: lint\n  @pytest {{args}}\n";
  cases([
    ["Maven", { "pom.xml": "", mvnw: "" }, ["./mvnw -B test --fail-at-end"]],
    ["Gradle", { "build.gradle.kts": "" }, ["gradle test --continue"]],
    [
      "RSpec",
      { Gemfile: "", "spec/a_spec.rb": "", ".rubocop.yml": "" },
      ["bundle exec rubocop", "bundle exec rspec"],
    ],
    [".NET", { "My Shop.sln": "", "tests/A.Tests.csproj": "" }, ["dotnet test 'My Shop.sln'"]],
    ["make", { Makefile: "test:\n\t./t\nlint:\n\tflake8\n" }, ["make lint", "make test"]],
    [
      "make, in the project's environment",
      { ...VENV, Makefile: "test:\n\t./t\n" },
      ['PATH="$PWD/.venv/bin:$PATH" make test'],
    ],
    [
      "make, with a prerequisite that deploys",
      { Makefile: "test: up\n\t./t\nup:\n\tkubectl apply\n" },
      [],
    ],
    [
      "make, with a prerequisite that formats",
      { Makefile: "test: fmt\n\t./t\nfmt:\n\tgofmt -w .\n" },
      ["make test | on a copy"],
    ],
    ["just", { justfile: "test:\n  ./t\n" }, ["just test"], ["just"]],
    [
      "just, with a fixer among the dependencies",
      { justfile: JUSTFILE },
      ["ruff format --check .", "python3 -m pytest"],
      ["just"],
    ],
    [
      "just, where it is not installed",
      { justfile: "test:\n  go test ./...\n" },
      ["go test ./..."],
    ],
    ["Task", { "Taskfile.yml": { tasks: { test: { cmds: ["./t"] } } } }, ["task test"], ["task"]],
    [
      "Task, with a task that installs",
      { "Taskfile.yml": { tasks: { test: { deps: ["i"], cmds: ["./t"] }, i: "npm ci" } } },
      [],
      ["task"],
    ],
  ]);
});

describe("a CI workflow", () => {
  const SCRIPTS = npm({
    test: "jest",
    verify: "eslint .",
    "test:unit": "jest unit",
    ship: "jest && npm publish",
  });
  cases([
    [
      "names the scripts that count",
      { ...SCRIPTS, ...ci("npm ci", "npm run verify\nnpm run test:unit -- --coverage") },
      ["npm run verify", "npm run test:unit"],
    ],
    [
      "gives no step that installs, deploys or is unknown",
      ci("pip install pytest", "./deploy.sh", "curl x | sh", "make dist"),
      [],
    ],
    [
      "gives the tests of a script that also publishes",
      { ...SCRIPTS, ...ci("npm run ship") },
      ["npx --no-install jest"],
    ],
    [
      "gives a tool in its local, checking form",
      {
        ...VENV,
        ...ci(
          "uv run --with rich pytest -x --cov src --junitxml=out.xml tests",
          "cargo fmt --all",
          "cargo clippy -- -D warnings",
        ),
      },
      [
        "cargo fmt --check --all",
        "cargo clippy -- -D warnings",
        ".venv/bin/python -m pytest tests",
      ],
    ],
    [
      "gives no step that may fail or depends on CI",
      ci("pytest || true", "pytest $FLAGS", "if [ -f x ]; then\nmypy\nfi", "mypy --version"),
      [],
    ],
    [
      "follows a step into its folder",
      { "api/a.py": "", ...ci("cd api && pytest") },
      ["python3 -m pytest | in api"],
    ],
    [
      "leaves out jobs that need services, or are variants",
      workflow({
        db: { services: { postgres: {} }, steps: [{ run: "pytest db" }] },
        nightly: { steps: [{ run: "cargo test --all-features" }] },
        test: {
          env: { TZ: "UTC" },
          steps: [{ run: "cargo test" }, { run: "cargo test --benches", if: "matrix.bench" }],
        },
        "test-other": { steps: [{ run: "cargo test --release" }] },
      }),
      ["TZ=UTC cargo test --no-fail-fast"],
    ],
    [
      "is ignored if it runs only for tags",
      workflow({ test: { steps: [{ run: "pytest" }] } }, { push: { tags: ["v*"] } }),
      [],
    ],
    [
      "may be GitLab's",
      {
        ".gitlab-ci.yml": {
          unit: { script: ["pip install .", "pytest"] },
          deploy: { script: "mypy" },
        },
      },
      ["python3 -m pytest"],
    ],
    [
      "does not displace the tests with another script",
      { ...npm({ test: "jest", "test:licenses": "node l.js" }), ...ci("npm run test:licenses") },
      ["npm run test:licenses", "npm run test"],
    ],
    [
      "gives each part of a suite",
      workflow({
        a: { steps: [{ run: "pytest tests/cli" }] },
        b: { steps: [{ run: "pytest tests/core" }] },
      }),
      ["python3 -m pytest tests/cli", "python3 -m pytest tests/core"],
    ],
    [
      "may not parse",
      { ...npm({ test: "jest" }), ".github/workflows/ci.yml": "a: [" },
      ["npm run test"],
    ],
    [
      "leads through tox",
      {
        "tox.ini": "[testenv]\ncommands = pytest\n[testenv:typing]\ncommands = mypy lib\n",
        ...ci("tox -e py,typing"),
      },
      ["mypy lib", "python3 -m pytest"],
    ],
  ]);
});

describe("a workspace", () => {
  const MEMBERS = {
    ...IGNORED,
    "packages/app/package.json": {
      name: "app",
      scripts: { build: "tsup", test: "jest" },
      devDependencies: { core: "*" },
    },
    "packages/core/package.json": { name: "core", scripts: { build: "tsup", test: "jest" } },
    "packages/old/package.json": { name: "old", scripts: { test: "jest" } },
  };
  const workspaces = ["packages/*", "!packages/old"];
  const each = (manager) =>
    ["build", "test"].flatMap((name) =>
      ["core", "app"].map((dir) => `${manager} run ${name} | in packages/${dir}`),
    );
  cases([
    [
      "of npm, each package after those that it needs",
      { ...MEMBERS, ...npm({}, { workspaces }) },
      each("npm"),
    ],
    [
      "of pnpm",
      {
        ...MEMBERS,
        ...npm({ test: "pnpm -r test" }),
        "pnpm-workspace.yaml": { packages: workspaces },
      },
      each("pnpm"),
    ],
    [
      "of Yarn, under Turborepo",
      {
        ...MEMBERS,
        "yarn.lock": "",
        ...npm({ test: "turbo run test" }, { workspaces: { packages: workspaces } }),
      },
      each("yarn"),
    ],
    [
      "whose root runs every test itself",
      { ...MEMBERS, ...npm({ test: "jest" }, { workspaces }) },
      [...each("npm").slice(0, 2), "npm run test"],
    ],
  ]);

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
        ...VENV,
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["*"]\n[tool.pytest.ini_options]\n',
        "app/pyproject.toml": '[project]\nname = "app"\ndependencies = ["My_Core>=1"]\n',
        "app/tests/test_a.py": "",
        "core/pyproject.toml": '[project]\nname = "my-core"\n',
        "core/tests/test_a.py": "",
      },
    ],
  ])("runs %s in each package, and knows which needs which", async (command, files) => {
    const { lines, packages } = await discover(files);
    expect(lines.slice(-2)).toEqual([`${command} | in core`, `${command} | in app`]);
    expect(packages).toEqual([
      { dir: "core", needs: [] },
      { dir: "app", needs: ["core"] },
    ]);
  });
});
