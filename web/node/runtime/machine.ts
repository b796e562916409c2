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
  // Kept in the state folder, not taken from the host name, because work trees' snapshots are there.
  const file = join(stateDir(), "machine-id");
  if (!id && !existsSync(file)) create(file);
  id ??= readFileSync(file, "utf8").trim();
  return id;
}

/** Where this machine's records leave their notifications. */
export const notifierPlace = (dir: string): string => `machine:${machineId() ?? ""}:notify:${dir}`;

/** Links a finished draft into place, so that one of several processes wins and none reads half. */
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
