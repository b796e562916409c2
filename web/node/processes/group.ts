import { setTimeout as sleep } from "node:timers/promises";
import { bootId, listProcesses, type ProcessRow, startTime } from "./table.ts";

export interface ProcessGroup {
  pid: number;
  /** The leader's start time, so that a reused pid is never killed. Opaque. */
  started: string;
}

const GRACE_MS = 2000;
const POLL_MS = 25;

export function groupLedBy(pid: number): ProcessGroup {
  return { pid, started: `${bootId()}/${startTime(pid)}` };
}

/** Ends a group and all its descendants: SIGTERM, a short grace, then SIGKILL. */
export async function endProcessGroup(group: ProcessGroup): Promise<void> {
  const survivors = followTree(group);
  let alive = survivors();
  send("SIGTERM", alive);
  const killAt = performance.now() + GRACE_MS;
  // Even SIGKILL cannot end a process that is stuck in the kernel or is another user's.
  const giveUpAt = killAt + GRACE_MS;
  while (alive.length > 0 && performance.now() < giveUpAt) {
    await sleep(POLL_MS);
    alive = survivors();
    if (performance.now() >= killAt) send("SIGKILL", alive);
  }
}

/** For when this process is exiting and cannot wait. */
export function killProcessGroupNow(group: ProcessGroup): void {
  send("SIGKILL", followTree(group)());
}

/** The same for every group that this process started, on any of its threads. */
export function killChildGroupsNow(): void {
  for (const { pid, parent, group } of listProcesses()) {
    if (parent === process.pid && group === pid) killProcessGroupNow(groupLedBy(pid));
  }
}

/** Lists the tree's live processes, remembering them: a parent's death erases the link. */
function followTree(group: ProcessGroup): () => ProcessRow[] {
  const boot = bootId();
  // Groups 0 and 1 hold the system's own processes.
  if (group.pid <= 1 || !group.started.startsWith(`${boot}/`)) return () => [];
  const known = new Map<number, string>();
  return () => {
    const rows = listProcesses();
    const reused = rows.some(
      (row) => row.pid === group.pid && `${boot}/${row.started}` !== group.started,
    );
    const inGroup = (row: ProcessRow): boolean =>
      !reused && (row.group === group.pid || row.session === group.pid);
    const tree = new Set(rows.filter((row) => inGroup(row) || known.get(row.pid) === row.started));
    for (const member of tree) {
      known.set(member.pid, member.started);
      for (const row of rows) if (row.parent === member.pid) tree.add(row);
    }
    return [...tree].filter((row) => !row.zombie);
  };
}

/** Signals whole groups, which also reaches a child forked since the table was read. */
function send(signal: NodeJS.Signals, rows: ProcessRow[]): void {
  for (const group of new Set(rows.map((row) => row.group))) {
    try {
      process.kill(-group, signal);
    } catch {
      // It has just exited, or is not ours to signal.
    }
  }
}
