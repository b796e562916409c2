import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import {
  mkdir,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  utimes,
  writeFile,
} from "node:fs/promises";
import { join, relative } from "node:path";
import { sha256 } from "../text.ts";
import { ifReachable } from "./files.ts";
import { isUnder, type RawPath, toRaw } from "./paths.ts";

/** The number is the format's version. */
export const FOLDER = "work-trees-1";
const DAY_MS = 24 * 60 * 60 * 1000;
export const KEPT_DAYS = 30;

/** How the names of a work tree's own files start. */
export const prefixOf = (root: string): string => sha256(root).slice(0, 16);

/** One work tree's private files in the state directory, which other trees and processes share. */
export class SnapshotStore {
  readonly root: RawPath;
  readonly #folder: string;
  readonly #ownPath: RawPath;
  readonly #prefix: string;

  /** If `root` is gone, its commits are read from `repository`, another work tree of the same one. */
  static async open(root: string, stateDir: string, repository?: string): Promise<SnapshotStore> {
    if (repository && !existsSync(root)) return new SnapshotStore(root, stateDir, repository);
    const realRoot = await realpath(root);
    if (!(await stat(realRoot)).isDirectory()) throw new Error(`${root} is not a folder`);
    await mkdir(join(stateDir, FOLDER), { recursive: true, mode: 0o700 });
    return new SnapshotStore(realRoot, await realpath(stateDir));
  }

  private constructor(root: string, stateDir: string, repository = root) {
    this.root = toRaw(repository);
    this.#folder = join(stateDir, FOLDER);
    this.#ownPath = toRaw(relative(root, stateDir) || FOLDER);
    this.#prefix = prefixOf(root);
  }

  /** Whether a path in the work tree is part of the state directory. */
  owns(path: RawPath): boolean {
    return isUnder(this.#ownPath, path);
  }

  /** Reading counts as use. A file cut short by a power failure counts as missing. */
  async load<T>(name: string): Promise<T | undefined> {
    const path = this.#pathOf(name);
    const text = await ifReachable(readFile(path, "utf8"));
    if (text === undefined) return undefined;
    await ifReachable(utimes(path, new Date(), new Date()));
    try {
      return JSON.parse(text) as T;
    } catch {
      return undefined;
    }
  }

  async save(name: string, value: unknown): Promise<void> {
    const draft = join(this.#folder, `${randomUUID()}.draft`);
    await writeFile(draft, JSON.stringify(value), { mode: 0o600 });
    await rename(draft, this.#pathOf(name));
  }

  /** Marks a content as used, and tells whether it is stored. Synchronous, as it runs for each file. */
  touchContent(id: string): boolean {
    try {
      utimesSync(this.#contentPath(id), new Date(), new Date());
      return true;
    } catch {
      return false;
    }
  }

  loadContent(id: string): Promise<Buffer | undefined> {
    return ifReachable(readFile(this.#contentPath(id)));
  }

  saveContent(id: string, bytes: Uint8Array): void {
    const draft = join(this.#folder, `${randomUUID()}.draft`);
    try {
      writeFileSync(draft, bytes, { mode: 0o600 });
      renameSync(draft, this.#contentPath(id));
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
  }

  removeContent(id: string): Promise<void> {
    return rm(this.#contentPath(id), { force: true });
  }

  /** Removes every tree's long-unused files, looking at most once a day. */
  async prune(): Promise<void> {
    const marker = join(this.#folder, "pruned");
    if ((await ageInDays(marker)) < 1) return;
    await writeFile(marker, "", { mode: 0o600 });
    for (const name of await readdir(this.#folder)) {
      const path = join(this.#folder, name);
      if ((await ageInDays(path)) > KEPT_DAYS) await rm(path, { force: true });
    }
  }

  /** Shared by all trees, so that a second checkout adds nothing. */
  #contentPath(id: string): string {
    return join(this.#folder, `${id}.blob`);
  }

  #pathOf(name: string): string {
    return join(this.#folder, `${this.#prefix}-${encodeURIComponent(name)}.json`);
  }
}

async function ageInDays(path: string): Promise<number> {
  const stats = await ifReachable(stat(path));
  return (Date.now() - (stats?.mtimeMs ?? 0)) / DAY_MS;
}
