// Keeps the checks that have passed on each tree, beside its snapshot.
import type { Pass } from "../../../pkg/types.js";
import type { RememberPasses } from "../../host/checks.ts";
import { SnapshotStore } from "../tree/snapshot-store.ts";
import type { ProjectTree } from "./project-tree.ts";

const nameOf = ({ prefix }: ProjectTree, fingerprint: string) => `passes-${prefix}${fingerprint}`;

export async function passesOn(tree: ProjectTree, fingerprint: string): Promise<Pass[]> {
  const store = await SnapshotStore.open(tree.top, tree.stateDir);
  return (await store.load<Pass[]>(nameOf(tree, fingerprint))) ?? [];
}

export async function rememberPasses(
  tree: ProjectTree,
  { tree: fingerprint, at, results }: Parameters<RememberPasses>[0],
): Promise<void> {
  const others = (await passesOn(tree, fingerprint)).filter(
    (pass) => !results.some(({ command, dir }) => command === pass.command && dir === pass.dir),
  );
  const passed = results.filter(({ reading }) => reading.outcome === "passed");
  const store = await SnapshotStore.open(tree.top, tree.stateDir);
  await store.save(nameOf(tree, fingerprint), [
    ...others,
    ...passed.map((one) => ({ ...one, at })),
  ]);
}
