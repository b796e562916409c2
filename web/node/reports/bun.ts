// Bun's own JUnit reporter, which leaves its text as it is.
import { join, resolve } from "node:path";
import { type Run, settingsText, textOf } from "./files.ts";
import { readJunit } from "./junit.ts";
import type { RawResult } from "./result.ts";

/** Undefined unless the check uses Bun and chooses no reporter itself. */
export function bunOptions(run: Run, folder: string): string | undefined {
  const text = `${settingsText(run, ["bunfig.toml"])}\n${run.env.BUN_OPTIONS}`;
  // BUN_OPTIONS has no quoting that a path survives.
  if (!/\bbun\b/.test(text) || /reporter|--dots/.test(text) || /[\s"'\\]/.test(folder)) return;
  const report = join(folder, "latest.bun.xml");
  return `--reporter=junit --reporter-outfile=${report} --preload=${join(folder, "bun.cjs")}`;
}

/** `path` is the record that the preload keeps of a run. The report lies beside it. */
export async function readBunReport(path: string): Promise<RawResult[]> {
  const { cwd }: { cwd: string } = JSON.parse(textOf(path));
  const cases = await readJunit(path.replace(/json$/, "xml"));
  return cases.map(({ file, suites, name, outcome, error }) => ({
    file: file && resolve(cwd, file),
    // The outermost suite is the file.
    names: name === "(unhandled error)" ? [] : [...suites.slice(1), name],
    outcome,
    error,
  }));
}
