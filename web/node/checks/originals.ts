// Makes the copy that the core asks for: the work, with some of its files as they were at the start.
import { join } from "node:path";
import type { ScratchSpec } from "../../../pkg/types.js";
import type { Scratch } from "../../host/checks.ts";
import { core, loadCore } from "../../host/core.ts";
import { hasCheckKeys, restoreCheckKeys } from "../manifests/check-keys.ts";
import { openScratch } from "../scratch/scratch.ts";
import type { StoredFile } from "../tree/work-tree.ts";
import { mayChangeInlineTests } from "./edits.ts";
import { type ProjectTree, textOf } from "./project-tree.ts";

export async function scratchWithOriginals(
  tree: ProjectTree,
  spec: ScratchSpec,
  signal: AbortSignal,
): Promise<Scratch> {
  const { top, prefix, whole, stateDir } = tree;
  const overlay = new Map<string, StoredFile | null>();
  const files = spec.to
    ? [...(await laterChanges(tree, spec.to)), ...(await originalsOf(tree, spec))]
    : [];
  for (const [path, file] of files) overlay.set(prefix + path, file);
  const scratch = await openScratch(top, whole, overlay, { stateDir, signal });
  return { ...scratch, root: join(scratch.root, prefix, ".") };
}

/** A copy is made of the work tree, which may have moved on while checks ran in the background. */
async function laterChanges(tree: ProjectTree, to: string): Promise<[string, StoredFile | null][]> {
  const paths = (await tree.changes(to, await tree.whole.fingerprint())).map(({ path }) => path);
  const files = await tree.read(to, paths);
  return paths.map((path, index) => [path, files[index] ?? null]);
}

async function originalsOf(
  tree: ProjectTree,
  { from, to, restore, rules }: ScratchSpec,
): Promise<Map<string, StoredFile | null>> {
  await loadCore();
  const changes = await tree.changes(from, to);
  const roles = core(({ roles_of }) => roles_of(changes, rules));
  const whole: string[] = [];
  const mixed: string[] = [];
  for (const [index, { path }] of changes.entries()) {
    const role = roles[index] ?? "product";
    if (restore.includes("product")) whole.push(path);
    else if (role === "product" && restore.includes("test") && path.endsWith(".rs"))
      mixed.push(path);
    else if (restore.includes(role))
      (role === "setting" && hasCheckKeys(path) ? mixed : whole).push(path);
  }

  const files = await tree.read(from, [...whole, ...mixed]);
  const originals = new Map(whole.map((path, index) => [path, files[index] ?? null]));
  const current = await tree.texts(to, mixed);
  for (const [index, path] of mixed.entries()) {
    const old = files[whole.length + index];
    const text = await withOriginalChecks(path, old ? textOf(old) : undefined, current.get(path));
    if (text !== undefined) originals.set(path, { bytes: Buffer.from(text), mode: "file" });
  }
  return originals;
}

/** For a file that is partly product. Undefined if it can stay as it is. */
async function withOriginalChecks(
  path: string,
  before: string | undefined,
  after: string | undefined,
): Promise<string | undefined> {
  if (hasCheckKeys(path)) return restoreCheckKeys(path, before, after);
  if (after === undefined || !mayChangeInlineTests(path, before, after)) return undefined;
  return (await import("../syntax/index.ts")).restoreInlineTests(before ?? "", after);
}
