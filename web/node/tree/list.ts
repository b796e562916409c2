import type { FileChange } from "../../../pkg/types.js";
import { gitRecords } from "./git.ts";
import { toRaw, toText } from "./paths.ts";
import { findRepository } from "./repository.ts";
import { outsideCaches, SKIPPED_NAMES } from "./skipped.ts";
import { walk } from "./walk.ts";

/**
 * The files in a folder that match a glob, leaving out what git ignores and tools' caches.
 * It lists them as they were before the changes in `undone`.
 */
export async function listFiles(
  root: string,
  globs: string[],
  undone: FileChange[] = [],
): Promise<string[]> {
  const directory = toRaw(root);
  const [repository, { default: picomatch }] = await Promise.all([
    // A folder that git refuses can still be walked.
    findRepository(directory).catch(() => undefined),
    import("picomatch"),
  ]);
  const skips = SKIPPED_NAMES.map((name) => `--exclude=${name}`);
  const question = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ...skips];
  const paths = repository
    ? outsideCaches(directory, await gitRecords(directory, question))
    : (await walk(directory, () => true)).candidates.map(({ path }) => path);
  const matches = picomatch(globs, { dot: true });
  const listed = new Set(paths.map(toText));
  for (const { path, change } of undone) {
    if (change === "added") listed.delete(path);
    else listed.add(path);
  }
  return [...listed].filter((path) => matches(path));
}
