// The host's readers, given samples that have been cut about. `FUZZ_CASES` says how many.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test } from "vitest";
import "../../web/node/entry.ts";
import { PRESETS } from "../../web/node/agents/agent.ts";
import { stopFor } from "../../web/node/agents/failure.ts";
import { resetTimeIn } from "../../web/node/agents/reset-time.ts";
import { localProject } from "../../web/node/checks/local-project.ts";
import { CLIENTS } from "../../web/node/hooks/clients.ts";
import { eventOf, toolEvent } from "../../web/node/hooks/payload.ts";
import { lastRows, textIn } from "../../web/node/hooks/transcript.ts";
import { cargoReader } from "../../web/node/reports/cargo.ts";
import { findingsReader } from "../../web/node/reports/findings.ts";
import { goReader } from "../../web/node/reports/go.ts";
import { readJunit } from "../../web/node/reports/junit.ts";
import { splitLines } from "../../web/node/reports/lines.ts";
import { outlineOf } from "../../web/node/syntax/index.ts";
import { cardsInChecklist, cardsInStories } from "../../web/node/tasks/cards.ts";

fc.configureGlobal({ numRuns: Number(process.env.FUZZ_CASES ?? 15) });
const LONG = { timeout: process.env.FUZZ_CASES ? 0 : undefined };
const folder = mkdtempSync(join(tmpdir(), "afterturn-fuzz-"));
afterAll(() => rmSync(folder, { recursive: true }));

const SCRAPS = [..."(){}[]<>\"'`#:,.=-*&!|\\/\n\t é😀", "null", "__proto__", "constructor"];

/** The sample, with stretches of it replaced by scraps or by other stretches. */
function mangled(sample) {
  const stretch = fc.tuple(fc.nat(sample.length), fc.nat(20));
  const copied = stretch.map(([at, length]) => sample.slice(at, at + length));
  const edit = fc.tuple(stretch, fc.oneof(fc.constantFrom("", ...SCRAPS), copied));
  const apply = (text, [[at, length], put]) => text.slice(0, at) + put + text.slice(at + length);
  return fc
    .array(edit, { maxLength: 4 })
    .map((edits) => edits.reduce(apply, sample).toWellFormed());
}

const asWindowsSaves = (text) => text.replaceAll("\n", "\r\n");

/** What the reader gives, or its refusal. A `TypeError` or the like is the reader's own fault. */
async function outcomeOf(read) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof TypeError || error instanceof RangeError || error.code === "internal")
      throw error;
    return "refused";
  }
}

test.each([
  [
    "a.test.tsx",
    'describe("a", () => {\n  it.each([[1], [2]])("b %i", async (n) => {\n    try { expect(f(n)).not.toBe(<p>x</p>); } catch {}\n  });\n  test("c", { skip: true }, (t) => { if (x) assert.equal(g(), `2`); });\n});\n',
  ],
  [
    "test_a.py",
    'import pytest\n@pytest.mark.parametrize("n", [1, 2])\ndef test_a(n):\n    with pytest.raises(E):\n        f(n)\n    assert g(n) == 2\nclass T(TestCase):\n    @skip("no")\n    def test_b(self):\n        self.assertEqual(1, h())\n',
  ],
  [
    "a.rs",
    'fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    #[ignore]\n    fn a() { assert_eq!(f(1), Some(2), "no"); }\n    proptest! { #[test] fn b(n in 0..9) { prop_assert!(n < 9); } }\n}\n',
  ],
  [
    "a_test.go",
    'package a\nfunc TestA(t *testing.T) {\n\tfor _, c := range []struct{ n int }{{1}, {2}} {\n\t\tt.Run("b", func(t *testing.T) {\n\t\t\tif f(c.n) != 2 { t.Fatal("no") }\n\t\t\trequire.Equal(t, 1, g())\n\t\t})\n\t}\n}\n',
  ],
  [
    "ATest.java",
    "class ATest {\n  @Disabled @Test void a() { assertEquals(1, f()); }\n  @ParameterizedTest @ValueSource(ints = {1, 2})\n  void b(int n) { assertThat(g(n)).isTrue(); }\n}\n",
  ],
  [
    "a_spec.rb",
    'describe A do\n  it "a", skip: true do\n    expect(f(1)).to eq(2)\n    expect { g }.to raise_error(E)\n  end\n  def test_b\n    assert_equal 1, h\n  end\nend\n',
  ],
  ["ATest.kt", "class ATest {\n  @Ignore @Test fun `a b`() { assertEquals(1, f()) }\n}\n"],
  ["a.bats", '@test "a" {\n  skip\n  [ "$status" -eq 0 ]\n}\n'],
])("any %s has an outline, however it is saved", LONG, (path, sample) =>
  fc.assert(
    fc.asyncProperty(mangled(sample), async (text) => {
      expect(await outlineOf(path, `\uFEFF${asWindowsSaves(text)}`)).toEqual(
        await outlineOf(path, text),
      );
    }),
  ),
);

