import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../host/errors.ts";
import { stateDir } from "../state-dir.ts";
import { connect, transaction } from "./sqlite-driver.ts";

const LOCK_TIMEOUT_MS = 10_000;

export const backlogPath = (): string => join(stateDir(), "improvement-backlog.md");

/** `readBacklog` and `writeBacklog` for a file, by default the one in the state folder. */
export function backlogFile(path = backlogPath()) {
  function readBacklog(): string | null {
    try {
      // A byte order mark stays in the text, so that it is written back.
      const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
      const text = decoder.decode(fs.readFileSync(path));
      if (/\r(?!\n)/.test(text)) throw new Error("a line ends in CR alone; use LF or CRLF");
      return text;
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === "ENOENT") return null;
      throw new Error(`${path}: ${messageOf(cause)}`, { cause });
    }
  }

  function writeBacklog({ expected, text }: { expected?: string | null; text: string }): boolean {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return whileLocked(`${path}.lock`, () => {
      const existing = fs.statSync(path, { throwIfNoEntry: false });
      const target = existing ? fs.realpathSync(path) : path;
      const draft = `${target}.new`;
      try {
        fs.writeFileSync(draft, text, { mode: 0o600, flush: true });
        if (existing) fs.chmodSync(draft, existing.mode);
        // As late as can be, since a person's editor takes no lock.
        const current = readBacklog();
        if (current !== (expected ?? null)) return current === text;
        fs.renameSync(draft, target);
        return true;
      } finally {
        fs.rmSync(draft, { force: true });
      }
    });
  }

  return { readBacklog, writeBacklog };
}

/** Node has no file lock. SQLite's is the system's, so a killed holder never leaves it behind. */
function whileLocked<T>(path: string, work: () => T): T {
  const lock = connect(path, { timeoutMs: LOCK_TIMEOUT_MS });
  try {
    return transaction(lock, "EXCLUSIVE", work);
  } finally {
    lock.close();
  }
}
