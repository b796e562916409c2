import { lstat, readFile } from "node:fs/promises";
import { posix } from "node:path";
import { batches, ifReachable } from "./files.ts";
import type { HashedFile, Hasher } from "./hasher.ts";
import { onDisk, type RawPath, within } from "./paths.ts";
import { convertedIds, findRepository, type Repository, surveyRepository } from "./repository.ts";
import { type Layer, MODE, type Override, sameContent, type Version } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";
import type { Candidate } from "./survey.ts";
import { walk } from "./walk.ts";

interface Examined extends Candidate {
  file?: HashedFile;
}

/** The layer for `folder` as it is now, followed by those of the repositories nested in it. */
export async function scan(
  snapshots: SnapshotStore,
  hasher: Hasher,
  folder: RawPath = "",
): Promise<Layer[]> {
  const directory = posix.resolve(snapshots.root, folder);
  const found = await findRepository(directory);
  // In a submodule that is not checked out, git finds the outer repository again.
  const repository = folder && found?.prefix ? undefined : found;
  const counts = (path: RawPath): boolean => !snapshots.owns(within(folder, path));
  const { candidates, nested } = repository
    ? await surveyRepository(repository, counts)
    : await walk(directory, counts);

  const examined: Examined[] = [];
  const examine = async (candidate: Candidate): Promise<Examined> => {
    if (candidate.deleted) return candidate;
    const file = await hasher.hash(within(folder, candidate.path), repository?.algorithm ?? "sha1");
    return { ...candidate, file };
  };
  for (const batch of batches(candidates))
    examined.push(...(await Promise.all(batch.map(examine))));
  if (repository) await convert(repository, examined);

  const overrides = examined.flatMap((candidate): Override[] => {
    const { path, tracked, committed } = candidate;
    const current = currentVersion(candidate, repository);
    if (sameContent(committed, current)) return [];
    return [{ path: within(folder, path), tracked, committed, current }];
  });
  const layers: Layer[] = [{ folder, commit: repository?.commit, overrides }];
  for (const path of nested) {
    const stats = await ifReachable(lstat(onDisk(directory, path)));
    if (!stats?.isDirectory() || (await isLinkedWorktree(onDisk(directory, path, ".git"))))
      continue;
    layers.push(...(await scan(snapshots, hasher, within(folder, path))));
  }
  return layers;
}

/** Agents make these inside a project. Each is another checkout, and no part of this one. */
async function isLinkedWorktree(mark: Buffer): Promise<boolean> {
  const link = await readFile(mark, "utf8").catch(() => "");
  return /\/worktrees\/[^/]+\s*$/.test(link);
}

/** Without git's conversions, touching or committing a CRLF file would look like an edit. */
async function convert(repository: Repository, examined: Examined[]): Promise<void> {
  const pending = examined.filter(
    ({ file, committed }) => file && !file.convertedId && file.id !== committed?.id,
  );
  const paths = pending.map(({ path }) => path);
  const ids = await convertedIds(repository, paths);
  pending.forEach(({ file }, at) => {
    if (file) file.convertedId = ids[at];
  });
}

function currentVersion(candidate: Examined, repository?: Repository): Version | undefined {
  const { file, committed, sparse } = candidate;
  if (!file) return sparse ? committed : undefined;
  const id = repository && file.id !== committed?.id ? (file.convertedId ?? file.id) : file.id;
  let mode = file.mode;
  if (repository?.trustsModes === false && mode !== MODE.symlink) {
    mode = committed?.mode ?? MODE.file;
  }
  const content = { id: file.id, size: file.size ?? 0 };
  const notKept = file.size === undefined ? "it was not readable" : undefined;
  return { mode, id, content: { ...content, notKept } };
}
