import { posix } from "node:path";
import { sha256 } from "../text.ts";
import { tryGit } from "./git.ts";
import { type RawPath, toText, within } from "./paths.ts";
import { findRepository, listCommit, listSubmodules } from "./repository.ts";
import { fileHash, type Layer, type Listing } from "./snapshot.ts";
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

/** The layer for `folder` as it is in a commit, followed by those of its checked-out submodules. */
export async function layersAt(
  root: RawPath,
  revision: string,
  folder: RawPath = "",
): Promise<Layer[]> {
  const directory = posix.resolve(root, folder);
  const repository = await findRepository(directory);
  if (folder && repository?.prefix !== "") return [];
  if (!repository) throw new Error(`${toText(directory)} is not in a git repository`);
  const question = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  const { output, failure } = await tryGit(directory, question);
  if (failure) throw new Error(`The repository of ${toText(directory)} has no commit ${revision}`);
  const commit = output.trim();
  const layers: Layer[] = [{ folder, commit, overrides: [] }];
  for (const [path, pinned] of await listSubmodules(directory, commit)) {
    layers.push(...(await layersAt(root, pinned, within(folder, path))));
  }
  return layers;
}
