// Deletes the snapshots that nothing refers to any more.
//
// Snapshots, their pieces and contents are named by hashes. Whatever holds such a name keeps that
// file, so this needs to know no format.
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { ifReachable } from "./files.ts";
import { FOLDER, prefixOf } from "./snapshot-store.ts";

/** A snapshot is taken a little before the record that names it is committed. */
const GRACE_MS = 600_000;
const HASH = /[0-9a-f]{24,64}/g;
/** What describes a whole tree, and is not named by any record. */
const CACHE = /^\w+-(commit-|stat-cache)/;

export const hashesIn = (text: string): string[] => text.match(HASH) ?? [];

interface Sweep {
  stateDir: string;
  /** The work trees to sweep. Those of other stores, and of libraries, are left alone. */
  roots: Set<string>;
  /** Those that still have a record. */
  rootsInUse: Set<string>;
  /** The hashes that remaining records hold. It grows by those that kept files hold. */
  needed: Set<string>;
  /** Only what was last used before this time goes. */
  before: number;
}

export async function sweepSnapshots({ stateDir, roots, rootsInUse, needed, before }: Sweep) {
  const folder = join(stateDir, FOLDER);
  const names = (await ifReachable(readdir(folder))) ?? [];
  const prefixes = (folders: Set<string>) => new Set([...folders].map(prefixOf));
  const [swept, inUse] = [prefixes(roots), prefixes(rootsInUse)];
  const isNeeded = (name: string) => hashesIn(name).some((hash) => needed.has(hash));
  const textOf = async (name: string) =>
    (await ifReachable(readFile(join(folder, name), "utf8"))) ?? "";
  const isOlder = async (name: string, time: number) =>
    ((await ifReachable(stat(join(folder, name))))?.mtimeMs ?? time) < time;

  async function canGo(name: string): Promise<boolean> {
    const prefix = name.slice(0, name.indexOf("-"));
    if (!swept.has(prefix) || isNeeded(name)) return false;
    if (!inUse.has(prefix)) return isOlder(name, before);
    return !CACHE.test(name) && isOlder(name, Math.min(before, Date.now() - GRACE_MS));
  }

  // A snapshot names its pieces, and both name contents, so each is judged after those that hold it.
  const lists = names.filter((name) => name.endsWith(".json"));
  const isPiece = (name: string) => name.includes("-piece-");
  const released = new Set<string>();
  for (const name of [...lists.filter((name) => !isPiece(name)), ...lists.filter(isPiece)]) {
    const goes = await canGo(name);
    for (const hash of CACHE.test(name) ? [] : hashesIn(await textOf(name))) {
      (goes ? released : needed).add(hash);
    }
    if (goes) await rm(join(folder, name), { force: true });
  }
  for (const name of names.filter((name) => name.endsWith(".blob"))) {
    const isUnused = released.has(name.replace(".blob", "")) && !isNeeded(name);
    if (isUnused && (await isOlder(name, before))) await rm(join(folder, name), { force: true });
  }
}
