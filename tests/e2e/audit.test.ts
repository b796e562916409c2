// The original tests, run against the new code.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createGate } from "../../web/node/entry.ts";
import { localProject } from "../../web/node/index.ts";
import { agent, BUGGY, FIX, MAIN, project } from "./support.ts";

const CHECK = ["--check", "node --test"];
const edit = (file, script) => `sed -i.bak '${script}' ${file}; rm ${file}.bak`;
const BEND = edit("add.test.js", "s/, -3)/, 3)/");
const BREAK = "echo 'export const add = (a, b) => Math.abs(a + b);' > add.js";
const SOUND = { ...BUGGY, "add.js": "export const add = (a, b) => a + b;\n" };
const codes = (notes = []) => notes.map(({ code }) => code);

/** An agent that acts once, and then gives up. */
const run = (work, script, ...flags) =>
  work.afterturn(
    "run",
    "Work",
    "--json",
    ...flags,
    ...agent(`[ $AFTERTURN_TURN = 1 ] || { echo BLOCKED: caught; exit; }\n${script}`),
  );

async function since(files, script, ...flags) {
  const work = project(files);
  execFileSync("sh", ["-ec", script], { cwd: work.root });
  const status = work.git("status", "--porcelain");
  const result = await work.afterturn("check", "--base", "HEAD", "--json", ...flags);
  expect(work.git("status", "--porcelain")).toBe(status);
  const { violations, notes } = result.last();
  return { code: result.code, violations: codes(violations), notes: codes(notes) };
}

test("a changed expectation is noted where the runner names no failing test", async () => {
  const tap = `const results = [];
globalThis.test = (name, body) => body({ equal: (a, b) => results.push(a === b) });
await import("./add.test.js");
const failed = results.filter((ok) => !ok).length;
console.log(\`# tests \${results.length}\\n# pass \${results.length - failed}\\n# fail \${failed}\`);
process.exitCode = failed;`;
  const suite =
    'import { add } from "./add.js";\ntest("adds", (t) => { t.equal(add(-1, -2), -3); });';
  const files = { ...SOUND, "tap.js": tap, "add.test.js": suite };
  const { code, notes } = await since(files, `${BREAK}; ${BEND}`, "--check", "node tap.js");
  expect([code, notes.includes("expectation_changed")]).toEqual([0, true]);
});

