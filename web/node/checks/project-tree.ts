// The part of a work tree that is the project. On a board, that can be one folder of a worktree.
import { join } from "node:path";
import type { FileChange } from "../../../pkg/types.js";
import { type StoredFile, WorkTree } from "../tree/work-tree.ts";

export type FileOrError = StoredFile | null | Error;

export class ProjectTree {
  readonly whole: WorkTree;
  readonly root: string;

  /** `prefix` leads from `top` to the project: it is empty, or ends in a slash. */
  constructor(
    readonly top: string,
    readonly prefix: string,
    readonly stateDir: string,
    repository?: string,
  ) {
    this.whole = new WorkTree(top, { stateDir, repository });
    this.root = join(top, prefix, ".");
  }

  async changes(from: string, to: string): Promise<FileChange[]> {
    return (await this.whole.changes(from, to))
      .filter(({ path }) => path.startsWith(this.prefix))
      .map((change) => ({ ...change, path: change.path.slice(this.prefix.length) }));
  }

  async read(
    fingerprint: string,
    paths: string[],
    maxBytes?: number,
  ): Promise<(StoredFile | null)[]> {
    if (paths.length === 0) return [];
    return this.whole.read(
      fingerprint,
      paths.map((path) => this.prefix + path),
      maxBytes,
    );
  }

  /** Like `read`, but a file that cannot be read gives its error, and does not cost the others. */
  async readEach(fingerprint: string, paths: string[], maxBytes: number): Promise<FileOrError[]> {
    try {
      return await this.read(fingerprint, paths, maxBytes);
    } catch (error) {
      if (paths.length === 1) return [error as Error];
      const half = paths.length >> 1;
      return [
        ...(await this.readEach(fingerprint, paths.slice(0, half), maxBytes)),
        ...(await this.readEach(fingerprint, paths.slice(half), maxBytes)),
      ];
    }
  }

  /** The texts by path, leaving out links and whatever is missing, too large or was not kept. */
  async texts(fingerprint: string, paths: string[]): Promise<Map<string, string>> {
    const files = await this.readEach(fingerprint, paths, TEXT_BYTES);
    return new Map(
      paths.flatMap((path, index) => {
        const file = files[index];
        if (!file || file instanceof Error) return [];
        // A filter such as LFS can make a file larger than what git stores for it.
        const isText = file.mode !== "symlink" && file.bytes.length <= TEXT_BYTES;
        return isText ? [[path, textOf(file)]] : [];
      }),
    );
  }
}

/** A larger file is generated or data. */
const TEXT_BYTES = 4 << 20;

export const textOf = ({ bytes }: StoredFile): string =>
  new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
