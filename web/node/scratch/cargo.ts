// Gives the copy a target folder of its own, seeded with the original's compiled dependencies.
//
// Cargo judges the project's own crates by file times, which say nothing across trees. So nothing
// compiled from them is taken, and they are always built afresh.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { promisify } from "node:util";
import { isUnder } from "../tree/paths.ts";
import { type Copy, entriesOf, textOf } from "./copy.ts";
import type { Found } from "./sources.ts";

const METADATA_TIMEOUT_MS = 20_000;
/** The hash that ends the name of everything that one compilation leaves. */
const UNIT = /-([0-9a-f]{16})(\.|$)/;
/** rustc replaces these by renaming, and so never writes through a link to one. */
const LINKED = /\.(rlib|rmeta)$/;

interface Metadata {
  workspace_root: string;
  target_directory: string;
  build_directory?: string;
}

export async function shareCargoTargets(copy: Copy, found: Found): Promise<void> {
  const named = (name: string) => found.files.filter((path) => basename(path) === name);
  const manifests = named("Cargo.toml").sort((a, b) => a.length - b.length);
  if (!manifests[0]) return;
  const crates = await downloadedCrates(named("Cargo.lock"));
  for (const manifest of manifests) {
    const target = join(dirname(manifest), "target");
    const seeded = copy.counterpart(target);
    if (!existsSync(seeded)) await seed(copy, target, seeded, crates);
    for (const [, path = ""] of textOf(manifest).matchAll(/^[^#\n]*\bpath\s*=\s*["'](.+?)["']/gm)) {
      const isCopied =
        !path.startsWith("/") && isUnder(copy.from, resolve(dirname(manifest), path));
      if (isCopied || (path.startsWith("/") && !isUnder(copy.from, path))) continue;
      copy.doubts.push(`${relative(copy.from, manifest)} names ${path}, which is not in the copy.`);
    }
  }

  // A variable or a configuration file may name other folders, which the original uses too.
  const metadata = await askCargo(dirname(manifests[0]));
  const { target_directory: target, build_directory: build = target } = metadata ?? {};
  const isUsual = metadata && target === join(metadata.workspace_root, "target");
  const isSet = process.env.CARGO_TARGET_DIR ?? process.env.CARGO_BUILD_TARGET_DIR;
  for (const [variable, folder, isMoved] of [
    ["CARGO_TARGET_DIR", target, isSet || !isUsual],
    ["CARGO_BUILD_BUILD_DIR", build, !metadata || build !== target],
  ] as const) {
    if (!isMoved) continue;
    copy.env[variable] = join(copy.folder, variable.toLowerCase());
    if (folder) await seed(copy, folder, copy.env[variable], crates);
  }
}

async function askCargo(cwd: string): Promise<Metadata | undefined> {
  const args = ["metadata", "--no-deps", "--offline", "--format-version=1"];
  const env = { ...process.env, RUSTUP_AUTO_INSTALL: "0" };
  try {
    const options = { cwd, env, timeout: METADATA_TIMEOUT_MS, maxBuffer: 64 << 20 };
    return JSON.parse((await promisify(execFile)("cargo", args, options)).stdout);
  } catch {
    return undefined;
  }
}

/** The names of the crates that come from a registry or from git, and never from a path. */
async function downloadedCrates(locks: string[]): Promise<Set<string>> {
  const { parse } = await import("smol-toml");
  const crates = locks.flatMap((lock) => {
    try {
      return (parse(textOf(lock)).package ?? []) as { name: string; source?: string }[];
    } catch {
      return [];
    }
  });
  const local = new Set(crates.filter(({ source }) => !source).map(({ name }) => name));
  return new Set(crates.map(({ name }) => name).filter((name) => !local.has(name)));
}

/** Profiles lie in the target folder, or one level down, in a folder for each platform. */
async function seed(copy: Copy, from: string, to: string, crates: Set<string>, depth = 2) {
  const units = entriesOf(join(from, ".fingerprint")).map(({ name }) => name);
  if (units.length === 0 && depth > 0) {
    for (const { name } of entriesOf(from).filter((entry) => entry.isDirectory())) {
      await seed(copy, join(from, name), join(to, name), crates, depth - 1);
    }
  }
  const shared = units.filter((name) => crates.has(name.replace(UNIT, "")));
  const hashes = new Set(shared.flatMap((name) => UNIT.exec(name)?.[1] ?? []));
  for (const part of hashes.size > 0 ? [".fingerprint", "build", "deps"] : []) {
    mkdirSync(join(to, part), { recursive: true });
    for (const { name } of entriesOf(join(from, part))) {
      if (!hashes.has(UNIT.exec(name)?.[1] ?? "")) continue;
      if (LINKED.test(name)) symlinkSync(join(from, part, name), join(to, part, name));
      else await copy.all(join(from, part, name), join(to, part, name));
    }
  }
}
