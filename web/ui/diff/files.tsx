import { diffWordsWithSpace, parsePatch, type StructuredPatchHunk } from "diff";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { FilePatch } from "../../host/page-api.ts";
import { Badge } from "../parts/badge.tsx";
import "./diff.css";

/** Files start open until this many characters are on show. */
const OPEN_AT_FIRST = 60_000;
/** Past this many edits to a line, marking its words helps no one. */
const MAX_WORD_EDITS = 24;

export function Files({ files }: { files: FilePatch[] }) {
  let shown = 0;
  return (
    <div class="stack diff">
      {files.map((file) => {
        const fits = shown + file.hunks.length <= OPEN_AT_FIRST;
        if (fits) shown += file.hunks.length;
        return <File key={file.path} file={file} isOpenAtFirst={fits} />;
      })}
    </div>
  );
}

function File({ file, isOpenAtFirst }: { file: FilePatch; isOpenAtFirst: boolean }) {
  const { path, change, hunks, remark } = file;
  const [open, setOpen] = useState(isOpenAtFirst);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{path}</code> <Badge status={change} />
      </summary>
      {!hunks && <p class="muted">{remark ?? "No line changed."}</p>}
      {open && hunks && (
        <table>
          {parsePatch(hunks)[0]?.hunks.map((hunk) => (
            <Hunk key={hunk.oldStart} hunk={hunk} />
          ))}
        </table>
      )}
    </details>
  );
}

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "\\": "muted" };

function Hunk({ hunk: { oldStart, newStart, lines } }: { hunk: StructuredPatchHunk }) {
  const partners = partnersIn(lines);
  let [was, now] = [oldStart, newStart];
  return (
    <tbody>
      {lines.map((line, index) => {
        const sign = line.charAt(0);
        return (
          <tr key={index} class={KINDS[sign]}>
            <th>{" -".includes(sign) && was++}</th>
            <th>{" +".includes(sign) && now++}</th>
            <td>
              {sign}
              {marked(line.slice(1), partners.get(index))}
            </td>
          </tr>
        );
      })}
    </tbody>
  );
}

/** Where as many lines are added as were removed, each is taken for the other's new form. */
function partnersIn(lines: string[]): Map<number, string> {
  const partners = new Map<number, string>();
  const signs = lines.map((line) => line.charAt(0) || " ").join("");
  // A backslash marks a last line that has no line end.
  for (const run of signs.matchAll(/(-+)(\\?)(\+*)/g)) {
    const [, removed = "", between = "", added = ""] = run;
    if (removed.length !== added.length) continue;
    const distance = removed.length + between.length;
    for (let at = run.index; at < run.index + removed.length; at++) {
      partners.set(at, lines[at + distance]?.slice(1) ?? "");
      partners.set(at + distance, lines[at]?.slice(1) ?? "");
    }
  }
  return partners;
}

/** Marks the words of `text` that its `partner` lacks. */
function marked(text: string, partner?: string): ComponentChildren {
  const parts = partner && diffWordsWithSpace(partner, text, { maxEditLength: MAX_WORD_EDITS });
  if (!parts) return text;
  return parts.map(({ added, removed, value }, index) =>
    added ? <mark key={index}>{value}</mark> : !removed && value,
  );
}
