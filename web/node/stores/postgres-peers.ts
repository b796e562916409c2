// The optional packages of the PostgreSQL store. A project may have any version of them for its own
// use, so the manifest allows all, and the version is checked here.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../host/errors.ts";
import { packageRequire } from "../runtime/package.ts";

const NEEDS = "The PostgreSQL store needs pg and pg-boss";
const INSTALL = 'run "npm install pg@8 pg-boss@10"';

export async function loadPg() {
  requireVersion("pg", 8, 16);
  // Commits write to its tables, which change between its major versions.
  requireVersion("pg-boss", 10, 4);
  return (await import(/* webpackIgnore: true */ "pg").catch(missing)).default;
}

export const loadBoss = async () =>
  (await import(/* webpackIgnore: true */ "pg-boss").catch(missing)).default;

function missing(cause: unknown): never {
  throw new Error(`${NEEDS}: ${INSTALL} (${messageOf(cause).replace(/\n.*/s, "")})`, { cause });
}

function requireVersion(name: string, major: number, leastMinor: number): void {
  // Not every version exports its manifest.
  const manifest = packageRequire.resolve
    .paths(name)
    ?.map((folder) => join(folder, name, "package.json"))
    .find((path) => existsSync(path));
  if (!manifest) return;
  const version: string = JSON.parse(readFileSync(manifest, "utf8")).version;
  const [found, minor = 0] = version.split(".").map(Number);
  if (found === major && minor >= leastMinor) return;
  throw new Error(
    `${NEEDS}, with ${name} at ${major}.${leastMinor} or a later ${major}.x, and found ${version}: ${INSTALL}, or install Afterturn apart from this project`,
  );
}
