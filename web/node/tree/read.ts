// Reads files back from a snapshot: committed ones from git, and the rest from the state folder.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { expand, type Side } from "./changes.ts";
import { KEPT_TOTAL_MIB, matches } from "./contents.ts";
import { readBlobs, tryGit } from "./git.ts";
import { type RawPath, toText } from "./paths.ts";
import { type Layer, MODE, type StoredFile } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

const TOO_LARGE = "it is too large";

const unreadable = ({ path }: Side, cause: string): Error =>
  new Error(`The earlier content of ${toText(path)} cannot be read: ${cause}`, { cause });

export async function readFiles(
  snapshots: SnapshotStore,
  layers: Layer[],
  paths: string[],
  maxBytes = Number.POSITIVE_INFINITY,
): Promise<(StoredFile | null)[]> {
  const all = await expand(snapshots, layers, []);
  const byName = new Map([...all.values()].map((file) => [toText(file.path), file]));
  const wanted = [...new Set(paths)].flatMap((path) => byName.get(path) ?? []);
  const large = wanted.find(({ content }) => (content?.size ?? 0) > maxBytes);
  if (large) throw unreadable(large, TOO_LARGE);
  const found = new Map<string, StoredFile>();
  for (const folder of new Set(wanted.map(({ storedIn }) => storedIn))) {
    const files = wanted.filter(({ storedIn }) => storedIn === folder);
    const contents =
      folder === undefined
        ? readKept(snapshots, files)
        : readCommitted(snapshots.root, folder, files, maxBytes);
    for await (const [{ path, mode }, bytes] of contents) {
      found.set(toText(path), { bytes, mode: modeName(mode) });
    }
  }
  return paths.map((path) => found.get(path) ?? null);
}

function modeName(mode: string): StoredFile["mode"] {
  if (mode === MODE.symlink) return "symlink";
  return mode === MODE.executable ? "executable" : "file";
}

async function* readKept(snapshots: SnapshotStore, files: Side[]): AsyncGenerator<[Side, Buffer]> {
  for (const file of files) {
    const { content } = file;
    if (!content) throw unreadable(file, "an earlier release took the snapshot, without contents");
    if (content.notKept) throw unreadable(file, content.notKept);
    const bytes = await snapshots.loadContent(content.id);
    if (!bytes || !matches(content, bytes)) {
      // Out of the way, so that the next snapshot stores it afresh.
      await snapshots.removeContent(content.id);
      throw unreadable(file, "its copy in the state folder is missing or damaged");
    }
    yield [file, bytes];
  }
}

/** As a checkout would write them, after line-ending conversion and smudge filters. */
async function* readCommitted(
  root: RawPath,
  folder: RawPath,
  files: Side[],
  maxBytes: number,
): AsyncGenerator<[Side, Buffer]> {
  const directory = posix.join(root, folder);
  await requireBlobs(directory, files, maxBytes);
  const links = files.filter(({ mode }) => mode === MODE.symlink);
  const ids = links.map(({ id }) => id);
  const targets = links.length > 0 ? await readBlobs(directory, ids) : undefined;
  for (const link of links) {
    const target = targets?.get(link.id);
    if (!target) throw unreadable(link, "git no longer has it");
    yield [link, target];
  }

  const plain = files.filter(({ mode }) => mode !== MODE.symlink);
  const prefix = (await tryGit(directory, ["rev-parse", "--show-prefix"])).output.slice(0, -1);
  // The path only selects attributes, so a line break in it can be replaced.
  const lines = plain.map(({ id, path }) =>
    `${id} ${prefix}${folder ? path.slice(folder.length + 1) : path}`.replace(/[\r\n]/g, "?"),
  );
  // Git would print each size from before the filters, so a random header parts the files instead.
  const header = randomUUID();
  const args = ["cat-file", `--batch=${header}`, "--filters"];
  const { output, failure } = await tryGit(directory, args, lines.map((l) => `${l}\n`).join(""));
  const contents = output.split(`${header}\n`).slice(1);
  for (const [at, file] of plain.entries()) {
    const content = contents[at];
    if (content === undefined || (failure && at === contents.length - 1)) {
      throw unreadable(file, failure ?? "git no longer has it");
    }
    yield [file, Buffer.from(content.slice(0, -1), "latin1")];
  }
}

/** Asks for sizes first, so that a huge blob is refused and not loaded. */
async function requireBlobs(directory: RawPath, files: Side[], maxBytes: number): Promise<void> {
  const input = files.map(({ id }) => `${id}\n`).join("");
  const { output } = await tryGit(directory, ["cat-file", "--batch-check=%(objectsize)"], input);
  const sizes = output.split("\n");
  let total = 0;
  for (const [at, file] of files.entries()) {
    if (!/^\d+$/.test(sizes[at] ?? "")) throw unreadable(file, "git no longer has it");
    if (Number(sizes[at]) > maxBytes) throw unreadable(file, TOO_LARGE);
    total += Number(sizes[at]);
    if (total > KEPT_TOTAL_MIB << 20) {
      throw unreadable(file, `the files asked for come to over ${KEPT_TOTAL_MIB} MiB`);
    }
  }
}
