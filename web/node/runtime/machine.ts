import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stateDir } from "../state-dir.ts";
import { isPostgres } from "./store-choice.ts";

let id: string | undefined;

/**
 * Tells this machine's folders and processes from another's that have the same path or id. A SQLite
 * store has only one machine, which needs no name.
 */
export function machineId(): string | undefined {
  if (!isPostgres()) return undefined;
  // Not the host's name: a work tree goes with the snapshots of it, which are in this folder.
  const file = join(stateDir(), "machine-id");
  if (!id && !existsSync(file)) create(file);
  id ??= readFileSync(file, "utf8").trim();
  return id;
}

/** Of several processes at once only one makes the link, and none reads half a file. */
function create(file: string): void {
  const name = randomUUID();
  const draft = `${file}.${name}`;
  mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${name}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
}
