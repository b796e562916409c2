// A test's result as a runner gives it, and in the form that is the same in every copy of a project.

import { realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { escapeRegExp } from "../text.ts";

export interface TestResult {
  /** Relative to the project's root, with forward slashes. */
  file?: string;
  /** The suites and then the test, joined by " > ". Empty for a file that failed to load. */
  name: string;
  outcome: "passed" | "failed" | "skipped";
  error?: string;
}

export interface RawResult {
  /** An absolute path or a file: URL. */
  file?: string;
  names: string[];
  outcome: TestResult["outcome"];
  error?: string;
}

/** What one source has to say. It has no results if its runner did not report. */
export interface Reading {
  results?: RawResult[];
  problem?: string;
  canSelect?: boolean;
}

/** How much of an error a reader keeps before it is tidied. */
export const RAW_ERROR_CHARACTERS = 20_000;
const ERROR_CHARACTERS = 1_200;
const TAIL_CHARACTERS = 400;
const FOREIGN_FRAME =
  /^\s*(at |❯ |File ").*(node_modules|site-packages|\bnode:|<anonymous>\)?$|\(index \d+\)|\/rustc\/|\borg\.junit\.|\bjava\.base\/)|^\S*(site-packages|\/lib\/python[\d.]+)\/\S+:\d+|^node:internal|^Node\.js v\d/;

/** Makes results independent of where `root` is. */
export function normalizer(root: string, ownFolder?: string): (raw: RawResult) => TestResult {
  const real = realpathSync(root);
  const spellings = [root, real]
    .flatMap((path) => [pathToFileURL(path).href, path])
    .sort((a, b) => b.length - a.length)
    .map(escapeRegExp);
  const rootPattern = new RegExp(`(?<![\\w/.-])(?:${spellings.join("|")})(?:(/)|(?![\\w.-]))`, "g");
  const strip = (text: string): string =>
    text.replace(rootPattern, (_, slash?: string) => (slash ? "" : "."));

  function relativeFile(file: string): string {
    const path = file.startsWith("file:") ? fileURLToPath(file) : file;
    const base = path.startsWith(root + sep) ? root : real;
    return (isAbsolute(path) ? relative(base, path) : path).replaceAll(sep, "/");
  }

  function tidy(error: string): string {
    const text = strip(stripVTControlCharacters(error))
      .split("\n")
      .filter((line) => line.trim() && !FOREIGN_FRAME.test(line))
      .filter((line) => !ownFolder || !line.includes(ownFolder))
      .join("\n")
      .trim();
    if (text.length <= ERROR_CHARACTERS) return text;
    const head = text.slice(0, ERROR_CHARACTERS - TAIL_CHARACTERS - 3);
    return `${head}\n…\n${text.slice(-TAIL_CHARACTERS)}`.toWellFormed();
  }

  return ({ file, names, outcome, error }) => ({
    ...(file && { file: relativeFile(file) }),
    name: strip(names.join(" > ")).toWellFormed(),
    outcome,
    ...(outcome === "failed" && error && { error: tidy(error) }),
  });
}
