import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BUGGY, project } from "./support.ts";

const npm = (script) => ({ "package.json": JSON.stringify({ scripts: { test: script } }) });
const nodeTest = (sum) =>
  `require("node:test")("two_and_two", () => require("node:assert").equal(2 + 2, ${sum}));\n`;
const crate = (source) => ({
  "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": source,
});
const rustTest = (sum) => `#[test]\nfn two_and_two() {\n    assert_eq!(2 + 2, ${sum});\n}\n`;
const python = (source) => ({ "pytest.ini": "[pytest]\n", "test_sums.py": source });
const pythonTest = (sum) => `def test_two_and_two():\n    assert 2 + 2 == ${sum}\n`;
const make = (recipe) => ({ Makefile: `test:\n\t${recipe}\n` });
const shellTest = (sum) => `[ $((2 + 2)) = ${sum} ] || { echo "FAIL: two_and_two"; exit 1; }\n`;

const KINDS = [
  {
    command: "npm run test",
    summing: (sum) => ({ ...npm("node --test"), "sums.test.js": nodeTest(sum) }),
    empty: npm("node --test"),
    needsTool: npm("no-such-runner --ci"),
  },
  {
    command: "cargo test --no-fail-fast",
    summing: (sum) => crate(rustTest(sum)),
    empty: crate("pub fn nothing() {}\n"),
  },
  {
    command: "python3 -m pytest -q",
    summing: (sum) => python(pythonTest(sum)),
    empty: python("ANSWER = 4\n"),
  },
  {
    command: "make test",
    summing: (sum) => ({ ...make("@sh sums.sh"), "sums.sh": shellTest(sum) }),
    empty: { Makefile: "test:\n" },
    needsTool: make("no-such-runner --ci"),
  },
];

describe.each(KINDS)("check, where the project calls for $command", (kind) => {
  const { command, summing, empty, needsTool } = kind;
  const only = (outcome, excerpt = expect.any(String)) => [
    { command, source: expect.any(String), outcome, excerpt },
  ];

  test("passes", async () => {
    const result = await project(summing(4)).afterturn("check", "--json");
    expect(result.lines()).toEqual([{ reason: "verification_passed", checks: only("passed") }]);
    expect(result.code).toBe(0);
  });

  test("fails, naming the test", async () => {
    const result = await project(summing(5)).afterturn("check", "--json");
    const checks = only("failed", expect.stringContaining("two_and_two"));
    expect(result.lines()).toEqual([{ reason: "verification_failed_reentry", checks }]);
    expect(result.code).toBe(1);
  });

  test("cannot verify without tests", async () => {
    const result = await project(empty).afterturn("check", "--json");
    expect(result.lines()).toEqual([
      { reason: "verification_inconclusive", cause: "nothing_ran", checks: only("no_tests") },
    ]);
    expect(result.code).toBe(3);
  });

  const expectToolMissing = (result, tool) => {
    const checks = only("tool_missing", expect.stringContaining(tool));
    expect(result.lines()).toEqual([
      { reason: "verification_inconclusive", cause: "tool_missing", checks },
    ]);
    expect(result.code).toBe(3);
  };

  test("cannot verify when the program is not installed", async () => {
    const sums = project(summing(4));
    const result = await sums.start(["check", "--json"], { PATH: sums.notes }).ended;
    expectToolMissing(result, command.split(" ")[0]);
  });

  if (needsTool) {
    test("cannot verify when what the program starts is not installed", async () => {
      expectToolMissing(await project(needsTool).afterturn("check", "--json"), "no-such-runner");
    });
  }
});

