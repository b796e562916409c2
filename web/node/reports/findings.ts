// The findings of linters, type checkers and compilers, from their text.
//
// A finding is a file with a rule and a message. It has no line number, so that it stays the same
// when the code around it moves. Output in which none is recognised stands for itself, line by line.
import type { Stream } from "./lines.ts";
import type { RawResult } from "./result.ts";

export interface RawFindings {
  results: RawResult[];
  /** The most that a summary counted. */
  counted: number;
  areLocated: boolean;
  isCutShort: boolean;
}

const MAX_FINDINGS = 100_000;
const MAX_PLAIN_LINES = 2_000;
const FILE = String.raw`[^\s:()"'\[\]]+\.[A-Za-z]\w*`;
const pattern = (source: string) => new RegExp(source.replaceAll("FILE", `(?<file>${FILE})`));
/** A whole finding on one line. */
const ONE_LINE = [
  // GCC's form, which most tools follow, after any prefix of a task runner's.
  String.raw`^(?:\S+: +| +)?FILE(?::\d+)+(?::| -)? +(?<text>\S.*)`,
  // tsc and MSBuild.
  String.raw`^(?:\S+: +)?FILE\([\d,]+\): (?<text>.*)`,
  // Formatters.
  String.raw`^(?<text>\[warn\]|[Ww]ould reformat:?|Diff in|ERROR:) FILE(?::\d+:| Imports are.*)?$`,
  "^FILE (?<text>format|organizeImports|parse) ━",
].map(pattern);
/** ESLint's form: a file, and then a line for each of its findings. */
const HEADING = pattern(String.raw`^ {0,2}FILE(?::\d+)*$`);
const UNDER_HEADING = /^ +(?:[✖⚠] +)?\d+:\d+ +(.*)/;
/** rustc's form, which Ruff and oxlint share: a message, and then where it is. */
const POINTER = pattern(String.raw`^ *(?:--> |[╭,][─-]\[)FILE:\d+`);
/** An error that names no file, such as a broken setting. */
const BARE_ERROR = /^(?:error|fatal|\w+Error)\b(?!: could not compile)/i;
const COUNT = /\b(\d+) (?:previous )?(?:errors?|issues?|offenses?)\b/;
const WARNING = /^\W*warning\b/i;
const CUT_SHORT = new RegExp(
  [
    String.raw`stopping after \d+ failures|Interrupted: \d+ errors? during collection`,
    "^panic: |^Bail out!",
    // After a syntax error or an unknown name, a compiler leaves out its later checks.
    String.raw`error TS1[01]\d\d:|errors prevented further checking|^error\[E0\d+\]|^vet: `,
  ].join("|"),
);

/** Line numbers and lengths in a message change with the code around it. */
const withoutNumbers = (text: string): string =>
  text
    .replace(/\b\d+(?:\.\d+)?(?:m?s)?\b/g, "N")
    .replace(/[\s━]+/g, " ")
    .trim();

export function findingsReader() {
  const [located, bare, plain]: [RawResult[], RawResult[], RawResult[]] = [[], [], []];
  const last = { stdout: { heading: "", line: "" }, stderr: { heading: "", line: "" } };
  let [counted, isCutShort] = [0, false];

  function add(list: RawResult[], file: string | undefined, text: string, limit = MAX_FINDINGS) {
    if (list.length < limit) list.push({ file, names: [text], outcome: "failed" });
    else if (list === located) isCutShort = true;
  }

  function onLine(stream: Stream, line: string): void {
    if (!line) return;
    const state = last[stream];
    const before = state.line;
    state.line = line;
    isCutShort ||= CUT_SHORT.test(line);
    add(plain, undefined, line, MAX_PLAIN_LINES);
    const pointer = POINTER.exec(line)?.groups;
    const listed = state.heading && UNDER_HEADING.exec(line)?.[1];
    const whole = ONE_LINE.map((form) => form.exec(line)?.groups).find(Boolean);
    const count = COUNT.exec(line)?.[1];
    if (pointer) add(located, pointer.file, before);
    else if (listed) add(located, state.heading, listed);
    else if (whole?.text) add(located, whole.file, whole.text);
    else if (count) counted = Math.max(counted, Number(count));
    else if (BARE_ERROR.test(line)) add(bare, undefined, line);
    else state.heading = HEADING.exec(line)?.groups?.file ?? "";
  }

  function finish(): RawFindings {
    const textOf = ({ names }: RawResult) => names[0] ?? "";
    const findings = located.filter((one) => !/^(note|help)\b/.test(textOf(one)));
    // Beside errors, warnings are not why it failed.
    const errors = findings.filter((one) => !WARNING.test(textOf(one)));
    const messages = new Set(located.map(textOf));
    const others = bare.filter((one) => !messages.has(textOf(one)));
    const areLocated = findings.length > 0;
    const all = areLocated ? [...(errors.length > 0 ? errors : findings), ...others] : plain;
    isCutShort ||= !areLocated && plain.length === MAX_PLAIN_LINES;
    return { results: all, counted, areLocated, isCutShort };
  }

  return { onLine, finish };
}

/** Each as a test's name. Equal ones are numbered, so that one more of a kind is a new finding. */
export function identities(findings: { file?: string; name: string }[]) {
  const seen = new Map<string, number>();
  return findings.map(({ file, name }) => {
    const text = withoutNumbers(name);
    const count = (seen.get(`${file} ${text}`) ?? 0) + 1;
    seen.set(`${file} ${text}`, count);
    return { file, name: count > 1 ? `${text} (${count})` : text };
  });
}
