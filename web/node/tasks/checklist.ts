// Reads a Markdown checklist as a task list, for `run --tasks`. It needs only the text. Anything that
// looks like a box becomes a row or an error, since one that went unseen would let open work pass.
import { stripVTControlCharacters } from "node:util";
import { lexer, type Token, type Tokens } from "marked";
import type { TaskRow } from "../../host/outstanding.ts";

// Looser than GitHub's rule, so that no box goes unseen.
// "[x]" before a bracket or a colon is a link; an empty box never is.
// Some formatters put a backslash before each bracket.
const BOX = /^\\?\[\s*(?:\\?\]|([xXoO]|[^\p{L}\p{N}\s\]])\uFE0F?\s*\\?\](?![([:]))\s*(.*)/u;
const TICKED = /[xX✓✔✅☑]/;
/** The words that people put in a box. */
const WORDS: [status: string, words: RegExp][] = [
  ["done", /^(done|complete|completed|finished|ok)$/],
  ["in_progress", /^(wip|doing|in[ _-](progress|review)|started|active|partial)$/],
  ["pending", /^(to[ _-]?do|pending|open|next|not (started|done)|failed)$/],
  ["blocked", /^(blocked|waiting|on hold)$/],
  ["optional", /^(optional|skip|skipped|cancell?ed|dropped|won't (do|fix)|wontfix|n\/a)$/],
];
const WORD_BOX = /^\\?\[\s*([\p{L}\d][^\]\\\n]{1,20}?)\s*\\?\](?![([:])\s*(.*)/u;
/** Kiro's mark, straight after the box. */
const OPTIONAL = /^\\?\[\s*\\?\]\\?\*(?:\s|$)/;
const WAIVED = /^~~.*~~$|^\(optional\)|\(optional\)$/i;
/** A box with only bullets, numbers or other markup before it on its line. */
const STRAY_BOX = /^(?:[^\p{L}`[~]|\p{L}[.)]\s)*(?:\[\s*[xX]?\s*\](?![([:])|☐)\s*\S/u;

/** The boxes of a Markdown checklist. Throws at one that Markdown would not show as a task. */
export function readChecklist(markdown: string): TaskRow[] {
  const rows: TaskRow[] = [];
  // Editors and web pages put these in, and Markdown takes none of them for a space.
  const text = stripVTControlCharacters(markdown).replace(/[\u00a0\u2007\u202f]/g, " ");
  visit(lexer(text), 1, rows);
  return rows;
}

/** `ownLine` holds the box of the item that these tokens belong to. */
function visit(tokens: Token[], firstLine: number, rows: TaskRow[], ownLine?: number): void {
  let line = firstLine;
  for (const token of tokens) {
    if (token.type === "list") readList(token as Tokens.List, line, rows, !!ownLine);
    else if (token.type === "blockquote") visit(token.tokens ?? [], line, rows);
    else if (isProse(token)) refuseStrayBoxes(token.raw, line, ownLine);
    else if (isUnclosed(token) && token.raw.split("\n").some((text) => STRAY_BOX.test(text))) {
      throw new Error(`line ${line} opens a fence or comment that hides boxes and is never closed`);
    }
    line += token.raw.split("\n").length - 1;
  }
}

function readList(
  { items }: Tokens.List,
  firstLine: number,
  rows: TaskRow[],
  inTask: boolean,
): void {
  const texts = items.map(({ raw }) => raw.replace(/^\s*\S+\s+/, ""));
  const boxes = texts.map(boxIn);
  let line = firstLine;
  for (const [index, item] of items.entries()) {
    const [box, word] = [boxes[index], WORD_BOX.exec(texts[index] ?? "")?.[1]];
    if (box) rows.push({ ...box, line });
    else if (word && (inTask || boxes.some(Boolean))) {
      throw new Error(
        `line ${line} has "[${word}]", which may be a box; write "[ ]" or "[x]" before it`,
      );
    }
    const first = rows.length;
    visit(item.tokens, line, rows, box ? line : undefined);
    for (const part of box?.status === "optional" ? rows.slice(first) : []) {
      if (part.status !== "done") part.status = "optional";
    }
    line += item.raw.split("\n").length - 1;
  }
}

function boxIn(text: string): Pick<TaskRow, "status" | "title"> | undefined {
  const [box, mark = "", title = ""] = BOX.exec(text) ?? [];
  if (OPTIONAL.test(text)) return { status: "optional", title: title.replace(/^\\?\*/, "").trim() };
  const open = WAIVED.test(title.trim()) ? "optional" : "pending";
  if (box) return { status: TICKED.test(mark) ? "done" : open, title: title.trim() };
  const [, word = "", rest = ""] = WORD_BOX.exec(text) ?? [];
  const status = WORDS.find(([, words]) => words.test(word.toLowerCase()))?.[0];
  return status ? { status, title: rest.trim() } : undefined;
}

/** A fence or a comment says plainly that its boxes are examples. Indentation alone does not. */
const isProse = (token: Token): boolean =>
  ["paragraph", "text", "heading", "table"].includes(token.type) ||
  (token.type === "html" && !/^\s*<(!--|pre|script|style)/.test(token.raw)) ||
  (token.type === "code" && token.codeBlockStyle === "indented");

const isUnclosed = ({ type, raw }: Token): boolean =>
  (type === "code" && !/(```|~~~)$/.test(raw.trimEnd())) ||
  (type === "html" && raw.trimStart().startsWith("<!--") && !raw.includes("-->"));

function refuseStrayBoxes(raw: string, firstLine: number, ownLine?: number): void {
  const isStray = (text: string, index: number) =>
    firstLine + index !== ownLine && STRAY_BOX.test(text);
  const index = raw.split("\n").findIndex(isStray);
  if (index === -1) return;
  const hint = 'write it as "- [ ] task", indented no deeper than its list';
  throw new Error(`line ${firstLine + index} has a box that is not a list item; ${hint}`);
}
