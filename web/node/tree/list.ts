import { gitRecords } from "./git.ts";
import { toRaw, toText } from "./paths.ts";
import { findRepository } from "./repository.ts";
import { outsideCaches, SKIPPED_NAMES } from "./skipped.ts";
import { walk } from "./walk.ts";

/** The files in a folder that match a glob, leaving out what git ignores and tools' caches. */
export async function listFiles(root: string, globs: string[]): Promise<string[]> {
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
  return [...new Set(paths.map(toText).filter((path) => matches(path)))];
}
