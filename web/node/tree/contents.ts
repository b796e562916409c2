// Keeps the bytes of the files that no commit holds, so that a snapshot can be read back.
import { createHash } from "node:crypto";
import { closeSync, constants, openSync, readlinkSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { batches } from "./files.ts";
import { onDisk } from "./paths.ts";
import { type Content, type Layer, MODE } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

export const KEPT_FILE_MIB = 8;
export const KEPT_TOTAL_MIB = 256;

const SHA1_DIGITS = 40;

export function matches({ id }: Content, bytes: Uint8Array): boolean {
  const hash = createHash(id.length === SHA1_DIGITS ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}

const uncommitted = (layers: Layer[]) =>
  layers
    .flatMap(({ overrides }) => overrides)
    .flatMap(({ path, current }) =>
      current?.content ? [{ path, mode: current.mode, content: current.content }] : [],
    );

/** Stores what is not stored yet. A file that cannot be kept is marked, and fails only when read. */
export async function keepContents(snapshots: SnapshotStore, layers: Layer[]): Promise<void> {
  // Smallest first, so that data files cannot crowd out source files.
  const files = uncommitted(layers).sort((a, b) => a.content.size - b.content.size);
  let total = 0;
  for (const batch of batches(files)) {
    for (const { path, mode, content } of batch) {
      total += content.size;
      content.notKept ??=
        pastLimit(content.size, total) ??
        keep(snapshots, onDisk(snapshots.root, path), mode, content);
    }
    await setImmediate();
  }
}

/** Makes a snapshot's contents last as long as the snapshot. */
export function touchContents(snapshots: SnapshotStore, layers: Layer[]): void {
  for (const { content } of uncommitted(layers)) {
    if (!content.notKept) snapshots.touchContent(content.id);
  }
}

function pastLimit(size: number, total: number): string | undefined {
  if (size > KEPT_FILE_MIB << 20) return `it was uncommitted and over ${KEPT_FILE_MIB} MiB`;
  if (total > KEPT_TOTAL_MIB << 20) return `uncommitted files came to over ${KEPT_TOTAL_MIB} MiB`;
  return undefined;
}

/** Returns the cause if it fails. */
function keep(
  snapshots: SnapshotStore,
  location: Buffer,
  mode: string,
  content: Content,
): string | undefined {
  if (snapshots.touchContent(content.id)) return undefined;
  try {
    const bytes =
      mode === MODE.symlink ? readlinkSync(location, "buffer") : readStart(location, content.size);
    if (!matches(content, bytes)) return "it changed while the snapshot was taken";
    snapshots.saveContent(content.id, bytes);
    return undefined;
  } catch (error) {
    return `it could not be stored (${(error as Error).message})`;
  }
}

function readStart(location: Buffer, size: number): Buffer {
  // The file may have grown, or become a FIFO or a symlink, since it was hashed.
  const file = openSync(location, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const bytes = Buffer.alloc(size);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}
