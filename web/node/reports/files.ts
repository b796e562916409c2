// Looking around a project, for the readers of reports.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { TestId } from "../../../pkg/types.js";

const REPORT_BYTES = 256 << 20;
const SCRIPTS: [tool: RegExp, file: string][] = [
  [/\bmake\b/, "Makefile"],
  [/\bjust\b/, "justfile"],
  [/\b(npm|pnpm|yarn|bun|make|just)\b/, "package.json"],
];

/** Where a check runs, and the project's root. */
export interface Place {
  cwd: string;
  root: string;
}

export interface Run extends Place {
  command: string;
  /** The whole environment that the check would otherwise get. */
  env: Record<string, string | undefined>;
  /** Globs of JUnit XML files, from `cwd`. */
  report?: string[];
  /** The tests that are wanted, if not all are. */
  only?: TestId[];
  /** No person chose its options, so a runner may be told to go on after a failure. */
  isDerived?: boolean;
}

/** Empty when there is no ordinary file to read. */
export function textOf(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

/** Looks for `path` from the check's folder, and then from each folder above it in the project. */
export function findUp(path: string, { cwd, root }: Place): string | undefined {
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(resolve(folder, path))) return resolve(folder, path);
    if (folder === root || folder === dirname(folder)) return undefined;
  }
}

/** The command, the scripts that it leads to and the files in `settings`: where flags may be. */
export function settingsText(run: Run, settings: string[] = []): string {
  const { command } = run;
  const scripts = SCRIPTS.flatMap(([tool, file]) => (tool.test(command) ? file : []));
  const names = [...scripts, ...(command.match(/[\w./-]+\.sh\b/g) ?? []), ...settings];
  return [command, ...names.flatMap((name) => findUp(name, run) ?? []).map(textOf)].join("\n");
}

export const isMissing = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException).code === "ENOENT";

export function checkReportSize(path: string): void {
  if (statSync(path).size > REPORT_BYTES) throw new Error(`it is over ${REPORT_BYTES >> 20} MiB`);
}
