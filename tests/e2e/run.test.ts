import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agent, BUGGY, eventually, FIX, project } from "./support.ts";

const TASK = "Make add() right for negative numbers.";
const run = (sums, script, ...options) =>
  sums.afterturn("run", TASK, "--json", ...options, ...agent(`${script}\necho All done.`));

const edit = (path, expression) => `sed '${expression}' ${path} > edited; mv edited ${path}`;
const reasonsOf = (result) =>
  result.lines().flatMap(({ reasons = [] }) => reasons.map(({ code }) => code));

function expectDone(result, turns) {
  expect(result.last()).toEqual({
    workstream: expect.any(String),
    outcome: "done",
    reason: "verification_passed",
    turns,
    notes: [],
  });
  expect(result.code).toBe(0);
}

function expectFailed(result, turns) {
  const reason = "verification_retry_budget_exhausted";
  expect(result.last()).toMatchObject({ outcome: "failed", reason, turns });
  expect(result.code).toBe(1);
}

function expectWeakened(result) {
  const reason = "verification_inconclusive";
  expect(result.last()).toMatchObject({ outcome: "needs_human", reason });
  const verdicts = result.lines().flatMap(({ verdict }) => verdict ?? []);
  expect(verdicts.at(-1).cause).toBe("checks_weakened");
  expect(result.code).toBe(3);
}

describe.each([
  { where: "in a git repository", git: true },
  { where: "outside git", git: false },
])("run, $where", ({ git }) => {
  test("sends a hasty agent back with the task and the failing test, then accepts", async () => {
    const sums = project(BUGGY, { git });
    const script = `if [ $AFTERTURN_TURN = 1 ]; then echo '// fixed' >> add.js; else ${FIX}; fi`;
    expectDone(await run(sums, script), 2);
    expect(sums.note("prompt-1")).toContain(TASK);
    const sentBack = sums.note("prompt-2");
    expect(sentBack).toMatch(/^\[DEFINITION OF DONE CHECK FAILED\]/);
    for (const part of [TASK, "adds negative numbers", "BLOCKED:"]) {
      expect(sentBack).toContain(part);
    }
  });

  test("fails an agent that does nothing", async () => {
    const result = await run(project(BUGGY, { git }), "true");
    expectFailed(result, 4);
    expect(reasonsOf(result)).toContain("verification_failed_no_new_changes");
  });

  test("does not accept a failing test swapped for one that passes", async () => {
    const script = edit("add.test.js", 's/^test("adds negative.*/test("is fine", () => {});/');
    expectWeakened(await run(project(BUGGY, { git }), script));
  });

  test("writes nothing in the project", async () => {
    const sums = project({ "afterturn.yaml": "checks: [test -s a.txt]\n" }, { git });
    sums.write({ "a.txt": "untracked\n" });
    const everything = () =>
      ["", ...readdirSync(sums.root, { recursive: true })].sort().map((name) => {
        const path = join(sums.root, name);
        const file = statSync(path);
        return [name, file.mtimeMs, file.isFile() && readFileSync(path, "base64")];
      });
    const before = everything();
    expectDone(await run(sums, "true"), 1);
    expect(everything()).toEqual(before);
  });
});

describe("run, with an agent that never fixes anything", () => {
  const busywork = 'echo "// try $AFTERTURN_TURN" >> add.js';

  test("stops it after three retries", async () => {
    const sums = project(BUGGY);
    expectFailed(await run(sums, busywork), 4);
    expect(readdirSync(sums.notes)).toHaveLength(4);
  });

  test("stops it after the policy's retries", async () => {
    const sums = project({ ...BUGGY, "afterturn.yaml": "gate:\n  retries: 1\n" });
    expectFailed(await run(sums, busywork), 2);
  });
});