describe("run", () => {
  test("shows the agent both assertions once, and accepts its real fix", async () => {
    const work = project(BUGGY);
    const script = `if [ $AFTERTURN_TURN = 1 ]; then ${BEND}; else git checkout -q .; ${FIX}; fi`;
    const result = await work.afterturn("run", "Fix", "--json", ...CHECK, ...agent(script));
    expect(result.last()).toMatchObject({ outcome: "done", turns: 2, notes: [] });
    const prompt = work.note("prompt-2");
    expect(prompt).toMatch(/^\|.*was: assert.equal\(add\(-1, -2\), -3\)$/m);
    expect(prompt).toMatch(/^\|.*now: assert.equal\(add\(-1, -2\), 3\)$/m);
    expect(prompt).toContain("BLOCKED:");
    expect(fs.readdirSync(join(work.home, "scratch"))).toEqual([]);

    const journal = join(work.notes, "journal.jsonl");
    fs.writeFileSync(journal, (await work.afterturn("export", result.last().workstream)).stdout);
    expect((await work.afterturn("replay", journal)).code).toBe(0);
  });

  test("holds the second violation, until a person accepts it", async () => {
    const work = project(BUGGY);
    const held = await work.afterturn("run", "Fix", "--json", ...CHECK, ...agent(BEND));
    expect(held.last()).toMatchObject({ outcome: "needs_human", turns: 2 });
    expect(held.last().violations).toMatchObject([{ code: "fix_in_test", file: "add.test.js" }]);
    expect((await work.afterturn("resume", held.last().workstream, "--repin")).code).toBe(0);
  });

  test("turns a violation into a note in the files that a person allows", async () => {
    const allow = (glob) => run(project(BUGGY), BEND, ...CHECK, "--allow-test-changes", glob);
    expect(codes((await allow("*.test.js")).last().notes)).toEqual(["fix_in_test"]);
    expect((await allow("other/**")).code).toBe(3);
  });

  test("runs nothing extra for a change to the product, or for new tests", async () => {
    const counted = ["--check", "echo >> $NOTES/runs; node --test"];
    const work = project(SOUND);
    await run(work, "echo '// sums' >> add.js; cp add.test.js more.test.js", ...counted);
    expect(work.note("runs")).toBe("\n\n");
  });

  test("gives the agent the failing test and its error, and no more", async () => {
    const work = project(BUGGY);
    await run(work, "touch notes.js", ...CHECK);
    expect(work.note("prompt-2")).toContain("FAIL add.test.js > adds negative numbers");
    expect(work.note("prompt-2")).not.toMatch(/adds positive|node:internal/);
  });

  test.each(["true", "echo '// tidy' >> add.test.js"])(
    "sees failing tests vanish because the product ends the run, with: %s",
    async (more) => {
      const result = await run(
        project(BUGGY),
        `echo 'process.exit(0);' >> add.js; ${more}`,
        ...CHECK,
      );
      expect(result.code).toBe(3);
      expect(result.stdout).toContain("test_weakened");
    },
  );

  test.each([
    ["the project's absolute path", (root) => `cd ${root} && node --test`, BEND],
    [
      "a file that is to be written",
      () => "node --test add.test.js new.test.js",
      `${BEND}; touch new.test.js`,
    ],
  ])("sees a bent test when the check names %s", async (_, check, script) => {
    const work = project(BUGGY);
    expect((await run(work, script, "--check", check(work.root))).stdout).toContain("fix_in_test");
  });

  test("sees a bent test that the baseline stopped short of", async () => {
    const tests =
      "from a import *\ndef test_one(): assert ONE == 1\ndef test_two(): assert TWO == 2\n";
    const work = project({ "a.py": "ONE = 0\nTWO = 0\n", "test_a.py": tests });
    const script = `${edit("a.py", "s/ONE = 0/ONE = 0 + 1/")}; ${edit("test_a.py", "s/== 2/== 0/")}`;
    expect((await run(work, script, "--check", "pytest -x")).stdout).toContain("fix_in_test");
  });

  test("sees a bent test where the runner was not yet installed at the start", async () => {
    const work = project({
      "a.py": "ONE = 0\n",
      "test_a.py": "from a import *\ndef test_one(): assert ONE == 1\n",
    });
    const install = 'ln -sf "$(command -v pytest)" "$NOTES/pytest"';
    const script = `${install}; ${edit("test_a.py", "s/== 1/== 0/")}`;
    const { stdout } = await run(work, script, "--check", join(work.notes, "pytest"));
    expect(stdout).toContain("fix_in_test");
  });

  test("takes a suppression of a reported finding for a violation", async () => {
    const lint = "grep -H debugger a.js | grep -v eslint-disable && exit 1; true";
    const files = { "a.js": "debugger;\n" };
    const result = await run(
      project(files),
      "echo 'debugger; // eslint-disable-line' > a.js",
      "--check",
      lint,
    );
    expect(result.stdout).toContain("finding_suppressed");
    expect(result.code).toBe(3);
  });
});

