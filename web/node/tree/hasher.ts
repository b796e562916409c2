import { createHash } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { lstat, open, readlink } from "node:fs/promises";
import { ifReachable, isForbidden, isGone } from "./files.ts";
import { onDisk, type RawPath } from "./paths.ts";
import { MODE, type Version } from "./snapshot.ts";

export interface HashedFile extends Version {
  /** What `lstat` said when it was read. */
  stamp: string;
  /** Its id after git's conversions, once git has been asked. */
  convertedId?: string;
  /** Absent when it could not be read. */
  size?: number;
}

export type StatCache = [RawPath, HashedFile][];

/** File times can be this coarse, so a newer file could change again and keep its stamp. */
const SETTLED_MS = 2000;
const CHUNK_BYTES = 256 * 1024;

/** Hashes files as git blobs, reading only those whose stamp is not in the cache. */
export class Hasher {
  /** The cache for the next run: hashes of files too old to change without a new stamp. */
  readonly settled: StatCache = [];
  readonly #root: RawPath;
  readonly #cache: Map<RawPath, HashedFile>;

  constructor(root: RawPath, cache: StatCache) {
    this.#root = root;
    this.#cache = new Map(cache);
  }

  /** Undefined for anything but a file or a symlink. */
  async hash(path: RawPath, algorithm: string): Promise<HashedFile | undefined> {
    const settledBefore = Date.now() - SETTLED_MS;
    const stats = await ifReachable(lstat(onDisk(this.#root, path)));
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return undefined;
    const { size, mtimeMs, ctimeMs, ino } = stats;
    const mode = modeOf(stats);
    const stamp = [algorithm, mode, size, mtimeMs, ctimeMs, ino].join();
    let file = this.#cache.get(path);
    try {
      if (file?.stamp !== stamp) {
        file = { mode, stamp, ...(await this.#read(path, stats, algorithm)) };
      }
    } catch (error) {
      if (isGone(error)) return undefined;
      if (!isForbidden(error)) throw error;
      // Size and time are all that can be known of its content.
      const id = `unreadable:${size}:${mtimeMs}`;
      return { mode, stamp, id, convertedId: id };
    }
    file.size = size;
    if (ctimeMs < settledBefore) this.settled.push([path, file]);
    return file;
  }

  async #read(
    path: RawPath,
    stats: Stats,
    algorithm: string,
  ): Promise<Omit<HashedFile, "mode" | "stamp">> {
    const location = onDisk(this.#root, path);
    const hash = createHash(algorithm);
    if (stats.isSymbolicLink()) {
      const target = await readlink(location, "buffer");
      const id = hash.update(`blob ${target.length}\0`).update(target).digest("hex");
      return { id, convertedId: id };
    }
    hash.update(`blob ${stats.size}\0`);
    for await (const chunk of readChunks(location, stats.size)) hash.update(chunk);
    return { id: hash.digest("hex") };
  }
}

function modeOf(stats: Stats): string {
  if (stats.isSymbolicLink()) return MODE.symlink;
  return stats.mode & constants.S_IXUSR ? MODE.executable : MODE.file;
}

/** Stops at `size`, so a log that keeps growing cannot hold us. */
async function* readChunks(location: Buffer, size: number): AsyncGenerator<Buffer> {
  // The file may have become a FIFO or a symlink since it was looked at.
  const file = await open(
    location,
    constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW,
  );
  try {
    for (let left = size; left > 0; ) {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(left, CHUNK_BYTES)));
      if (bytesRead === 0) return;
      left -= bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}