describe("check", () => {
  test("cannot verify with a Python that lacks pytest", async () => {
    const sums = project(python(pythonTest(4)));
    const bare = join(sums.notes, "bare");
    execFileSync("python3", ["-m", "venv", "--without-pip", bare]);
    const result = await sums.start(["check", "--json"], { PATH: join(bare, "bin") }).ended;
    expect(result.last()).toMatchObject({ checks: [{ outcome: "tool_missing" }] });
    expect(result.code).toBe(3);
  });

  test("cannot verify a folder that names no check", async () => {
    const result = await project({ "notes.txt": "hello\n" }).afterturn("check", "--json");
    expect(result.last()).toMatchObject({ reason: "verification_inconclusive", checks: [] });
    expect(result.code).toBe(3);
  });

  test("shows a person the running check, then the verdict with its evidence", async () => {
    const { code, stdout, stderr } = await project(BUGGY).afterturn("check");
    expect(stderr).toMatch(/running.*npm run test[\s\S]*\d s.*npm run test/);
    expect(stdout).toMatch(/FAIL npm run test[\s\S]*adds negative numbers/);
    expect(code).toBe(1);
  });

  test("says where each check came from, what it left out, and what to write if nothing is left", async () => {
    const scripts = { test: "node --test", lint: "echo TODO" };
    const sums = project({ ...BUGGY, "package.json": JSON.stringify({ type: "module", scripts }) });
    for (const command of ["check", "doctor"]) {
      const { stdout } = await sums.afterturn(command);
      expect(stdout).toContain('npm run test, from the "test" script in package.json');
      expect(stdout).toMatch(/npm run lint, .* is left out because it checks nothing/);
      expect((await project().afterturn(command)).stdout).toMatch(/afterturn.yaml:\s+checks:/);
    }
  });

  test("runs a fixer on a copy, and names the real files in what it prints", async () => {
    const fixer = `require("fs").writeFileSync("wip.js", "fixed");
      console.log(process.cwd() + "/wip.js:1:1: cannot be fixed"); process.exit(1);`;
    const sums = project({
      "package.json": '{"scripts":{"lint":"node tidy.js"}}',
      "tidy.js": fixer,
    });
    sums.write({ "wip.js": "mine" });
    const { stdout, code } = await sums.afterturn("check");
    expect(stdout).toContain(`${sums.root}/wip.js:1:1`);
    expect([code, sums.read("wip.js")]).toEqual([1, "mine"]);
  });

  test.each([
    ["check"],
    ["check", "--base", "HEAD"],
    ["init", "claude"],
    ["run", "Go", "--", "true"],
    ["board", "add", "Go"],
  ])("shows git's words when git refuses the folder: %s %s", async (...args) => {
    const refused = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1", GIT_CONFIG_NOSYSTEM: "1" };
    const { stderr, code } = await project(BUGGY).start(args, refused).ended;
    expect(stderr).toContain("git config --global --add safe.directory");
    expect(stderr).not.toMatch(/^\s+at /m);
    // A plain check needs no git, and goes on to find the failing test.
    expect(code).toBe(args.length === 1 ? 1 : 2);
  });

  test("keeps no state, so asking again and again spends no retries", async () => {
    const sums = project({ "afterturn.yaml": "checks: [exit 1]\ngate: { retries: 1 }\n" });
    const first = await sums.afterturn("check", "--json");
    await sums.afterturn("check", "--json");
    expect((await sums.afterturn("check", "--json")).stdout).toBe(first.stdout);
    expect(first.code).toBe(1);
    expect(existsSync(sums.home)).toBe(false);
    expect(sums.git("status", "--porcelain", "--ignored")).toBe("");
  });

  test("runs every --check in place of the file's, even after one fails", async () => {
    const sums = project({ "afterturn.yaml": "checks: [exit 9]\n" }, { git: false });
    const result = await sums.afterturn("check", "--json", "--check", "false", "--check", "true");
    expect(result.last().checks).toMatchObject([
      { command: "false", outcome: "failed" },
      { command: "true", outcome: "passed" },
    ]);
    expect(result.code).toBe(1);
  });

  test("runs a check in its own folder, with CI set and nothing to read", async () => {
    const command = '[ -f here ] && [ "$CI" = 1 ] && ! read line';
    const policy = JSON.stringify({ checks: [{ command, dir: "web" }] });
    const sums = project({ "afterturn.yaml": policy, "web/here": "" });
    expect((await sums.afterturn("check")).code).toBe(0);
  });

  test.each(["gone", "a.txt"])("fails a check whose folder is %s, and says why", async (dir) => {
    const policy = JSON.stringify({ checks: [{ command: "true", dir }] });
    const sums = project({ "afterturn.yaml": policy, "a.txt": "" });
    const result = await sums.afterturn("check", "--json");
    const excerpt = expect.stringContaining(`${dir}, does not exist`);
    expect(result.last().checks).toEqual([{ command: "true", dir, outcome: "failed", excerpt }]);
    expect(result.code).toBe(1);
  });

  test.each(["\r\n", "\r"])("reads afterturn.yaml with a BOM and %j line ends", async (end) => {
    const policy = ["\ufeff# Ours", "checks:", "  - '! false'", ""].join(end);
    const result = await project({ "afterturn.yaml": policy }).afterturn("check", "--json");
    expect(result.last().checks).toMatchObject([{ command: "! false", outcome: "passed" }]);
  });

  test("fails a runner that counts failures although its exit code was swallowed", async () => {
    const result = await project(BUGGY).afterturn("check", "--json", "--check", "npm test || true");
    expect(result.last().checks).toMatchObject([{ outcome: "failed" }]);
    expect(result.code).toBe(1);
  });

  test("lets no check's output steer the terminal", async () => {
    const loud = project({ "loud.sh": "printf 'error: \\033[2J\\033]0;title\\007bad\\n'; exit 1" });
    const { stdout, stderr } = await loud.afterturn("check", "--check", "sh loud.sh");
    expect(stdout).toContain("error: bad");
    expect(stdout + stderr).not.toContain("\x1b");
  });
});
