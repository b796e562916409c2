// What hooks leave for each other in the state folder.
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { stateDir } from "../state-dir.ts";
import { stateFile } from "../state-file.ts";

/** The kinds that only a conversation in progress needs. */
const PASSING = ["answers", "calls", "spool", "told"] as const;
const KEPT_MS = 30 * 86_400_000;

type Kind = (typeof PASSING)[number] | "ends" | "sessions";

export const fileNameOf = (name: string): string => encodeURIComponent(name).slice(-200);

export const hookFolder = (kind: Kind): string => join(stateDir(), "hooks", kind);

export const hookFile = <T>(kind: Kind, name: string) =>
  stateFile<T>(fileNameOf(name), hookFolder(kind));

export function namesIn(kind: Kind): string[] {
  try {
    return readdirSync(hookFolder(kind));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}

/** The workstream that a session has taken over. */
export const aliasOf = (session: string) => hookFile<string>("sessions", session);

/** Deletes what conversations left a month ago. */
export function sweepHookFiles(): void {
  for (const kind of PASSING) {
    for (const path of namesIn(kind).map((name) => join(hookFolder(kind), name))) {
      const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
      if (changed && changed < Date.now() - KEPT_MS) rmSync(path, { force: true });
    }
  }
}
