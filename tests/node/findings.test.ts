import { expect, test } from "vitest";
import { findingsReader, identities } from "../../web/node/reports/findings.ts";

function read(text) {
  const reader = findingsReader();
  for (const line of text.split("\n")) reader.onLine("stdout", line);
  const { results, ...rest } = reader.finish();
  const found = identities(results.map(({ file, names }) => ({ file, name: names[0] })));
  return { ...rest, lines: found.map(({ file, name }) => `${file}: ${name}`) };
}

test.each([
  [
    "flake8",
    "a.py:3:80: E501 line too long (95 > 79 characters)",
    "a.py: E501 line too long (N > N characters)",
  ],
  [
    "mypy",
    'a.py:3: error: Name "x" is not defined  [name-defined]\na.py:3: note: Hint\nFound 1 error in 1 file',
    'a.py: error: Name "x" is not defined [name-defined]',
  ],
  ["pyright", 'a.py\n  a.py:3:1 - error: "x" is not defined', 'a.py: error: "x" is not defined'],
  [
    "Ruff",
    "F401 [*] `os` imported but unused\n --> a.py:1:8\n  |\n1 | import os\n",
    "a.py: F401 [*] `os` imported but unused",
  ],
  [
    "tsc",
    "src/a.ts(3,7): error TS2322: Type 'string' is wrong.",
    "src/a.ts: error TS2322: Type 'string' is wrong.",
  ],
  [
    "ESLint",
    "src/a.js\n  3:7  error  'x' is unused  no-unused-vars\n  4:1  warning  Unexpected  no-console\n\n✖ 2 problems (1 error, 1 warning)",
    "src/a.js: error 'x' is unused no-unused-vars",
  ],
  [
    "Biome",
    "src/a.ts:3:7 lint/style/useConst  FIXABLE  ━━━━━━━━\n\n  × Use const.",
    "src/a.ts: lint/style/useConst FIXABLE",
  ],
  [
    "Clippy",
    "error: unneeded `return`\n --> src/lib.rs:3:5\n\nerror: could not compile `k` (lib) due to 1 previous error",
    "src/lib.rs: error: unneeded `return`",
  ],
  ["go vet", "# k\n./a.go:3:2: unreachable code", "./a.go: unreachable code"],
  [
    "Prettier",
    "Checking formatting...\n[warn] a.md\n[warn] Code style issues found in the above file.",
    "a.md: [warn]",
  ],
  ["rustfmt", "Diff in src/lib.rs:3:\n-fn a(){}\n+fn a() {}", "src/lib.rs: Diff in"],
])("a finding of %s has no line number", (_, text, line) => {
  expect(read(text)).toMatchObject({ lines: [line], areLocated: true });
  expect(read(text.replace(/\b3\b/g, "12")).lines).toEqual([line]);
});

test("one more of the same finding is a new one", () => {
  expect(read("a.py:1:1: W1 x\na.py:9:1: W1 x").lines).toEqual(["a.py: W1 x", "a.py: W1 x (2)"]);
});

test("an error that names no file counts beside the findings", () => {
  expect(read("a.py:1:1: W1 x\nerror: bad setting").lines).toHaveLength(2);
});

test("the tool's own count tells of findings that it did not print", () => {
  expect(read("a.ts:1:1 lint/a ━━\nFound 31 errors.").counted).toBe(31);
});

test("other output stands for itself", () => {
  expect(read("bad style, after 0.3s")).toMatchObject({
    lines: ["undefined: bad style, after N"],
    areLocated: false,
  });
});
