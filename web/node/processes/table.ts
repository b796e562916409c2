import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Only Linux reports it. */
  session?: number;
  started: string;
  zombie: boolean;
}

// Linux is read from /proc because slim containers have no `ps`.
const linux = process.platform === "linux";

export function listProcesses(): ProcessRow[] {
  if (!linux) return readPs();
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => readProc(Number(name)) ?? []);
}

export const findProcess = (pid: number): ProcessRow | undefined =>
  linux ? readProc(pid) : readPs().find((row) => row.pid === pid);

export const startTime = (pid: number): string | undefined => findProcess(pid)?.started;

/** Changes when the machine or container restarts, and process ids are reused. */
export function bootId(): string {
  const kernel = linux ? readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim() : "";
  return `${kernel}/${startTime(1) ?? ""}`;
}

function readProc(pid: number): ProcessRow | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return undefined; // It has exited, or is hidden from this user.
  }
  // The name before these fields may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    session: Number(fields[3]),
    started: String(fields[19]),
    zombie: fields[0] === "Z",
  };
}

function readPs(): ProcessRow[] {
  const table = execFileSync("/bin/ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,lstart="], {
    encoding: "utf8",
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  return table
    .trim()
    .split("\n")
    .map((line) => {
      const [pid, parent, group, state, ...started] = line.trim().split(/\s+/);
      return {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        started: started.join(" "),
        zombie: state?.[0] === "Z",
      };
    });
}
