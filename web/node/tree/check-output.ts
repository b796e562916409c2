import type { FileChange } from "../../../pkg/types.js";

/** The files that checks added. `spans` holds the fingerprints before and after each run, in turn. */
export async function addedByChecks(
  spans: string[],
  changes: (from: string, to: string) => Promise<FileChange[]>,
): Promise<Set<string>> {
  const added = new Set<string>();
  for (let at = 0; at < spans.length; at += 2) {
    const [before = "", after = ""] = spans.slice(at, at + 2);
    for (const { path, change } of await changes(before, after)) {
      if (change === "added") added.add(path);
    }
  }
  return added;
}
