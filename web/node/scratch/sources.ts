// Copies a project's own files, and finds the folders that are to be shared instead.
import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SKIPPED_NAMES } from "../tree/skipped.ts";
import { attempt, type Copy, entriesOf } from "./copy.ts";
import { copyRepository, type GitListing } from "./git.ts";

/** The most for one file or folder that git ignores, and for all of them. */
export const IGNORED = { mib: 64, files: 5000, totalMib: 256, totalFiles: 20_000 };

/** Absolute paths in the original. */
export interface Found {
  nodeModules: string[];
  virtualEnvironments: string[];
  /** Every file that was copied. */
  files: string[];
  /** The topmost files and folders that git ignores. */
  ignored: string[];
}

type Kind = "nodeModules" | "virtualEnvironments" | "cache";

function kindOf(path: string, isFile: boolean): Kind | undefined {
  const name = basename(path);
  if (name === "node_modules" && !isFile) return "nodeModules";
  if (SKIPPED_NAMES.includes(name)) return "cache";
  if (isFile) return undefined;
  if (existsSync(join(path, "pyvenv.cfg"))) return "virtualEnvironments";
  const isTarget = name === "target" && existsSync(join(dirname(path), "Cargo.toml"));
  return isTarget || existsSync(join(path, "CACHEDIR.TAG")) ? "cache" : undefined;
}

export async function copySources(copy: Copy, stateDir: string): Promise<Found> {
  const found: Found = { nodeModules: [], virtualEnvironments: [], files: [], ignored: [] };
  const left = { bytes: IGNORED.totalMib << 20, files: IGNORED.totalFiles };

  async function visit(folder: string, outer?: GitListing): Promise<void> {
    const target = copy.counterpart(folder);
    mkdirSync(target, { recursive: true });
    const entries = entriesOf(folder);
    const hasGit = entries.some(({ name }) => name === ".git");
    const git = (hasGit ? await copyRepository(copy, folder) : undefined) ?? outer;
    for (const entry of entries) {
      await copy.pause();
      const path = join(folder, entry.name);
      if (path === stateDir) continue;
      const isLink = entry.isSymbolicLink();
      // A committed folder is source whatever its name, as a fixture's node_modules is.
      const kind = git?.tracked.has(path) ? undefined : kindOf(path, entry.isFile());
      if (kind) {
        if (kind !== "cache") found[kind].push(path);
        continue;
      }
      if (git?.ignored.has(path)) {
        found.ignored.push(path);
        if (!isLink && !admit(path, left)) {
          copy.omitted.push(path);
          continue;
        }
      }
      if (entry.isDirectory()) await visit(path, git);
      else {
        copy.file(path, join(target, entry.name));
        found.files.push(path);
      }
    }
  }

  await visit(copy.from);
  return found;
}

/** Takes an ignored file or folder from the allowance, if it is small enough. */
function admit(path: string, left: { bytes: number; files: number }): boolean {
  const maxBytes = Math.min(left.bytes, IGNORED.mib << 20);
  const maxFiles = Math.min(left.files, IGNORED.files);
  const paths = [path];
  let bytes = 0;
  for (const next of paths) {
    const stats = attempt(() => lstatSync(next));
    if (!stats?.isDirectory()) bytes += stats?.size ?? 0;
    else if (!kindOf(next, false)) {
      for (const { name } of entriesOf(next)) paths.push(join(next, name));
    }
    if (bytes > maxBytes || paths.length > maxFiles) return false;
  }
  left.bytes -= bytes;
  left.files -= paths.length;
  return true;
}
