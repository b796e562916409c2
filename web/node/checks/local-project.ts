// The gate's view of a folder on this machine: it runs checks, reads files and fingerprints the tree.
//
// It needs the folder, and a state folder for snapshots. It judges nothing, and itself writes nothing
// to the project. A check runs with `CI=1`, no standard input and its timeout.
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { core, loadCore } from "../../host/core.ts";
import type { ProjectCallbacks } from "../../host/project.ts";
import { endProcessGroup, runProcess } from "../processes/run.ts";
import { stateDir } from "../state-dir.ts";
import { isGone } from "../tree/files.ts";
import { WorkTree } from "../tree/work-tree.ts";

const FILE_BYTES = 4 << 20;

export type LocalProject = Required<ProjectCallbacks> & { endProcess: typeof endProcessGroup };

/** The gate's callbacks for a folder on this machine. Snapshots of it are kept in `stateDir`. */
export function localProject(root: string, options: { stateDir?: string } = {}): LocalProject {
  const tree = new WorkTree(resolve(root), {
    stateDir: options.stateDir ?? stateDir(),
    mayDeclareTests: (path) => core(({ may_declare_tests }) => may_declare_tests(path)),
    declaredTests: (path, text) => core(({ declared_tests }) => declared_tests(path, text)),
  });
  return {
    runCheck: ({ check, write, signal, onProcess }) => {
      const cwd = resolve(root, check.dir);
      // It fails as `cd` would. The trailing slash rules out a file.
      if (!existsSync(`${cwd}/`)) {
        return { exit_code: 1, stderr: `error: this check's folder, ${cwd}, does not exist` };
      }
      return runProcess({
        command: check.command,
        cwd,
        env: { CI: "1" },
        timeoutMs: check.timeout_seconds * 1000,
        signal,
        onStart: onProcess,
        onOutput: write,
      });
    },
    readFile: ({ path }) => readText(resolve(root, path)),
    exists: ({ path }) => existsSync(resolve(root, path)),
    fingerprint: () => loadCore().then(() => tree.fingerprint()),
    changes: ({ from, to }) => loadCore().then(() => tree.changes(from, to)),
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
