// The part of a work tree that is the project. On a board, that can be one folder of a worktree.
import { join } from "node:path";
import type { FileChange } from "../../../pkg/types.js";
import { type StoredFile, WorkTree } from "../tree/work-tree.ts";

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

  /** The texts by path, leaving out links and whatever is missing, too large or was not kept. */
  async texts(fingerprint: string, paths: string[]): Promise<Map<string, string>> {
    try {
      const files = await this.read(fingerprint, paths);
      return new Map(
        paths.flatMap((path, index) => {
          const file = files[index];
          const isText = file && file.mode !== "symlink" && file.bytes.length <= TEXT_BYTES;
          return isText ? [[path, textOf(file)]] : [];
        }),
      );
    } catch {
      // One file that cannot be read must not cost the others.
      if (paths.length === 1) return new Map();
      const half = paths.length >> 1;
      const first = await this.texts(fingerprint, paths.slice(0, half));
      return new Map([...first, ...(await this.texts(fingerprint, paths.slice(half)))]);
    }
  }
}

/** A larger file is generated or data. */
const TEXT_BYTES = 4 << 20;

export const textOf = ({ bytes }: StoredFile): string =>
  new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
