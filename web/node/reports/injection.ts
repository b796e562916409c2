// Asks runners for reports through the environment, and reads what they leave.
//
// The files of injected/ are copied to a temporary folder and write their reports beside
// themselves, because some task runners pass on NODE_OPTIONS but no variable of ours.
import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { messageOf } from "../../host/errors.ts";
import { packageFile } from "../runtime/package.ts";
import { bunOptions, readBunReport } from "./bun.ts";
import { checkReportSize, isMissing, type Run, settingsText } from "./files.ts";
import { PYTEST_XML, preparePytest, readPytestXml } from "./pytest.ts";
import type { RawResult, Reading } from "./result.ts";
import { selectionOf } from "./select.ts";

const INJECTED = packageFile("dist/node/reports/injected");
/** A default that our value would displace, or a sandbox in which Node could not read the preload. */
const RESISTS_PRELOAD = /NODE_OPTIONS *\?=|\{NODE_OPTIONS:?[-=][^}]|--(experimental-)?permission\b/;
const UNFINISHED = "the runner ended before it was complete";

function nodeOptions(run: Run, folder: string): string | undefined {
  if (RESISTS_PRELOAD.test(`${settingsText(run)}\n${run.env.NODE_OPTIONS}`)) return undefined;
  const preload = join(folder, "preload.cjs");
  // Scripts that expand the variable inside quotes of their own cope best with none.
  return `--require=${/[\s"\\]/.test(preload) ? JSON.stringify(preload) : preload}`;
}

/** Fills `folder`, and returns the variables that make runners report into it. */
export async function inject(run: Run, folder: string): Promise<Record<string, string>> {
  const files = (await readdir(INJECTED)).filter((name) => /\.(cjs|py)$/.test(name));
  await Promise.all(files.map((name) => copyFile(join(INJECTED, name), join(folder, name))));
  const wanted = {
    NODE_OPTIONS: nodeOptions(run, folder),
    BUN_OPTIONS: bunOptions(run, folder),
    ...(await preparePytest(run, folder)),
  };
  const additions: Record<string, string> = {};
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(wanted)) {
    if (!value) continue;
    const existing = run.env[name] ?? "";
    const separator = name === "PYTHONPATH" ? delimiter : " ";
    additions[name] = existing ? separator + value : value;
    env[name] = existing + additions[name];
  }
  await writeFile(join(folder, "environment.json"), JSON.stringify(additions));
  const selection = run.only ? selectionOf(run.only, run) : null;
  await writeFile(join(folder, "selection.json"), JSON.stringify(selection));
  if (run.isDerived) await writeFile(join(folder, "keep-going"), "");
  return env;
}

async function readJsonLines(path: string): Promise<RawResult[]> {
  checkReportSize(path);
  const lines = (await readFile(path, "utf8")).trimEnd().split("\n");
  if (lines.pop() !== '"end"') throw new Error(UNFINISHED);
  return lines.map((line) => JSON.parse(line));
}

/** One reading for each process that began a report. */
export async function readInjected(run: Run, folder: string): Promise<Reading[]> {
  const readings: Reading[] = [];
  async function read(runner: string, results: Promise<RawResult[]>, canSelect = false) {
    try {
      readings.push({ results: await results, canSelect });
    } catch (error) {
      const cause = isMissing(error) ? UNFINISHED : messageOf(error);
      readings.push({ problem: `The report of ${runner} cannot be read: ${cause}.` });
    }
  }
  for (const name of (await readdir(folder)).sort()) {
    const path = join(folder, name);
    const runner = /\.([\w-]+)\.jsonl$/.exec(name)?.[1];
    // Only our own listeners, which write these, read the selection.
    if (runner) await read(runner.replace("-", ":"), readJsonLines(path), true);
    else if (name.endsWith(".bun.json")) await read("bun", readBunReport(path));
    else if (name === PYTEST_XML) await read("pytest", readPytestXml(path, run));
  }
  return readings;
}
