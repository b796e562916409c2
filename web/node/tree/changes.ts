import { committedFiles } from "./commits.ts";
import type { RawPath } from "./paths.ts";
import { type Layer, type Listing, sameContent, type Version } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

export interface Change {
  /** Relative to the root, with `/` between folders. */
  path: string;
  change: "added" | "modified" | "deleted";
  /** Whether git tracked it on either side. */
  tracked: boolean;
}

export interface Side extends Version {
  path: RawPath;
  tracked: boolean;
  /** The folder whose repository holds this content, if it was committed. */
  storedIn?: RawPath;
}

export async function compare(
  snapshots: SnapshotStore,
  from: Layer[],
  to: Layer[],
): Promise<Change[]> {
  const [before, after] = await Promise.all([
    expand(snapshots, from, to),
    expand(snapshots, to, from),
  ]);
  const paths = [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => !sameContent(before.get(path), after.get(path)))
    .sort();
  return paths.map((path) => describe(path, before.get(path), after.get(path)));
}

/** A snapshot's files, leaving out those that a shared commit shows to be the same in `others`. */
export async function expand(
  snapshots: SnapshotStore,
  layers: Layer[],
  others: Layer[],
): Promise<Map<RawPath, Side>> {
  const files = new Map<RawPath, Side>();
  for (const { folder, commit, overrides } of layers) {
    const twin = others.find((other) => other.folder === folder && other.commit === commit);
    let base: Listing = [];
    if (twin) {
      base = twin.overrides.flatMap(
        ({ path, committed }): Listing => (committed ? [[path, committed]] : []),
      );
    } else if (commit) {
      base = await committedFiles(snapshots, folder, commit);
    }
    const overridden = new Set(overrides.map(({ path }) => path));
    for (const [path, version] of base) {
      if (overridden.has(path)) continue;
      files.set(path, { ...version, path, tracked: true, storedIn: folder });
    }
    for (const { path, tracked, current } of overrides) {
      if (current) files.set(path, { ...current, path, tracked });
    }
  }
  return files;
}

function describe(path: RawPath, before?: Side, after?: Side): Change {
  const survivor = after ? "modified" : "deleted";
  return {
    path,
    change: before ? survivor : "added",
    tracked: Boolean(before?.tracked || after?.tracked),
  };
}
