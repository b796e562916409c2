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
/** A box with only bullets, numbers or other markup before it on its line. */
const STRAY_BOX = /^(?:[^\p{L}`[~]|\p{L}[.)]\s)*(?:\[\s*[xX]?\s*\](?![([:])|☐)\s*\S/u;

/** The boxes of a Markdown checklist. Throws at one that Markdown would not show as a task. */
export function readChecklist(markdown: string): TaskRow[] {
  const rows: TaskRow[] = [];
  visit(lexer(stripVTControlCharacters(markdown)), 1, rows);
  return rows;
}

/** `ownLine` holds the box of the item that these tokens belong to. */
function visit(tokens: Token[], firstLine: number, rows: TaskRow[], ownLine?: number): void {
  let line = firstLine;
  for (const token of tokens) {
    if (token.type === "list") visit(token.items, line, rows);
    else if (token.type === "blockquote") visit(token.tokens ?? [], line, rows);
    else if (token.type === "list_item") readItem(token as Tokens.ListItem, line, rows);
    else if (isProse(token)) refuseStrayBoxes(token.raw, line, ownLine);
    else if (isUnclosed(token) && token.raw.split("\n").some((text) => STRAY_BOX.test(text))) {
      throw new Error(`line ${line} opens a fence or comment that hides boxes and is never closed`);
    }
    line += token.raw.split("\n").length - 1;
  }
}

function readItem(item: Tokens.ListItem, line: number, rows: TaskRow[]): void {
  const [box, mark = "", title] = BOX.exec(item.raw.replace(/^\s*\S+\s+/, "")) ?? [];
  if (box) {
    rows.push({ status: TICKED.test(mark) ? "done" : "pending", title: title?.trim(), line });
  }
  visit(item.tokens, line, rows, box ? line : undefined);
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
