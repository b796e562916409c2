// Go's verbose text. `-json` would replace the text that people read, and GOFLAGS would reach the
// go commands that tests start.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { findUp, type Place, textOf } from "./files.ts";
import { appendLine, type TextReader } from "./lines.ts";
import type { RawResult } from "./result.ts";

const PLAIN = /^(\s*(?:\w+=\S* +)*go +test)(?=\s|$)([^;&|<>`\n]*)$/;
/** These decide the output's form themselves, or must be the first flag. */
const OWN_FORM = /\s--?(json|c|C|list|v=false)\b/;
const OUTCOMES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;

/** The command with `-v`, or undefined unless it is a `go test` and nothing else. */
export function verboseGoTest(command: string): string | undefined {
  const [, start, rest = ""] = PLAIN.exec(command) ?? [];
  if (!start || OWN_FORM.test(rest)) return undefined;
  return /\s-v(\s|$)/.test(rest) ? command : `${start} -v${rest}`;
}

/** The file of each test function of a package, if that is in the check's own module. */
function testFiles(importPath: string, place: Place): Map<string, string> {
  const manifest = findUp("go.mod", place);
  const module = manifest && /^module\s+"?([^\s"]+)/m.exec(textOf(manifest))?.[1];
  const files = new Map<string, string>();
  if (!module || !`${importPath}/`.startsWith(`${module}/`)) return files;
  const folder = join(dirname(manifest), importPath.slice(module.length));
  for (const entry of readdirSync(folder).filter((name) => name.endsWith("_test.go"))) {
    const file = join(folder, entry);
    for (const [name] of textOf(file).matchAll(/(?<=^func )[^\s(]+/gm)) files.set(name, file);
  }
  return files;
}

export function goReader(place: Place): TextReader {
  type Test = Partial<Pick<RawResult, "outcome" | "error">>;
  const packages: { path: string; tests: Map<string, Test>; failure?: string }[] = [];
  const buildErrors = new Map<string, string>();
  let tests = new Map<string, Test>();
  let current: Test = {};

  function onStdout(line: string): void {
    const [, event, started] = /^=== (RUN|CONT|NAME|PAUSE) +(.*)/.exec(line) ?? [];
    const [, word, ended = ""] = /^ *--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
    const [, status, path] = /^(ok {2}|FAIL)\t(\S+)/.exec(line) ?? [];
    if (started) {
      if (event === "RUN" && !tests.has(started)) tests.set(started, {});
      current = tests.get(started) ?? {};
    } else if (word && tests.has(ended)) {
      current = tests.get(ended) ?? {};
      // With `-count`, one failure stands.
      if (current.outcome !== "failed") current.outcome = OUTCOMES[word as keyof typeof OUTCOMES];
      if (current.outcome !== "failed") current.error = undefined;
    } else if (path) {
      const isExplained = [...tests.values()].some(
        ({ outcome }) => !outcome || outcome === "failed",
      );
      const hasFailed = status === "FAIL" && !isExplained;
      packages.push({
        path,
        tests,
        failure: hasFailed ? appendLine(current.error, line) : undefined,
      });
      tests = new Map();
      current = {};
    } else if (!/^(PASS|FAIL|exit status \d+)$|^\? {3}\t|^coverage: /.test(line)) {
      current.error = appendLine(current.error, line);
    }
  }

  /** A panic's trace has two lines a frame. Only the project's locations are kept. */
  const withoutForeignFrames = (error?: string): string | undefined =>
    error?.replace(/^\S.*\n\t(\S.*:\d+)(?: \+0x\w+)?$/gm, (_, location: string) =>
      /\/src\/(runtime|testing|reflect|time)\/|\/pkg\/mod\/|^_testmain/.test(location)
        ? ""
        : location,
    );

  function resultsOf({ path, tests, failure }: (typeof packages)[number]): RawResult[] {
    const files = testFiles(path, place);
    // A test without an outcome was running when its binary crashed or timed out.
    const results = [...tests].map(([name, { outcome = "failed", error }]): RawResult => {
      const names = name.split("/");
      const file = files.get(names[0] ?? "");
      return {
        file,
        names: file ? names : [path, ...names],
        outcome,
        error: withoutForeignFrames(error),
      };
    });
    if (!failure) return results;
    // No test of the package could run, whichever of its files is at fault.
    const error = buildErrors.get(path) ?? `${failure}${[...buildErrors.values()].join("")}`;
    const unloaded = tests.size === 0 ? [...new Set(files.values())] : [];
    if (unloaded.length === 0) return [...results, { names: [path], outcome: "failed", error }];
    return unloaded.map((file) => ({ file, names: [], outcome: "failed", error }));
  }

  let building: string | undefined;
  return {
    onLine(stream, line) {
      if (stream === "stdout") onStdout(line);
      else if (line.startsWith("# "))
        building = /^# \[?([^\s\]]+?)(_test)?(\s|\]|$)/.exec(line)?.[1];
      else if (building) buildErrors.set(building, appendLine(buildErrors.get(building), line));
    },
    finish: () => ({
      results: packages.length > 0 ? packages.flatMap(resultsOf) : undefined,
      problem: tests.size > 0 ? "go test ended before it had reported every package." : undefined,
    }),
  };
}
