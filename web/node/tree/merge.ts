import { expand } from "./changes.ts";
import { isUnder } from "./paths.ts";
import { type Layer, type Override, sameContent } from "./snapshot.ts";
import type { SnapshotStore } from "./snapshot-store.ts";

/** The layers of `to`, with each file that only changed between `base` and `from` put back. */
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
    const [wanted, present] = [original.get(path), now.get(path)];
    if (sameContent(wanted, present) || !sameContent(left.get(path), present)) continue;
    const layer = to.findLast(({ folder }) => folder === "" || isUnder(folder, path));
    const files = layer && overrides.get(layer);
    const committed = files?.has(path) ? files.get(path)?.committed : present;
    files?.set(path, { path, tracked: wanted?.tracked ?? false, committed, current: wanted });
  }
  return to.map((layer) => ({ ...layer, overrides: [...(overrides.get(layer)?.values() ?? [])] }));
}
