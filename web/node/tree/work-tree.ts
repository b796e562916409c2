// Fingerprints a folder's content, lists what changed between two fingerprints, and reads old files.
//
// It needs a state folder for its snapshots, and uses git where there is a repository, so that only
// dirty files are read. Equal content gives an equal fingerprint, whether or not it is committed.
// Files that git ignores and tools' caches do not count.
import { resolve } from "node:path";
import { type Change, compare } from "./changes.ts";
import { commitHashSum, layersAt } from "./commits.ts";
import { keepContents, touchContents } from "./contents.ts";
import { Hasher, type StatCache } from "./hasher.ts";
import { loadLayers, saveLayers } from "./layers.ts";
import { merged } from "./merge.ts";
import { toText } from "./paths.ts";
import { readFiles } from "./read.ts";
import { scan } from "./scan.ts";
import { fileHash, type Layer, type StoredFile, toFingerprint } from "./snapshot.ts";
import { KEPT_DAYS, SnapshotStore } from "./snapshot-store.ts";

export type { Change, StoredFile };

export interface WorkTreeOptions {
  stateDir: string;
  /** Another work tree of the same repository, for reading old files once this one is gone. */
  repository?: string;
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

  /** Names the content as it is now, and saves a snapshot under that name for `changes` and `read`. */
  async fingerprint(): Promise<string> {
    const snapshots = await this.#open();
    const cache = (await snapshots.load<StatCache>(STAT_CACHE)) ?? [];
    const hasher = new Hasher(snapshots.root, cache);
    const layers = await scan(snapshots, hasher);
    await keepContents(snapshots, layers);
    const [fingerprint] = await Promise.all([
      save(snapshots, layers),
      snapshots.save(STAT_CACHE, hasher.settled),
    ]);
    await snapshots.prune();
    return fingerprint;
  }

  /** The fingerprint that a clean checkout of `commit` would have. */
  async fingerprintAt(commit: string): Promise<string> {
    const snapshots = await this.#open();
    return save(snapshots, await layersAt(snapshots.root, commit));
  }

  /** What differs between two earlier fingerprints of this folder, sorted by path. */
  async changes(from: string, to: string): Promise<Change[]> {
    const changes = await this.rawChanges(from, to);
    return changes.map((change) => ({ ...change, path: toText(change.path) }));
  }

  /** The same with raw paths, for acting on the files. */
  async rawChanges(from: string, to: string): Promise<Change[]> {
    const snapshots = await this.#open();
    const [before, after] = [await this.#load(snapshots, from), await this.#load(snapshots, to)];
    return compare(snapshots, before, after);
  }

  /** The fingerprint of `base`, with what changed between `from` and `to` added. */
  async merge(base: string, from: string, to: string): Promise<string> {
    const snapshots = await this.#open();
    const load = (fingerprint: string) => this.#load(snapshots, fingerprint);
    return save(
      snapshots,
      await merged(snapshots, await load(base), await load(from), await load(to)),
    );
  }

  /**
   * Files as they were at an earlier fingerprint, with null where there was none. Rejects, naming
   * the file and the cause, if one's content was not kept or is over `maxBytes`.
   */
  async read(
    fingerprint: string,
    paths: string[],
    maxBytes?: number,
  ): Promise<(StoredFile | null)[]> {
    const snapshots = await this.#open();
    return readFiles(snapshots, await this.#load(snapshots, fingerprint), paths, maxBytes);
  }

  #open(): Promise<SnapshotStore> {
    return SnapshotStore.open(this.#root, this.#options.stateDir, this.#options.repository);
  }

  async #load(snapshots: SnapshotStore, fingerprint: string): Promise<Layer[]> {
    const layers = await loadLayers(snapshots, fingerprint);
    if (!layers) {
      throw new Error(
        `No snapshot ${fingerprint} of ${this.#root} is in ${this.#options.stateDir}. ` +
          `Snapshots are removed ${KEPT_DAYS} days after their last use.`,
      );
    }
    touchContents(snapshots, layers);
    return layers;
  }
}

/** Saves a snapshot under its fingerprint, and returns that. */
async function save(snapshots: SnapshotStore, layers: Layer[]): Promise<string> {
  let sum = 0n;
  for (const { folder, commit, overrides } of layers) {
    if (commit) sum += await commitHashSum(snapshots, folder, commit);
    for (const { path, committed, current } of overrides) {
      sum += fileHash(path, current) - fileHash(path, committed);
    }
  }
  const fingerprint = toFingerprint(sum);
  await saveLayers(snapshots, fingerprint, layers);
  return fingerprint;
}