const REPORT = `<?xml version="1.0"?>
<testsuites><testsuite name="a" file="a.py">
<testcase classname="a" name="b"/>
<testcase name="c"><failure message="1 &lt; 2"><![CDATA[no]]></failure></testcase>
<testcase name="d"><skipped/></testcase>
</testsuite></testsuites>`;

test("a JUnit report is read or refused, and one that is cut off is never read", LONG, () => {
  const read = (text) => {
    writeFileSync(join(folder, "report.xml"), text);
    return outcomeOf(() => readJunit(join(folder, "report.xml")));
  };
  return fc.assert(
    fc.asyncProperty(mangled(REPORT), fc.nat(REPORT.length - 1), async (text, end) => {
      await read(text);
      expect(await read(REPORT.slice(0, end))).toBe("refused");
    }),
  );
});

const OUTPUTS = readFileSync(new URL("../fixtures/outputs/runners.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .flatMap(({ passing, failing }) => [passing, failing])
  .map(({ stdout = "", stderr = "" }) => stdout + stderr);
const PLACE = { root: folder, cwd: folder, command: "cargo test" };

test.each([
  ["Cargo's tests", () => cargoReader(PLACE)],
  ["Go's tests", () => goReader(PLACE)],
  ["findings", findingsReader],
])("%s read the same in any chunks and line ends", LONG, (_, open) => {
  function read(text, size) {
    const [reader, bytes] = [open(), Buffer.from(text)];
    const lines = splitLines((line) => reader.onLine("stdout", line));
    for (let at = 0; at < bytes.length; at += size) lines.write(bytes.subarray(at, at + size));
    lines.end();
    return reader.finish();
  }
  const outputs = fc.constantFrom(...OUTPUTS).chain(mangled);
  fc.assert(
    fc.property(outputs, fc.integer({ min: 1, max: 99 }), (text, size) => {
      expect(read(asWindowsSaves(text), size)).toEqual(read(text, Infinity));
    }),
  );
});

test.each([
  [
    "checklist",
    cardsInChecklist,
    "# Plan\n- [ ] Read *it*\n  More.\n  1. [x] Quotes\n- [wip] Write\n```\n- [ ] no\n```\n> - [ ]* Maybe\n",
  ],
  [
    "prd.json",
    cardsInStories,
    JSON.stringify(
      {
        userStories: [
          { id: 1, title: "a", passes: true },
          { id: "b", description: "c", acceptanceCriteria: ["d"], dependsOn: [1] },
        ],
      },
      null,
      1,
    ),
  ],
])("a %s gives the same cards or refusal with any line ends", LONG, (_, read, sample) =>
  fc.assert(
    fc.asyncProperty(mangled(sample), async (text) => {
      expect(await outcomeOf(() => read(asWindowsSaves(text)))).toEqual(
        await outcomeOf(() => read(text)),
      );
    }),
  ),
);

test.each([
  [
    ".github/workflows/ci.yml",
    "on: [push]\njobs:\n  test:\n    strategy:\n      matrix: {os: [a, b]}\n    defaults: {run: {working-directory: .}}\n    steps:\n      - run: npm ci\n      - run: |\n          npm test\n          cargo test --all\n        env: {A: 1}\n",
  ],
  [
    "package.json",
    JSON.stringify(
      {
        workspaces: ["a/*"],
        packageManager: "pnpm@10",
        scripts: { lint: "eslint --fix .", test: "npm run lint && vitest" },
      },
      null,
      1,
    ),
  ],
  [
    "pyproject.toml",
    '[project]\nname = "a"\ndependencies = ["pytest"]\n[tool.pytest.ini_options]\ntestpaths = ["t"]\n[tool.ruff]\n[tool.mypy]\nfiles = "a"\n',
  ],
  ["Cargo.toml", '[workspace]\nmembers = ["a/*"]\n[package]\nname = "a"\n'],
  [
    "justfile",
    'set shell := ["sh", "-c"]\nall: lint test\nlint:\n  ruff check .\ntest *args:\n  pytest {{args}}\n',
  ],
  [
    "Taskfile.yml",
    "version: 3\ntasks:\n  lint: {cmds: [ruff check .]}\n  test:\n    deps: [lint]\n    cmds:\n      - pytest\n      - task: lint\n",
  ],
])("any %s gives the same checks with any line ends", LONG, (name, sample) => {
  const discover = (text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
    return outcomeOf(async () => (await localProject(folder).discover({ id: "" })).checks);
  };
  onTestFinished(() => rmSync(join(folder, name)));
  return fc.assert(
    fc.asyncProperty(mangled(sample), async (text) => {
      expect(await discover(asWindowsSaves(text))).toEqual(await discover(text));
    }),
  );
});

/** The sample, with any of its values, at any depth, replaced by other JSON. */
function mistyped(sample) {
  const entries = typeof sample === "object" ? Object.entries(sample) : [];
  const parts = entries.map(([key, value]) => [key, mistyped(value)]);
  const alike = Array.isArray(sample)
    ? fc.tuple(...parts.map(([, part]) => part))
    : fc.record(Object.fromEntries(parts), { noNullPrototype: true });
  const kept = entries.length > 0 ? alike : fc.constant(sample);
  return fc.oneof({ weight: 5, arbitrary: kept }, fc.jsonValue({ maxDepth: 1 }));
}

test.each(Object.entries(CLIENTS))(
  "any payload of %s gives an event or none",
  LONG,
  (_, client) => {
    const fields = mistyped({
      prompt: "Go",
      last_assistant_message: "Done.",
      background_tasks: [{ id: "a", type: "shell", status: "running" }],
      session_crons: [{ id: "b", prompt: "Again", recurring: false }],
      tool_input: { command: "ls", [client.todoTool?.rows ?? "rows"]: [{ status: "pending" }] },
      tool_response: { task: { id: 1, subject: "Add" } },
    });
    const events = fc.constantFrom(...Object.keys(client.events));
    const tools = [
      client.shellTool,
      client.todoTool?.name,
      ...Object.values(client.taskTools ?? {}),
    ];
    return fc.assert(
      fc.asyncProperty(
        fields,
        events,
        fc.constantFrom(...tools),
        async (more, event, tool_name) => {
          const payload = { ...more, hook_event_name: event, tool_name };
          for (const read of [await eventOf(client, payload, 60), toolEvent(client, payload)]) {
            expect(read?.type ?? "none").toMatch(/^[a-z_]+$/);
            expect(read?.text ?? read?.command ?? "").toBeTypeOf("string");
          }
        },
      ),
    );
  },
);

test("a transcript's last row is read, whatever stands before it", LONG, () => {
  const row = JSON.stringify({ content: [{ type: "text", text: "Done." }] });
  const path = join(folder, "transcript.jsonl");
  fc.assert(
    fc.property(mangled(`${row}\n${row}`), (earlier) => {
      writeFileSync(path, `${earlier}\n${row}\n`);
      expect(lastRows(path).map(textIn).at(-1)).toBe("Done.");
    }),
  );
});

test.each([
  [
    "claude",
    {
      type: "result",
      subtype: "success",
      is_error: false,
      result: "Done.",
      total_cost_usd: 1,
      modelUsage: {},
    },
  ],
  ["codex", { type: "item.completed", item: { type: "agent_message", text: "Done." } }],
  ["gemini", { type: "message", role: "assistant", content: "Done." }],
])("any event of %s leaves its answer as text", LONG, (client, sample) =>
  fc.assert(
    fc.property(mistyped(sample), (event) => {
      const report = { text: "", denied: new Set() };
      PRESETS[client].read(event, report, () => {});
      expect(report.text).toBeTypeOf("string");
    }),
  ),
);

test("any error of an agent has a meaning, and a real time to try again or none", LONG, () => {
  const samples = [
    "Rate limit. Try again at Feb 25th, 2030 6:40 AM (Europe/Paris).",
    "Quota exceeded. It resets in 1.5 hours and 20 seconds.",
  ];
  fc.assert(
    fc.property(fc.oneof(...samples.map(mangled)), (error) => {
      expect(["rate_limited", "crashed"]).toContain(stopFor(error));
      expect(resetTimeIn(error)).not.toBeNaN();
    }),
  );
});
