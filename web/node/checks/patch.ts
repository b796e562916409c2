// What changed between two fingerprints, line by line. Text is held as Latin-1, one character for
// each byte, so that a file in any encoding comes through as it is.
import { structuredPatch } from "diff";
import type { FileChange } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import type { FilePatch } from "../../host/page-api.ts";
import { redactBytes } from "../processes/secrets.ts";
import { KEPT_FILE_MIB } from "../tree/contents.ts";
import { toRaw, toText } from "../tree/paths.ts";
import { MODE } from "../tree/snapshot.ts";
import type { FileOrError, ProjectTree } from "./project-tree.ts";

const FILES_AT_ONCE = 50;
/** Past this many edits, finding the fewest takes too long, and the file is shown as replaced. */
const MAX_EDITS = 2_000;
/** What a page or a terminal is shown of one file, and of all. */
const SHOWN = { fileBytes: 256 << 10, bytes: 1 << 20, files: 300 };

export interface RawPatch extends FilePatch {
  modes: (string | undefined)[];
}

/** The unified hunks from one text to another. */
export function hunksOf(before: string, after: string): string {
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const found =
    before && after ? structuredPatch("", "", before, after, "", "", options) : undefined;
  const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;
  return (found?.hunks ?? (before === after ? [] : [replacement(before, after)]))
    .map(({ oldStart, oldLines, newStart, newLines, lines }) => {
      const header = `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
      return `${header}\n${lines.join("\n")}\n`;
    })
    .join("");
}

function replacement(before: string, after: string) {
  const [old, now] = [before, after].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const signed = (sign: string) => (line: string) =>
    sign + (line.endsWith("\n") ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`);
  const lines = [...(old ?? []).map(signed("-")), ...(now ?? []).map(signed("+"))];
  return {
    oldStart: 1,
    oldLines: old?.length ?? 0,
    newStart: 1,
    newLines: now?.length ?? 0,
    lines,
  };
}

function patchOf({ path, change }: FileChange, sides: FileOrError[]): RawPatch {
  const files = sides.map((side) => (side instanceof Error ? null : side));
  const file = {
    path,
    change,
    hunks: "",
    modes: files.map((side) => (side ? MODE[side.mode] : undefined)),
  };
  const fault = sides.find((side) => side instanceof Error);
  if (fault) return { ...file, remark: `It is not shown: ${messageOf(fault.cause ?? fault)}.` };
  const [before = "", after = ""] = files.map((side) =>
    Buffer.from(side?.bytes ?? []).toString("latin1"),
  );
  if (before.includes("\0") || after.includes("\0")) return { ...file, remark: "It is binary." };
  return { ...file, hunks: redactBytes(hunksOf(before, after)) };
}

export async function* patchesOf(
  tree: ProjectTree,
  [from, to]: [string, string],
  changes: FileChange[],
  maxBytes = KEPT_FILE_MIB << 20,
): AsyncGenerator<RawPatch> {
  for (let start = 0; start < changes.length; start += FILES_AT_ONCE) {
    const batch = changes.slice(start, start + FILES_AT_ONCE);
    const paths = batch.map(({ path }) => path);
    const at = (fingerprint: string) => tree.readEach(fingerprint, paths, maxBytes);
    const [before, after] = await Promise.all([at(from), at(to)]);
    for (const [index, change] of batch.entries()) {
      yield patchOf(change, [before[index] ?? null, after[index] ?? null]);
    }
  }
}

/** As much as a person can look at, as text. Past that, a file is only named. */
export async function shownPatches(
  tree: ProjectTree,
  span: [string, string],
  changes: FileChange[],
) {
  const shown: FilePatch[] = [];
  let bytes = 0;
  const read = changes.slice(0, SHOWN.files);
  for await (const { modes, hunks, ...file } of patchesOf(tree, span, read, SHOWN.bytes)) {
    const fits = hunks.length <= SHOWN.fileBytes && bytes + hunks.length <= SHOWN.bytes;
    if (fits) bytes += hunks.length;
    const remark = fits ? file.remark : "Its change is too large to show here.";
    shown.push({ ...file, hunks: fits ? toText(hunks) : "", remark });
  }
  const remark = "Too many files changed to show this one.";
  const rest = changes
    .slice(SHOWN.files)
    .map(({ path, change }) => ({ path, change, hunks: "", remark }));
  return [...shown, ...rest];
}

/** As `git diff` prints it, so that `git apply` takes it. Nothing for a file that has a remark. */
export function inGitFormat({ path, change, hunks, modes: [was, now], remark }: RawPatch): string {
  if (remark) return "";
  const octal = (sign: string) => `\\${sign.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const name = (side: string) => {
    const raw = toRaw(`${side}/${path}`);
    return /[^!#-[\]-~]/.test(raw) ? `"${raw.replace(/[^ !#-[\]-~]/g, octal)}"` : raw;
  };
  const lines = [
    `diff --git ${name("a")} ${name("b")}`,
    change === "added" && `new file mode ${now}`,
    change === "deleted" && `deleted file mode ${was}`,
    change === "modified" && was !== now && `old mode ${was}\nnew mode ${now}`,
    hunks && `--- ${was ? name("a") : "/dev/null"}\n+++ ${now ? name("b") : "/dev/null"}`,
  ];
  return `${lines.filter(Boolean).join("\n")}\n${hunks}`;
}
