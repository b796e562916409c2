import { existsSync } from "node:fs";
import { cp, realpath } from "node:fs/promises";
import { dirname, relative, resolve, sep } from "node:path";

export const isInside = (folder: string, path: string): boolean =>
  relative(folder, path).split(sep)[0] !== "..";

/** Copies files and folders from one project folder to another, replacing nothing. */
export async function copyFiles(names: string[], from: string, to: string): Promise<void> {
  for (const name of names) {
    const [source, target] = [resolve(from, name), resolve(to, name)];
    if (!(await staysIn(from, source)) || !(await staysIn(to, target))) {
      throw new Error(`board.copy_files: "${name}" leads out of the project`);
    }
    if (!existsSync(source)) throw new Error(`board.copy_files: there is no "${name}" in ${from}`);
    const options = { recursive: true, force: false, verbatimSymlinks: true };
    await cp(await realpath(source), target, options);
  }
}

/** Follows links, in as much of `path` as exists. */
async function staysIn(folder: string, path: string): Promise<boolean> {
  if (!existsSync(path)) return staysIn(folder, dirname(path));
  return isInside(await realpath(folder), await realpath(path));
}
