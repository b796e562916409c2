// Asks a runner for just some of its tests. It may run more, and its report says which passed.

import { resolve } from "node:path";
import type { TestId } from "../../../pkg/types.js";
import { escapeRegExp } from "../text.ts";
import type { Run } from "./files.ts";

/** What the adapters in injected/ read. */
export interface Selection {
  /** Absolute. Null when some test's file is not known. */
  files: string[] | null;
  /** Matches the name of each test, and of each group around it. */
  pattern: string;
  /** Matches the end of each test's full name. */
  leafPattern: string;
  names: string[];
}

const PLAIN = /^(?:\w+=\S* +)*(go|cargo) +test\b[^;&|<>`\n]*$/;

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
const stepsOf = ({ name }: TestId): string[] => name.split(" > ");
const anyOf = (names: string[]): string => `(${[...new Set(names)].map(escapeRegExp).join("|")})`;

export function selectionOf(only: TestId[], { root }: Run): Selection {
  const files = only.flatMap(({ file }) => (file ? resolve(root, file) : []));
  return {
    files: files.length === only.length ? files : null,
    pattern: `^${anyOf(only.flatMap(stepsOf))}$`,
    leafPattern: `${anyOf(only.flatMap((test) => stepsOf(test).slice(-1)))}$`,
    names: only.map(({ name }) => name),
  };
}

/** Undefined unless the command is a plain `go test` or `cargo test`. */
export function withSelection(command: string, only: TestId[]): string | undefined {
  const runner = PLAIN.exec(command)?.[1];
  if (runner === "go" && !/\s-(run|args)\b/.test(command)) {
    // Without a file, a name starts with its package.
    const names = only.flatMap((test) => stepsOf(test)[test.file ? 0 : 1] ?? []);
    return `${command} -run ${quoted(`^${anyOf(names)}$`)}`;
  }
  if (runner !== "cargo") return undefined;
  // A doc test is found by the item that it documents.
  const names = only.flatMap((test) => stepsOf(test).findLast((step) => step !== "doctest") ?? []);
  return [command, ...(/\s--(\s|$)/.test(command) ? [] : ["--"]), ...names.map(quoted)].join(" ");
}
