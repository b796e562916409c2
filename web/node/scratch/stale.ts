// Finds ignored build output whose sources the overlay replaces. In the copy, it would be other code.
import { basename, dirname, join, parse, relative } from "node:path";
import { isUnder } from "../tree/paths.ts";
import { builtFrom, isCode, manifestOf } from "./node.ts";
import type { Found } from "./sources.ts";

const OUTPUT_FOLDERS = ["dist", "build", "lib", "out"];

/** `replaced` holds paths in the original, and the result is relative to its `top`. */
export function staleOutputs(top: string, found: Found, replaced: string[]): string[] {
  const withoutExtension = (path: string) => join(dirname(path), parse(path).name);
  // Such as a compiled translation beside its source. `.env` is not built from `.env.example`.
  const sources = new Set(replaced.map(withoutExtension));
  const isBesideSource = (path: string) => parse(path).ext && sources.has(withoutExtension(path));
  const code = replaced.filter(isCode);
  const isPackageOutput = (path: string) =>
    OUTPUT_FOLDERS.includes(basename(path)) && isStale(found, path, code);
  return found.ignored
    .filter((path) => isBesideSource(path) || isPackageOutput(path))
    .map((path) => relative(top, path));
}

/** Output is stale if it has a file named like a replaced source, or its package points to it. */
function isStale(found: Found, output: string, code: string[]): boolean {
  const folder = dirname(output);
  const { scripts, main, module, exports, imports, bin } = manifestOf(folder);
  const uses = JSON.stringify([main, module, exports, imports, bin, scripts?.test]);
  const outputs = found.files.filter((path) => isUnder(output, path));
  const stems = new Set(outputs.map((path) => parse(path).name));
  return (
    (uses.includes(`${basename(output)}/`) && builtFrom(join(folder, "src"), code).length > 0) ||
    builtFrom(folder, code).some((path) => stems.has(parse(path).name))
  );
}
