import * as fs from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { escapeRegExp } from "../text.ts";
import { ifReachable, isForbidden, isGone } from "../tree/files.ts";
import { isUnder } from "../tree/paths.ts";

const COPY_FILES = 200_000;
const COPY_GIB = 4;

const PAUSE_EVERY_MS = 20;
/** These say where the user and Afterturn keep their own files. */
const FIXED_VARIABLES = /^(AFTERTURN_|XDG_|(HOME|TMPDIR|CARGO_HOME|RUSTUP_HOME)$)/;

/** Undefined when the file has vanished or is closed to us. */
export function attempt<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isGone(error) || isForbidden(error)) return undefined;
    throw error;
  }
}

export const entriesOf = (folder: string): fs.Dirent[] =>
  attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];

/** Empty when there is no such file. */
export const textOf = (path: string): string =>
  attempt(() => (fs.statSync(path).isFile() ? fs.readFileSync(path, "utf8") : "")) ?? "";

/**
 * A copy under way, of the folder `from` at `to`. Its calls are synchronous, which is several times
 * faster for small files, so loops call `pause`.
 */
export class Copy {
  readonly from: string;
  readonly to: string;
  /** Room for what belongs beside the copied tree. */
  readonly folder: string;
  readonly env: Record<string, string> = {};
  readonly doubts: string[] = [];
  /** Paths in the original that were left out. */
  readonly omitted: string[] = [];
  readonly #signal?: AbortSignal;
  readonly #spellings: string[];
  #files = 0;
  #bytes = 0;
  #pausedAt = 0;

  constructor(from: string, to: string, folder: string, signal?: AbortSignal) {
    this.from = from;
    this.to = to;
    this.folder = folder;
    this.#signal = signal;
    this.#spellings = [from];
  }

  /** Every absolute path by which the original is known. */
  get spellings(): readonly string[] {
    return this.#spellings;
  }

  async addAlias(path: string): Promise<void> {
    const isAlias = path !== this.from && (await ifReachable(realpath(path))) === this.from;
    if (isAlias) this.#spellings.push(path);
  }

  /** Lets timers run, and rejects once aborted. */
  async pause(): Promise<void> {
    if (performance.now() - this.#pausedAt < PAUSE_EVERY_MS) return;
    await setImmediate();
    this.#signal?.throwIfAborted();
    this.#pausedAt = performance.now();
  }

  /** Where a path of the original lies in the copy. Other paths are returned as they are. */
  counterpart(path: string): string {
    const top = this.#spellings.find((spelling) => isUnder(spelling, path));
    return top ? this.to + path.slice(top.length) : path;
  }

  /** Rewrites the paths in a text that lead into the original, but for those that were left out. */
  repoint(text: string): string {
    return replacePaths(text, this.#spellings, (rest) =>
      this.omitted.some((path) => isUnder(path, this.from + rest)) ? undefined : this.to,
    );
  }

  repointVariables(): void {
    for (const [name, value = ""] of Object.entries(process.env)) {
      const repointed = FIXED_VARIABLES.test(name) ? value : this.repoint(value);
      if (repointed !== value) this.env[name] = repointed;
    }
  }

  /** Copies a file with its mode and time, which build tools go by, or a symlink. */
  file(source: string, target: string): void {
    const stats = attempt(() => fs.lstatSync(source));
    if (stats?.isSymbolicLink()) {
      fs.symlinkSync(this.linkTarget(source, fs.readlinkSync(source)), target);
      return;
    }
    if (stats && !stats.isFile()) return;
    this.#count(stats?.size ?? 0);
    const isCopied =
      stats &&
      attempt(() => {
        fs.copyFileSync(source, target, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
        fs.utimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000);
        return true;
      });
    if (!isCopied) this.omitted.push(source);
  }

  /** Copies a file, or a folder and all in it. */
  async all(source: string, target: string): Promise<void> {
    await this.pause();
    if (!attempt(() => fs.lstatSync(source))?.isDirectory()) return this.file(source, target);
    fs.mkdirSync(target, { recursive: true });
    for (const { name } of entriesOf(source))
      await this.all(join(source, name), join(target, name));
  }

  /** Copies a text file that may name the original. */
  script(source: string, target: string, repoint = (text: string) => this.repoint(text)): void {
    const { mode } = fs.statSync(source);
    fs.writeFileSync(target, repoint(textOf(source)), { mode, flag: "wx" });
  }

  /** What the copy of the symlink at `source` should hold, to lead to the copy wherever it can. */
  linkTarget(source: string, text: string): string {
    const destination = resolve(dirname(source), text);
    const isInside = isUnder(this.from, source) && isUnder(this.from, destination);
    if (isInside && !isAbsolute(text)) {
      // One that climbs out and comes back in by name must not depend on what is above the copy.
      const climbs = !isUnder(
        this.from,
        resolve(dirname(source), /^(\.\.\/)*/.exec(text)?.[0] ?? ""),
      );
      return climbs ? relative(dirname(source), destination) || "." : text;
    }
    const real = attempt(() => fs.realpathSync(destination)) ?? destination;
    return this.counterpart(!isInside && isUnder(this.from, real) ? real : destination);
  }

  #count(bytes: number): void {
    this.#bytes += bytes;
    if (++this.#files > COPY_FILES) throw new Error(`it holds over ${COPY_FILES} files`);
    if (this.#bytes > COPY_GIB * 2 ** 30) throw new Error(`it holds over ${COPY_GIB} GiB`);
  }
}

/** Replaces `folders` where a path starts with one. `replace` is given the rest of that path. */
export function replacePaths(
  text: string,
  folders: readonly string[],
  replace: (rest: string) => string | undefined,
): string {
  const names = folders.map(escapeRegExp).join("|");
  const end = `\\s:;,'"`;
  const paths = new RegExp(`(?<![\\w.-])(?:${names})(?=(/[^${end}]*)|[${end}]|$)`, "g");
  return text.replace(paths, (folder, rest?: string) => replace(rest ?? "") ?? folder);
}
