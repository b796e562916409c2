import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import type { Reading } from "./result.ts";

export type Stream = "stdout" | "stderr";

/** Reads results from what a runner prints. */
export interface TextReader {
  onLine(stream: Stream, line: string): void;
  finish(): Reading;
}

const LINE_CHARACTERS = 4_000;

/** Splits a stream into lines without colour codes, and cuts long ones short. */
export function splitLines(onLine: (line: string) => void) {
  const decoder = new StringDecoder();
  let pending = "";
  const pass = (line: string): void =>
    onLine((line.includes("\x1b") ? stripVTControlCharacters(line) : line).trimEnd());
  return {
    write(bytes: Uint8Array): void {
      const lines = (pending + decoder.write(bytes)).split("\n");
      pending = (lines.pop() ?? "").slice(0, LINE_CHARACTERS);
      for (const line of lines) pass(line.slice(0, LINE_CHARACTERS));
    },
    end(): void {
      if (pending) pass(pending);
    },
  };
}

const KEPT_CHARACTERS = 4_000;

/** Adds a line to an error's text, unless that is long enough already. */
export const appendLine = (text: string | undefined, line: string): string =>
  text && text.length > KEPT_CHARACTERS ? text : `${text ?? ""}${line}\n`;
