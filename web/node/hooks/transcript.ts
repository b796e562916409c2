// The end of a client's transcript, a file of JSON lines, for what its payloads leave out.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { type Fields, fieldsOf, rowsOf, textOf } from "./fields.ts";

const TAIL_BYTES = 2 << 20;

/** None if there is no such file, as when the person has turned transcripts off. */
export function lastRows(path: unknown): Fields[] {
  const file = statSync(textOf(path), { throwIfNoEntry: false });
  if (!file?.isFile()) return [];
  const tail = Buffer.alloc(Math.min(file.size, TAIL_BYTES));
  const descriptor = openSync(textOf(path), "r");
  try {
    readSync(descriptor, tail, { position: file.size - tail.length });
  } finally {
    closeSync(descriptor);
  }
  return tail
    .toString()
    .split("\n")
    .flatMap((line) => {
      try {
        return [fieldsOf(JSON.parse(line))];
      } catch {
        // The first line is cut, and the last may be half written.
        return [];
      }
    });
}

/** Of a message whose `content` is text or a list of parts. */
export function textIn(message: unknown): string {
  const { content } = fieldsOf(message);
  const texts = rowsOf(content).flatMap(({ type, text }) =>
    type === "text" ? [textOf(text)] : [],
  );
  return textOf(content) || texts.join("\n");
}
