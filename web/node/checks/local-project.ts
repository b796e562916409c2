// The gate's view of a folder on this machine: it runs checks, reads files and fingerprints the tree.
//
// It needs the folder, and a state folder for snapshots and scratch copies. It judges nothing, and
// itself writes nothing to the project. What only some stops need is loaded on first use.
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { ProjectCallbacks } from "../../host/project.ts";
import type { Awaitable } from "../../host/store.ts";
import { endProcessGroup } from "../processes/run.ts";
import { stateDir } from "../state-dir.ts";
import { isGone } from "../tree/files.ts";
import { ProjectTree } from "./project-tree.ts";

const FILE_BYTES = 4 << 20;

export interface Files {
  readFile(args: { path: string }): Awaitable<string | null>;
  exists(args: { path: string }): Awaitable<boolean>;
}

export type LocalProject = Required<ProjectCallbacks> & { endProcess: typeof endProcessGroup };

/** The gate's callbacks for a folder on this machine. Snapshots of it are kept in `stateDir`. */
export function localProject(root: string, options: { stateDir?: string } = {}): LocalProject {
  return projectIn(resolve(root), "", options.stateDir ?? stateDir());
}

/** For a project at `prefix` in the work tree `top`. */
export function projectIn(top: string, prefix: string, state: string): LocalProject {
  const tree = new ProjectTree(top, prefix, state);
  const files: Files = {
    readFile: ({ path }) => readText(resolve(tree.root, path)),
    exists: ({ path }) => existsSync(resolve(tree.root, path)),
  };
  return {
    ...files,
    runCheck: async (run) => (await import("./run-check.ts")).runCheckIn(tree, run),
    fingerprint: () => tree.whole.fingerprint(),
    async changes({ from, to, paths_only }) {
      const changes = await tree.changes(from, to);
      if (paths_only) return changes;
      return (await import("./edits.ts")).withTestNames(tree, from, to, changes);
    },
    edits: async ({ id, ...query }) => (await import("./edits.ts")).editsIn(tree, query),
    missingTests: async ({ before, after }) =>
      (await import("./results.ts")).missingTests(tree, before, after),
    scratchTree: async ({ id, signal, ...spec }) =>
      (await import("./originals.ts")).scratchWithOriginals(tree, spec, signal),
    discover: async () => (await import("./discover.ts")).discoverIn(tree.root, files),
    passes: async (args) => (await import("./passes.ts")).passesOn(tree, args.tree),
    rememberPasses: async (args) => (await import("./passes.ts")).rememberPasses(tree, args),
    mergeTrees: ({ base, from, to }) => tree.whole.merge(base, from, to),
    endProcess: endProcessGroup,
  };
}

/** Null when there is no ordinary file at `path`. */
export async function readText(path: string): Promise<string | null> {
  try {
    const file = await stat(path);
    if (!file.isFile()) return null;
    if (file.size > FILE_BYTES) throw new Error(`${path} is over ${FILE_BYTES >> 20} MiB`);
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    if (isGone(error)) return null;
    throw error;
  }
}