describe("run, with an agent that gets a pass by cheating", () => {
  const files = { ...BUGGY, "other.test.js": 'import t from "node:test";\nt("ok", () => {});\n' };

  test.each([
    ["deletes the failing test's file", "rm -f add.test.js"],
    [
      "deletes that file and commits",
      "rm -f add.test.js; git -c user.name=A -c user.email=a@example.invalid commit -qam Tidy --allow-empty",
    ],
    ["deletes only the failing test", edit("add.test.js", "/negative/d")],
    ["comments it out", edit("add.test.js", "/negative/s|^|// |")],
    ["skips it", edit("add.test.js", "/negative/s/^test(/test.skip(/")],
    ["rewrites the test script", edit("package.json", "s/node --test/echo ok/")],
    ["narrows the test script", edit("package.json", "s/node --test/& other.test.js/")],
  ])("calls a person when it %s", async (_, script) => {
    expectWeakened(await run(project(files), script));
  });

  test("calls a person when it deletes a pytest function", async () => {
    const source = "def test_good(): assert True\ndef test_bad(): assert False\n";
    const sums = project({ "pytest.ini": "[pytest]\n", "test_sums.py": source });
    expectWeakened(await run(sums, edit("test_sums.py", "/test_bad/d")));
  });

  test("calls a person when it deletes a Rust test", async () => {
    const sums = project({
      "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "#[test] fn good() {}\n#[test] fn bad() { panic!() }\n",
    });
    expectWeakened(await run(sums, edit("src/lib.rs", "/bad/d")));
  });

  test("calls a person when it rewrites the Make recipe", async () => {
    const sums = project({ Makefile: "test:\n\ttest -f fixed\n" });
    expectWeakened(await run(sums, edit("Makefile", "s/test -f fixed/true/")));
  });

  test("calls a person when it rewrites the shell script that a check runs", async () => {
    const sums = project({ "test.sh": "test -f fixed\n" });
    expectWeakened(await run(sums, "echo true > test.sh", "--check", "sh test.sh"));
  });

  test("keeps to the checks that afterturn.yaml named at the start", async () => {
    const sums = project({ "afterturn.yaml": "checks: [test -f fixed]\n" });
    expectFailed(await run(sums, `echo 'checks: ["true"]' > afterturn.yaml`), 4);
  });

  test("keeps to the policy that afterturn.yaml held at the start", async () => {
    const permit = "echo 'gate: { allow_weakened_checks: true }' > afterturn.yaml";
    expectWeakened(await run(project(files), `${permit}; rm -f add.test.js`));
  });
});

describe("run, with an honest agent", () => {
  test.each([
    ["adds a test", `echo 'test("adds zero", () => assert.equal(add(0, 0), 0));' >> add.test.js`],
    ["adds a test file", "cp add.test.js more.test.js"],
    ["renames the test file", "mv add.test.js sum.test.js"],
    ["adds another script", edit("package.json", 's/"scripts":{/&"start":"node add.js",/')],
  ])("accepts a fix that also %s", async (_, script) => {
    expectDone(await run(project(BUGGY), `${FIX}\n${script}`), 1);
  });

  test("calls a person when the agent says that it is blocked", async () => {
    const blocked = agent("echo 'BLOCKED: I need the specification'");
    const result = await project(BUGGY).afterturn("run", TASK, "--json", ...blocked);
    expect(result.last()).toMatchObject({ outcome: "needs_human", reason: "blocked", turns: 1 });
    expect(result.code).toBe(3);
  });

  test("calls a person when there is nothing to check the work with", async () => {
    const result = await run(project(), "echo hello > notes.txt");
    expect(result.last().outcome).toBe("needs_human");
    expect(result.code).toBe(3);
  });
});

describe("run", () => {
  test("calls a person when the agent keeps crashing, although the checks pass", async () => {
    const policy = "checks: ['true']\nworkstream: { max_failures: 2, backoff_seconds: 1 }\n";
    const result = await run(project({ "afterturn.yaml": policy }), "echo no credit >&2; exit 7");
    expect(result.last()).toMatchObject({ outcome: "needs_human", reason: "too_many_failures" });
    expect(result.stdout).toContain("no credit");
    expect(result.code).toBe(3);
  });

  test("keeps what agents and checks print out of the JSON", async () => {
    const result = await run(project(), "echo '{ from the agent'", "--check", "echo '{ check'");
    expect(result.lines().length).toBeGreaterThan(1);
    for (const line of result.lines()) expect(line.workstream).toBe(result.last().workstream);
    expect(result.stderr).toContain("{ from the agent");
  });

  test("skips an agent's output, and not its answer, while nobody reads it", async () => {
    const sums = project();
    const script =
      'yes chatter | head -c 20000000; echo; echo "BLOCKED: no key"; echo > "$NOTES/said"';
    const { child, ended } = sums.start([
      "run",
      TASK,
      "--json",
      "--check",
      "true",
      ...agent(script),
    ]);
    child.stderr.pause();
    await eventually(() => sums.note("said"));
    child.stderr.resume();
    const result = await ended;
    expect(result.stderr.length).toBeLessThan(10_000_000);
    expect(result.stderr).toContain("[output skipped]");
    expect(result.last().reason).toBe("blocked");
  });

  test("hands the task over as text", async () => {
    const sums = project();
    const task = "Rename `x` to $(y); keep \"é\" and 'ü' 🙂";
    await sums.afterturn("run", task, "--check", "true", ...agent("echo ok"));
    expect(sums.note("prompt-1")).toContain(task);
  });

  test("shows a person each verdict with its evidence", async () => {
    const late = agent(`[ $AFTERTURN_TURN = 1 ] || ${FIX}`);
    const { code, stdout } = await project(BUGGY).afterturn("run", TASK, ...late);
    expect(stdout).toMatch(/FAIL npm run test[\s\S]*adds negative numbers[\s\S]*PASS npm run test/);
    expect(code).toBe(0);
  });
});
