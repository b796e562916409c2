// Stores a snapshot's layers. A long list of files is stored in pieces that snapshots share, so
// that each snapshot adds only as much as has changed.
import { sha256 } from "../text.ts";
import type { Layer, Override } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

/** A piece ends at a path that hashes to this, so that a new file changes no other piece. */
const PIECE_END = /^[0-1]0/;
const INLINE_FILES = 100;

interface StoredLayer extends Layer {
  pieces?: string[];
}

export async function saveLayers(store: SnapshotStore, name: string, layers: Layer[]) {
  const stored: StoredLayer[] = [];
  for (const layer of layers) {
    if (layer.overrides.length <= INLINE_FILES) stored.push(layer);
    else stored.push({ ...layer, overrides: [], pieces: await savePieces(store, layer.overrides) });
  }
  await store.save(name, stored);
}

async function savePieces(store: SnapshotStore, overrides: Override[]): Promise<string[]> {
  const pieces: Override[][] = [[]];
  for (const file of overrides.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    pieces.at(-1)?.push(file);
    if (PIECE_END.test(sha256(file.path))) pieces.push([]);
  }
  const ids: string[] = [];
  for (const piece of pieces) {
    const id = sha256(JSON.stringify(piece)).slice(0, 24);
    if (!(await store.load(`piece-${id}`))) await store.save(`piece-${id}`, piece);
    ids.push(id);
  }
  return ids;
}

/** Undefined if any part of it is gone. */
export async function loadLayers(store: SnapshotStore, name: string): Promise<Layer[] | undefined> {
  const stored = await store.load<StoredLayer[]>(name);
  for (const { overrides, pieces = [] } of stored ?? []) {
    for (const id of pieces) {
      const piece = await store.load<Override[]>(`piece-${id}`);
      if (!piece) return undefined;
      overrides.push(...piece);
    }
  }
  return stored?.map(({ pieces, ...layer }) => layer);
}
