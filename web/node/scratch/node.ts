// Shares node_modules: a real folder of links to the installed packages, so that workspace links lead
// to the copy, and caches are written there.
import { existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isUnder } from "../tree/paths.ts";
import { attempt, type Copy, entriesOf, textOf } from "./copy.ts";
import type { Found } from "./sources.ts";

/** The hidden folders that hold installed code. Any other is taken for a cache. */
const HIDDEN_PACKAGES = [".prisma", ".store", ".bun", ".deno"];
const CODE = /\.([cm]?[jt]sx?|vue|svelte)$/;
const NOT_BUILT = /(^|\/)(tests?|spec|__\w+__)\/|\.(test|spec|config)\./;

interface Installed {
  packages: string[];
  /** The project's own packages that are linked, by name. */
  workspaces: Map<string, string>;
}

/** `replaced` holds the original's paths of the files that the overlay replaces. */
export async function shareNodeModules(
  copy: Copy,
  found: Found,
  replaced: string[],
): Promise<void> {
  const installed: Installed = { packages: [], workspaces: new Map() };
  for (const folder of found.nodeModules) {
    await mirror(copy, folder, copy.counterpart(folder), installed);
  }
  // Node also looks in every folder above the project.
  for (let above = dirname(copy.from); above !== dirname(above); above = dirname(above)) {
    if (!existsSync(join(above, "node_modules"))) continue;
    await mirror(
      copy,
      join(above, "node_modules"),
      join(dirname(copy.to), "node_modules"),
      installed,
    );
    break;
  }
  doubtDependents(copy, installed, replaced.filter(isCode));
}

async function mirror(copy: Copy, folder: string, target: string, installed: Installed) {
  const source = attempt(() => realpathSync(folder));
  if (!source) return;
  mkdirSync(target, { recursive: true });
  const parent = basename(folder);
  for (const entry of entriesOf(source)) {
    await copy.pause();
    const { name } = entry;
    const [from, to] = [join(source, name), join(target, name)];
    if (entry.isSymbolicLink()) {
      copy.file(from, to);
      const real = attempt(() => realpathSync(from)) ?? "";
      if (parent !== ".bin" && isUnder(copy.from, real) && !real.includes("/node_modules/")) {
        installed.workspaces.set(parent.startsWith("@") ? `${parent}/${name}` : name, real);
      }
    } else if (!entry.isDirectory()) {
      // pnpm's launchers set NODE_PATH to absolute paths.
      if (parent === ".bin" && textOf(from).includes("NODE_PATH")) copy.script(from, to);
      else copy.file(from, to);
    } else if (parent === ".pnpm" && name !== "node_modules") {
      symlinkSync(from, to);
      // pnpm names a package's folder `@scope+name@version`.
      const packageName = name.slice(0, name.indexOf("@", 1)).replace("+", "/");
      installed.packages.push(join(from, "node_modules", packageName));
    } else if (name.startsWith("@") || [".bin", ".pnpm", "node_modules"].includes(name)) {
      // Or pnpm would notice the move, and install again.
      if (name === ".pnpm") copy.env.pnpm_config_verify_deps_before_run = "false";
      await mirror(copy, from, to, installed);
    } else if (!name.startsWith(".") || HIDDEN_PACKAGES.includes(name)) {
      symlinkSync(from, to);
      installed.packages.push(from);
    }
  }
}

export function manifestOf(folder: string): Record<string, Record<string, unknown> | undefined> {
  try {
    return JSON.parse(textOf(join(folder, "package.json"))) ?? {};
  } catch {
    return {};
  }
}

export const isCode = (path: string): boolean => CODE.test(path);

export const builtFrom = (folder: string, code: string[]): string[] =>
  code.filter((path) => isUnder(folder, path) && !NOT_BUILT.test(relative(folder, path)));

/** An installed package runs from where it really lies, and so imports the original's workspaces. */
function doubtDependents(copy: Copy, { packages, workspaces }: Installed, code: string[]): void {
  for (const folder of packages.filter((path) => path.includes("@file+"))) {
    // pnpm installs a `file:` or injected package as a copy of its sources.
    const origin = /@file\+([^/_]+)/.exec(folder)?.[1]?.replaceAll("+", "/") ?? "";
    if (builtFrom(join(copy.from, origin), code).length === 0) continue;
    copy.doubts.push(`${origin} is installed as a copy, which the changed files do not reach.`);
  }
  const changed = [...workspaces].filter(([, folder]) => builtFrom(folder, code).length > 0);
  for (const folder of changed.length > 0 ? packages : []) {
    const { dependencies, peerDependencies } = manifestOf(folder);
    const [name] = changed.find(([name]) => dependencies?.[name] ?? peerDependencies?.[name]) ?? [];
    if (!name) continue;
    copy.doubts.push(`The installed package ${basename(folder)} imports the original's ${name}.`);
  }
}
