// The private folder that holds a copy, and the three ways it goes: on request, when its owner dies,
// and in a sweep by the next owner.

import { execFile, spawn } from "node:child_process";
import { lstat, mkdir, mkdtemp, readdir, realpath } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { bootId, findProcess, startTime } from "../processes/table.ts";
import { sha256 } from "../text.ts";
import { ifReachable } from "../tree/files.ts";
import { isUnder } from "../tree/paths.ts";

const NAME = /^afterturn-copy-(\w{6})-(\d+)-(\w{6})-\w{6}$/;
const DAY_MS = 24 * 60 * 60 * 1000;
/** Tests may leave read-only folders, and a check that outlived its owner may still be writing. */
const REMOVE = `for pause in 0 0 1 5; do
  sleep $pause; rm -rf -- "$1" && exit; chmod -R u+rwx "$1"
done; exit 1`;
const SHELL_OPTIONS = { cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } };

const digest = (text = ""): string => sha256(text).slice(0, 6);

const removeFolder = (path: string): Promise<unknown> =>
  promisify(execFile)("/bin/sh", ["-c", REMOVE, "sh", path], SHELL_OPTIONS).catch(() => {
    // What cannot be removed now is left to a later sweep.
  });

export async function createFolder(
  stateDir: string,
  top: string,
): Promise<{ path: string; remove(): Promise<void> }> {
  await mkdir(stateDir, { recursive: true, mode: 0o700 });
  const places = [join(await realpath(stateDir), "scratch"), await realpath(tmpdir())];
  const parent = places.find((place) => !isUnder(top, place));
  if (!parent)
    throw new Error(`${top} could not be copied: it holds the state and temporary folders`);
  await mkdir(parent, { recursive: true, mode: 0o700 });
  await sweep(parent);
  const owner = [digest(bootId()), process.pid, digest(startTime(process.pid))].join("-");
  const path = await mkdtemp(join(parent, `afterturn-copy-${owner}-`));

  // Its input closes however this process ends.
  const watcher = spawn("/bin/sh", ["-c", `read _; ${REMOVE}`, "sh", path], {
    ...SHELL_OPTIONS,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.on("error", () => {}).unref();
  (watcher.stdin as Socket | undefined)?.unref();
  return {
    path,
    async remove() {
      await removeFolder(path);
      watcher.kill();
    },
  };
}

async function sweep(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const [, boot, pid, started] = NAME.exec(name) ?? [];
    const stats = boot && (await ifReachable(lstat(join(parent, name))));
    if (!stats || stats.uid !== process.getuid?.()) continue;
    const owner = findProcess(Number(pid));
    // The processes of another machine or container cannot be seen, so age decides.
    const isAbandoned =
      boot === digest(bootId())
        ? !owner || owner.zombie || digest(owner.started) !== started
        : Date.now() - stats.mtimeMs > DAY_MS;
    if (isAbandoned) await removeFolder(join(parent, name));
  }
}