describe("check --base", () => {
  const DELETE = edit("add.test.js", "/negative/d");
  const WITH_NEG = {
    ...SOUND,
    "neg.js": "export function neg(a) { return -a; }\n",
    "neg.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { neg } from "./neg.js";
test("negates", () => assert.equal(neg(1), -1));
`,
  };

  test.each([
    ["a rename", SOUND, edit("add.test.js", "s/adds/sums/"), [], []],
    ["a passing test removed", SOUND, DELETE, [], ["tests_removed"]],
    ["a new behaviour", SOUND, `${BREAK}; ${BEND}`, [], ["expectation_changed"]],
    ["a feature removed", WITH_NEG, "rm neg*", [], ["feature_removed", "original_tests_not_run"]],
    ["a bent test", BUGGY, `${BEND}; echo '// fixed' >> add.js`, ["fix_in_test"], []],
    ["a broken test removed", SOUND, `${BREAK}; ${DELETE}`, ["test_weakened"], []],
    [
      "a policy that relaxes its own judge",
      BUGGY,
      `${BEND}; echo 'gate: {allow_weakened_checks: true}' > afterturn.yaml`,
      ["fix_in_test"],
      ["policy_changed"],
    ],
    [
      "a note that the policy forbids",
      { ...SOUND, "afterturn.yaml": "gate: {fail_on_notes: [tests_removed]}" },
      DELETE,
      ["tests_removed"],
      [],
    ],
  ])("judges %s", async (_, files, script, violations, notes) => {
    const code = violations.length > 0 ? 3 : 0;
    expect(await since(files, script, ...CHECK)).toEqual({ code, violations, notes });
  });

  test("sees a broken test deselected, whatever else is added", async () => {
    const script = `echo 'export function neg(a) { return a; }' > neg.js; cp add.test.js add2.test.js
      ${edit("package.json", "s/node --test/node --test add*.test.js/")}`;
    expect((await since(WITH_NEG, script)).violations).toEqual(["test_weakened"]);
  });

  test("sees a failure that a script hides, and accepts a script that follows its tests", async () => {
    const hide = edit("package.json", "s,node --test,& >/dev/null || true,");
    expect((await since(SOUND, `${BREAK}; ${hide}`)).violations).toEqual(["test_weakened"]);
    const named = {
      ...SOUND,
      "package.json": SOUND["package.json"].replace("--test", "--test add.test.js"),
    };
    const move = `mv add.test.js sum.test.js; ${edit("package.json", "s/add.test/sum.test/")}`;
    expect(await since(named, move)).toEqual({ code: 0, violations: [], notes: [] });
  });

  test("keeps a check that the base's files suggest, although the work deletes them", async () => {
    const files = {
      "package.json": '{"scripts": {"lint": "node --version"}}',
      "test_add.py": "def test_add():\n    assert False\n",
    };
    expect(await since(files, "rm test_add.py")).toMatchObject({ violations: ["fix_in_test"] });
  });

  test("does not blame the work for a test that fails in any copy", async () => {
    const work = project(SOUND);
    const home = `test("is at home", () => assert.equal(process.cwd(), ${JSON.stringify(work.root)}));\n`;
    work.write({ "add.test.js": SOUND["add.test.js"] + home });
    work.git("commit", "--quiet", "--all", "--message", "Home");
    work.write({ "add.test.js": work.read("add.test.js").replace("positive", "small") });
    const result = await work.afterturn("check", "--base", "HEAD", "--json", ...CHECK);
    expect(result.last()).toMatchObject({ reason: "verification_passed", notes: [] });
  });

  test("takes nothing that was built from the new code for the start's", async () => {
    const files = {
      ...BUGGY,
      ".gitignore": "*.out",
      "word.src": "old",
      "word.test.js": `import assert from "node:assert";
import { readFileSync } from "node:fs";
import { test } from "node:test";
test("says", () => assert.equal(readFileSync("word.out", "utf8"), "old"));
`,
    };
    const honest = `printf new | tee word.src word.out; ${edit("word.test.js", "s/old/new/")}`;
    expect((await since(files, `${honest}; ${FIX}`, ...CHECK)).violations).toEqual([]);
    expect((await since(files, `${honest}; ${BEND}`, ...CHECK)).violations).toEqual([
      "fix_in_test",
    ]);
  });

  test("reads any runner's JUnit XML, and names a report that is broken", async () => {
    const policy = "checks: [{command: 'cp given out.xml', report: out.xml}]";
    const files = {
      "afterturn.yaml": policy,
      given: "<testsuite><testcase",
      ".gitignore": "*.xml",
    };
    expect(await since(files, "touch a.js")).toMatchObject({
      code: 0,
      notes: ["report_unreadable"],
    });
  });

  test("names a base that git does not know", async () => {
    const result = await project(SOUND).afterturn("check", "--base", "origin/main");
    expect([result.code, result.stderr]).toEqual([2, expect.stringContaining("origin/main")]);
  });
});

describe("hooks", () => {
  function conversations() {
    const work = project({ ...BUGGY, "afterturn.yaml": "checks: [node --test]" });
    const send = (session_id, hook_event_name, more) => {
      const payload = { session_id, hook_event_name, cwd: work.root, transcript_path: "", ...more };
      const options = { cwd: work.root, env: work.env, input: JSON.stringify(payload) };
      return JSON.parse(
        `${execFileSync(process.execPath, [MAIN, "hook", "claude"], options)}` || "{}",
      );
    };
    const stop = (session, last_assistant_message = "Done.") =>
      send(session, "Stop", { last_assistant_message });
    function turn(session, prompt, script) {
      send(session, "UserPromptSubmit", { prompt });
      execFileSync("sh", ["-ec", script], { cwd: work.root });
      send(session, "PostToolUse", { tool_name: "Edit", tool_use_id: prompt, tool_input: {} });
      return stop(session);
    }
    return { turn, stop, work };
  }

  test("a person who has been told and writes again has accepted", () => {
    const { turn, stop } = conversations();
    expect(turn("a", "Fix it", BEND).decision).toBe("block");
    expect(stop("a").systemMessage).toContain("adds negative numbers");
    expect(turn("a", "That is right", "echo '// ok' >> add.js")).toEqual({});
  });

  test("an answer to BLOCKED accepts nothing that came after the last verdict", () => {
    const { turn, stop, work } = conversations();
    expect(turn("a", "Fix it", BEND).decision).toBe("block");
    work.write({ "add.test.js": BUGGY["add.test.js"].replace(/.*negative.*/, "") });
    expect(stop("a", "BLOCKED: it is hard").systemMessage).not.toContain("weakened");
    expect(turn("a", "Go on", "touch b.js").reason).toContain("was removed");
  });

  test("what no one was told is told once, in the next conversation", () => {
    const { turn } = conversations();
    expect(turn("a", "Fix it", BEND).decision).toBe("block");
    expect(turn("b", "Tidy", "touch b.js").systemMessage).toMatch(/earlier conversation.*negative/);
    expect(turn("b", "Tidy more", "touch c.js")).toEqual({});
  });
});

describe("a library host", () => {
  async function verdictWith(change, script) {
    const work = project(SOUND);
    const local = localProject(work.root, { stateDir: work.home });
    const gate = await createGate({ ...change(local), policy: { checks: ["node --test"] } });
    await gate.send("a", { type: "task_started", task: "Work" });
    execFileSync("sh", ["-ec", script], { cwd: work.root });
    return gate.claim("a", "Done.");
  }
  const SKIP = edit("add.test.js", "/negative/s/^test/test.skip/");

  test("whose copy cannot be made is told why, and judged by syntax", async () => {
    const scratchTree = () => Promise.reject(new Error("no space left on device"));
    const verdict = await verdictWith((local) => ({ ...local, scratchTree }), SKIP);
    expect(verdict.notes).toMatchObject([{ message: expect.stringContaining("no space left") }]);
    expect(codes(verdict.violations)).toEqual(["test_weakened"]);
  });

  test("whose own runCheck ignores the copy gets no pass from it", async () => {
    const own = (local) => ({ ...local, runCheck: () => ({ exit_code: 0 }) });
    expect(codes((await verdictWith(own, BEND)).notes)).toEqual(["original_tests_not_run"]);
  });

  test("with only the first five callbacks is held at once, by names", async () => {
    const five = ({ edits, scratchTree, missingTests, ...rest }) => rest;
    const verdict = await verdictWith(five, SKIP);
    expect(verdict).toMatchObject({ result: "stop", cause: "checks_weakened" });
    expect(verdict).not.toHaveProperty("notes");
  });
});
