// Small JSON files in the state folder, for what must outlive a turn, a conversation or a broken store.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stateDir } from "./state-dir.ts";

export function stateFile<T>(name: string, folder = stateDir()) {
  const path = join(folder, `${name}.json`);
  return {
    /** Undefined if the file is missing or damaged. */
    read(): T | undefined {
      try {
        return JSON.parse(readFileSync(path, "utf8"));
      } catch {
        return undefined;
      }
    },
    write(value: T): void {
      const draft = `${path}.${process.pid}`;
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify(value), { mode: 0o600 });
      renameSync(draft, path);
    },
    remove: () => rmSync(path, { force: true }),
  };
}
