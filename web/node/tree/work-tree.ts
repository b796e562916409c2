// Fingerprints a folder's content, and lists what changed between two fingerprints.
//
// It needs a state folder for its snapshots, and uses git where there is a repository, so that only
// dirty files are read. Equal content gives an equal fingerprint, whether or not it is committed.
// Files that git ignores and tools' caches do not count.
import { resolve } from "node:path";
import { type Change, compare } from "./changes.ts";
import { commitHashSum } from "./commits.ts";
import { Hasher, type StatCache } from "./hasher.ts";
import { scan } from "./scan.ts";
import { fileHash, type Layer, type TestReader, toFingerprint } from "./snapshot.ts";
import { KEPT_DAYS, SnapshotStore } from "./snapshot-store.ts";

export type { Change };

export interface WorkTreeOptions extends TestReader {
  stateDir: string;
}

const STAT_CACHE = "stat-cache";

/** Tells whether, and where, a folder's content has changed. It never writes to the repository. */
export class WorkTree {
  readonly #root: string;
  readonly #options: WorkTreeOptions;

  constructor(root: string, options: WorkTreeOptions) {
    this.#root = resolve(root);
    this.#options = options;
  }

  /** Names the content as it is now, and saves a snapshot under that name for `changes`. */
  async fingerprint(): Promise<string> {
    const snapshots = await SnapshotStore.open(this.#root, this.#options.stateDir);
    const cache = (await snapshots.load<StatCache>(STAT_CACHE)) ?? [];
    const hasher = new Hasher(snapshots.root, this.#options, cache);
    const layers = await scan(snapshots, hasher);
    let sum = 0n;
    for (const { folder, commit, overrides } of layers) {
      if (commit) sum += await commitHashSum(snapshots, folder, commit);
      for (const { path, committed, current } of overrides) {
        sum += fileHash(path, current) - fileHash(path, committed);
      }
    }
    const fingerprint = toFingerprint(sum);
    await Promise.all([
      snapshots.save(fingerprint, layers),
      snapshots.save(STAT_CACHE, hasher.settled),
    ]);
    await snapshots.prune();
    return fingerprint;
  }

  /** What differs between two earlier fingerprints of this folder, sorted by path. */
  async changes(from: string, to: string): Promise<Change[]> {
    const snapshots = await SnapshotStore.open(this.#root, this.#options.stateDir);
    const snapshot = async (fingerprint: string): Promise<Layer[]> => {
      const layers = await snapshots.load<Layer[]>(fingerprint);
      if (layers) return layers;
      throw new Error(
        `No snapshot ${fingerprint} of ${this.#root} is in ${this.#options.stateDir}. ` +
          `Snapshots are removed ${KEPT_DAYS} days after their last use.`,
      );
    };
    return compare(snapshots, this.#options, await snapshot(from), await snapshot(to));
  }
}
