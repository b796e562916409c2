// Adds what changed between two snapshots to a third, as a cherry-pick would.
import { createHash } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expand } from "./changes.ts";
import { tryGit } from "./git.ts";
import { isUnder, toRaw, toText } from "./paths.ts";
import { readFiles } from "./read.ts";
import { type Layer, type Override, sameContent, type Version } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

/**
 * `base`, with what changed between `from` and `to` added. It gets there from the other side: it
 * takes the layers of `to`, and undoes what changed between `base` and `from`.
 */
export async function merged(
  snapshots: SnapshotStore,
  base: Layer[],
  from: Layer[],
  to: Layer[],
): Promise<Layer[]> {
  const filesOf = (layers: Layer[]) => expand(snapshots, layers, []);
  const [original, left, now] = [await filesOf(base), await filesOf(from), await filesOf(to)];
  const overrides = new Map<Layer, Map<string, Override>>(
    to.map((layer) => [layer, new Map(layer.overrides.map((file) => [file.path, file]))]),
  );
  for (const path of new Set([...original.keys(), ...left.keys()])) {
    const [inBase, inFrom, inTo] = [original.get(path), left.get(path), now.get(path)];
    if (sameContent(inBase, inFrom) || sameContent(inBase, inTo) || (inFrom && !inTo)) continue;
    const hasBoth = inBase && inFrom && !sameContent(inFrom, inTo);
    // Where the two changes overlap, the later one cannot be told apart, and is left out too.
    const joined = hasBoth && (await mergeLines(snapshots, [base, from, to], path, inBase));
    const layer = to.findLast(({ folder }) => folder === "" || isUnder(folder, path));
    const files = layer && overrides.get(layer);
    const committed = files?.has(path) ? files.get(path)?.committed : inTo;
    files?.set(path, {
      path,
      tracked: inBase?.tracked ?? false,
      committed,
      current: joined || inBase,
    });
  }
  return to.map((layer) => ({ ...layer, overrides: [...(overrides.get(layer)?.values() ?? [])] }));
}

/** Undefined at a conflict, or if git or a version of the file cannot be had. */
async function mergeLines(
  snapshots: SnapshotStore,
  trees: Layer[][],
  path: string,
  { mode }: Version,
): Promise<Version | undefined> {
  const folder = await mkdtemp(join(tmpdir(), "afterturn-merge-"));
  try {
    for (const [index, layers] of trees.entries()) {
      const [file] = await readFiles(snapshots, layers, [toText(path)]);
      await writeFile(join(folder, String(index)), file?.bytes ?? "");
    }
    const { output, failure } = await tryGit(toRaw(folder), ["merge-file", "-p", "0", "1", "2"]);
    if (failure) return undefined;
    const bytes = Buffer.from(output, "latin1");
    const id = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
    snapshots.saveContent(id, bytes);
    return { mode, id, content: { id, size: bytes.length } };
  } catch {
    return undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
