// Makes a throwaway copy of a work tree, with some files replaced, in which its checks can run.
//
// Sources are copied and installed dependencies are linked. Whatever would lead back to the original
// is pointed at the copy, and `doubt` says where that could not be made sure. Nothing here writes to
// the original. Each ecosystem has one file: node.ts, python.ts, cargo.ts and git.ts.

import { realpath, rm } from "node:fs/promises";
import { basename, join, relative, resolve } from "node:path";
import type { Scratch } from "../../host/checks.ts";
import { toRaw, toText } from "../tree/paths.ts";
import { findRepository } from "../tree/repository.ts";
import type { StoredFile, WorkTree } from "../tree/work-tree.ts";
import { shareCargoTargets } from "./cargo.ts";
import { Copy } from "./copy.ts";
import { createFolder } from "./folder.ts";
import { redirectGitVariables } from "./git.ts";
import { shareNodeModules } from "./node.ts";
import { applyOverlay } from "./overlay.ts";
import { sharePython } from "./python.ts";
import { copySources } from "./sources.ts";
import { staleOutputs } from "./stale.ts";

/** `overlay` is keyed by paths relative to `root`, and null deletes. */
export async function openScratch(
  root: string,
  tree: WorkTree,
  overlay: Map<string, StoredFile | null>,
  { stateDir, signal }: { stateDir: string; signal?: AbortSignal },
): Promise<Scratch> {
  signal?.throwIfAborted();
  const realRoot = await realpath(root);
  const repository = await findRepository(toRaw(realRoot));
  // Without git's index, a fingerprint costs more than the copy that it would vouch for.
  const before = repository && (await tree.fingerprint());
  // The whole repository is copied, since a package may need anything above it.
  const top = repository ? toText(repository.top) : realRoot;
  const prefix = relative(top, realRoot);
  const folder = await createFolder(stateDir, top);
  try {
    const copy = new Copy(top, join(folder.path, "tree", basename(top)), folder.path, signal);
    await copy.addAlias(resolve(root, relative(realRoot, top)));
    const found = await copySources(copy, await realpath(stateDir));
    if (before && (await tree.fingerprint()) !== before) {
      copy.doubts.push("The work tree changed while it was being copied.");
    }
    copy.repointVariables();
    redirectGitVariables(copy);
    const replaced = [...overlay.keys()].map((path) => join(realRoot, path));
    await shareNodeModules(copy, found, replaced);
    await sharePython(copy, found, replaced);
    await shareCargoTargets(copy, found);
    const stale = staleOutputs(top, found, replaced);
    for (const path of stale) await rm(join(copy.to, path), { recursive: true, force: true });
    const lacks_output = stale.length > 0 && copy.doubts.length === 0;
    if (lacks_output)
      copy.doubts.push(`${stale[0]} was built from other sources, and is left out.`);
    applyOverlay(copy, prefix, overlay);
    signal?.throwIfAborted();
    return {
      root: join(copy.to, prefix),
      env: copy.env,
      ...(copy.doubts.length > 0 && { doubt: copy.doubts[0] }),
      ...(lacks_output && { lacks_output }),
      remove: folder.remove,
    };
  } catch (error) {
    await folder.remove();
    signal?.throwIfAborted();
    throw new Error(`${root} could not be copied: ${(error as Error).message}`, { cause: error });
  }
}
