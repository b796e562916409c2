// A receipt and what a repin would accept, for a terminal or a pull request.
import type { Note } from "../../../pkg/types.js";
import type { Acceptance, FilePatch, TaskReceipt } from "../../host/page-api.ts";
import { causesOf, counted, someOf, totalsOf } from "../../host/wording.ts";
import { paint, printable } from "./output.ts";
import { STATUSES } from "./wording.ts";

const FILES_IN_TERMINAL = 30;
const FILES_IN_MARKDOWN = 100;

const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ").trim();

function filesOf({ files, file_count = 0, files_unknown }: TaskReceipt, limit: number) {
  const shown = files?.slice(0, limit) ?? [];
  const more = file_count > shown.length ? [`and ${file_count - shown.length} more`] : [];
  const heading = files_unknown
    ? `The changed files are not known: ${files_unknown}`
    : files && (file_count === 0 ? "No file changed" : `${counted(file_count, "file")} changed`);
  return { heading, shown, more };
}

/** All but the outcome, checks and notes, which the verdict has shown. */
export function printReceipt(receipt: TaskReceipt): void {
  const { title, fixed, failing, excused, crash_output } = receipt;
  const section = (heading: string, lines: string[]) =>
    lines.length > 0 && console.log([`${heading}:`, ...lines].join("\n  "));
  console.log(`\nTask: ${printable(title)} (${totalsOf(receipt).join(", ")})`);
  const { heading, shown, more } = filesOf(receipt, FILES_IN_TERMINAL);
  const files = shown.map(({ change, path }) => `${change.padEnd(8)} ${oneLine(path)}`);
  if (heading && files.length === 0) console.log(printable(heading));
  section(heading ?? "", [...files, ...more]);
  section("Failing tests", someOf(failing).map(oneLine));
  section("Fixed tests", someOf(fixed).map(oneLine));
  section("Excused", excused.map(oneLine));
  section("The agent's last output", crash_output ? printable(crash_output).split("\n") : []);
}

/** The hunks, each under its file's name. */
export const changedLines = (files: FilePatch[]): string[] =>
  files.flatMap(({ path, hunks, remark }) => [
    `${oneLine(path)}:`,
    ...(remark ? [`  ${remark}`] : []),
    ...printable(hunks)
      .split("\n")
      .filter((line) => /^[-+@ ]/.test(line))
      .map((line) => `  ${line}`),
  ]);

export function describeAcceptance(heading: string, { policy, files }: Acceptance): string {
  const colour = (line: string) =>
    line.startsWith("  +")
      ? paint("green", line)
      : line.startsWith("  -")
        ? paint("red", line)
        : line;
  const lines = changedLines([...(policy ? [policy] : []), ...files]).map(colour);
  return lines.length > 0 ? [heading, ...lines].join("\n  ") : "";
}

/** Nothing in it can be markup, a link or a mention. A word joiner parts `@`, `#` or `:` from the rest. */
const prose = (text: string): string =>
  oneLine(text)
    .replace(/[\\`*_[\]<>&|~$]/g, "\\$&")
    .replace(/[@#:](?=\S)|www(?=\.)|GH(?=-\d)/gi, "$&\u2060");

function code(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${pad}${oneLine(text)}${pad}${fence}`;
}

const noteItem = ({ message, before, after }: Note): string =>
  [prose(message), before && `Was: ${code(before)}`, after && `Now: ${code(after)}`]
    .filter(Boolean)
    .join("\n  - ");

export function inMarkdown(receipt: TaskReceipt): string {
  const { status, title, reasons, checks, failing, fixed, excused, violations, notes } = receipt;
  const { label } = STATUSES[status];
  const list = (heading: string, items: string[]) =>
    items.length > 0 && `**${heading}**\n\n${items.map((item) => `- ${item}`).join("\n")}`;
  const { heading, shown, more } = filesOf(receipt, FILES_IN_MARKDOWN);
  const files = [...shown.map(({ change, path }) => `${code(path)}, ${change}`), ...more];
  const outcome =
    status === "needs_human"
      ? "Needs a person"
      : label.replace(/^./, (first) => first.toUpperCase());
  const parts = [
    `### ${outcome}: ${prose(title)}`,
    prose(
      causesOf(reasons)
        .map(({ message }) => message)
        .join(" "),
    ),
    list("Checks", checks.map(code)),
    list("Violations", violations.map(noteItem)),
    list("Notes", notes.map(noteItem)),
    list("Failing tests", someOf(failing).map(code)),
    list("Fixed tests", someOf(fixed).map(code)),
    list("Excused", excused.map(prose)),
    list("The agent's last output", receipt.crash_output?.trim().split(/\n+/).map(code) ?? []),
    heading && (list(heading, files) || `${prose(heading)}.`),
    totalsOf(receipt).join(" · "),
  ];
  return parts.filter(Boolean).join("\n\n");
}
