import { posix } from "node:path";
import { type RawPath, within } from "./paths.ts";
import { listCommit } from "./repository.ts";
import { fileHash, type Listing, sha256 } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

interface Summary {
  sum: string;
  /** Kept for a nested repository, which may be deleted along with its history. */
  files?: Listing;
}

const nameOf = (folder: RawPath, commit: string): string =>
  `commit-${sha256(`${commit} ${folder}`)}`;

/** The sum of a commit's file hashes, which is computed once and then stored. */
export async function commitHashSum(
  snapshots: SnapshotStore,
  folder: RawPath,
  commit: string,
): Promise<bigint> {
  const known = await snapshots.load<Summary>(nameOf(folder, commit));
  if (known) return BigInt(known.sum);
  const files = await committedFiles(snapshots, folder, commit);
  const sum = files.reduce((total, [path, version]) => total + fileHash(path, version), 0n);
  const summary: Summary = { sum: String(sum), files: folder ? files : undefined };
  await snapshots.save(nameOf(folder, commit), summary);
  return sum;
}

export async function committedFiles(
  snapshots: SnapshotStore,
  folder: RawPath,
  commit: string,
): Promise<Listing> {
  const known = await snapshots.load<Summary>(nameOf(folder, commit));
  if (known?.files) return known.files;
  const files = await listCommit(posix.join(snapshots.root, folder), commit);
  return files
    .map(([path, version]): Listing[number] => [within(folder, path), version])
    .filter(([path]) => !snapshots.owns(path));
}
