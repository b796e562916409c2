import {
  lstatSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { StoredFile } from "../tree/snapshot.ts";
import { attempt, type Copy } from "./copy.ts";

/** A symlink to a folder is not one. */
const isFolder = (path: string): boolean => attempt(() => lstatSync(path))?.isDirectory() ?? false;

/** Writes and deletes files below `prefix` in the copy, never through a symlink. */
export function applyOverlay(
  copy: Copy,
  prefix: string,
  overlay: Map<string, StoredFile | null>,
): void {
  const root = join(copy.to, prefix);
  // Deletions go first, since a file may give way to a folder of the same name.
  for (const [path, file] of overlay) if (!file) remove(root, path);
  for (const [path, file] of overlay) {
    if (!file) continue;
    for (const folder of foldersAbove(root, path)) {
      if (isFolder(folder)) continue;
      rmSync(folder, { force: true });
      mkdirSync(folder);
    }
    const target = join(root, path);
    rmSync(target, { force: true, recursive: true });
    if (file.mode === "symlink") {
      const text = Buffer.from(file.bytes).toString();
      symlinkSync(copy.linkTarget(join(copy.from, prefix, path), text), target);
    } else {
      const mode = file.mode === "executable" ? 0o777 : 0o666;
      writeFileSync(target, file.bytes, { mode, flag: "wx" });
    }
  }
}

function remove(root: string, path: string): void {
  const folders = foldersAbove(root, path);
  const target = join(root, path);
  if (!folders.every(isFolder) || isFolder(target)) return;
  rmSync(target, { force: true });
  // Python would still import an empty folder, as a namespace package.
  for (let at = dirname(target); at !== root && readdirSync(at).length === 0; at = dirname(at)) {
    rmdirSync(at);
  }
}

/** Outermost first. */
function foldersAbove(root: string, path: string): string[] {
  const names = path.split("/");
  if (names.some((name) => ["", ".", "..", ".git"].includes(name))) {
    throw new Error(`${path} is not a path inside the work tree`);
  }
  return names.slice(1).map((_, at) => join(root, ...names.slice(0, at + 1)));
}
