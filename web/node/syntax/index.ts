// Reduces a source file to plain facts about its tests. The core compares two such outlines.
//
// `parse` makes a tree, and `walk` reads it with the help of one file in `languages`. Nothing is
// loaded until a file is parsed, and then only that file's grammar.
import { extname } from "node:path";
import type { Language } from "./language.ts";
import { go } from "./languages/go.ts";
import { java } from "./languages/java.ts";
import { javascript } from "./languages/javascript.ts";
import { python } from "./languages/python.ts";
import { ruby } from "./languages/ruby.ts";
import { rust } from "./languages/rust.ts";
import type { Outline } from "./outline.ts";
import { parse } from "./parse.ts";
import { kotlinOutline, shellOutline } from "./patterns.ts";
import { walk } from "./walk.ts";

export { restoreInlineTests } from "./inline-tests.ts";
export type { Assertion, Outline, Routine } from "./outline.ts";

const GRAMMARS: [extension: RegExp, grammar: string, language: Language][] = [
  [/^\.([cm]?js|jsx)$/, "javascript", javascript],
  [/^\.[cm]?ts$/, "typescript", javascript],
  [/^\.tsx$/, "tsx", javascript],
  [/^\.py$/, "python", python],
  [/^\.rs$/, "rust", rust],
  [/^\.go$/, "go", go],
  [/^\.java$/, "java", java],
  [/^\.rb$/, "ruby", ruby],
];

/** `path` is relative to the project. Undefined for a language that is not known. */
export async function outlineOf(path: string, text: string): Promise<Outline | undefined> {
  const extension = extname(path).toLowerCase();
  const source = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  if (extension === ".kt") return kotlinOutline(source);
  if (/^\.(bash|bats|sh|zsh)$/.test(extension)) return shellOutline(source);
  const [, grammar, language] = GRAMMARS.find(([pattern]) => pattern.test(extension)) ?? [];
  if (!grammar || !language) return undefined;
  const root = await parse(grammar, source);
  language.prepare?.(root);
  return walk(language, root, path);
}
