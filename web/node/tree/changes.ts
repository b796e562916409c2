import { posix } from "node:path";
import { committedFiles } from "./commits.ts";
import { batches } from "./files.ts";
import { readBlobs } from "./git.ts";
import { type RawPath, toText } from "./paths.ts";
import {
  type Layer,
  type Listing,
  MODE,
  sameContent,
  TEST_FILE_BYTES,
  type TestReader,
  type Version,
} from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

export interface Change {
  /** Relative to the root, with `/` between folders. */
  path: string;
  change: "added" | "modified" | "deleted";
  /** Whether git tracked it on either side. */
  tracked: boolean;
  /** Absent when that side has no such file, or one that cannot be searched for tests. */
  tests_before?: string[];
  tests_after?: string[];
}

export interface Side extends Version {
  path: RawPath;
  tracked: boolean;
  /** The folder whose repository holds this content, if it was committed. */
  storedIn?: RawPath;
}

export async function compare(
  snapshots: SnapshotStore,
  reader: TestReader,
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
  const sides = paths.flatMap((path) => [before.get(path) ?? [], after.get(path) ?? []].flat());
  await addCommittedTests(snapshots.root, reader, sides);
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

async function addCommittedTests(root: RawPath, reader: TestReader, sides: Side[]): Promise<void> {
  const wanted = sides.filter(
    ({ path, mode }) => mode !== MODE.symlink && reader.mayDeclareTests(toText(path)),
  );
  for (const folder of new Set(wanted.flatMap(({ storedIn }) => storedIn ?? []))) {
    for (const batch of batches(wanted.filter(({ storedIn }) => storedIn === folder))) {
      const ids = batch.map(({ id }) => id);
      const blobs = await readBlobs(posix.join(root, folder), ids);
      for (const side of batch) {
        const blob = blobs.get(side.id);
        if (!blob || blob.length > TEST_FILE_BYTES) continue;
        side.tests = reader.declaredTests(toText(side.path), blob.toString());
      }
    }
  }
}

function describe(path: RawPath, before?: Side, after?: Side): Change {
  const survivor = after ? "modified" : "deleted";
  return {
    path: toText(path),
    change: before ? survivor : "added",
    tracked: Boolean(before?.tracked || after?.tracked),
    ...(before?.tests && { tests_before: before.tests }),
    ...(after?.tests && { tests_after: after.tests }),
  };
}
