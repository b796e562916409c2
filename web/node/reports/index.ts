// Collects a result for each test that a check runs.
//
// Call `collectReports` before the check, run the command it returns with its variables added, pass
// all output to `onOutput`, and then call `finish`. It judges nothing, and writes nothing to the
// project. It changes how a check runs in two ways only: Go gains `-v`, and a derived pytest goes on
// after a failure. Where it cannot ask safely, there is no report.
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf } from "../../host/errors.ts";
import { redactJson } from "../processes/secrets.ts";
import { cargoReader } from "./cargo.ts";
import type { Run } from "./files.ts";
import { findingsReader, identities, type RawFindings } from "./findings.ts";
import { goReader, verboseGoTest } from "./go.ts";
import { inject, readInjected } from "./injection.ts";
import { type Stream, splitLines } from "./lines.ts";
import { watchNamedReports, withoutRepeats } from "./named.ts";
import { normalizer, type Reading, type TestResult } from "./result.ts";
import { withSelection } from "./select.ts";

export type { TestResult };

export interface Reports {
  /** Undefined when no runner reported. Beside a `problem`, it may be incomplete. */
  tests?: TestResult[];
  /** Why a report that was named or begun cannot be read. */
  problem?: string;
  /** Its runner can be told to run just some of the tests. */
  canSelect?: boolean;
}

export interface Findings extends Omit<RawFindings, "results"> {
  results: { file?: string; name: string }[];
}

export interface ReportCollector {
  /** The check's own, but for the `-v` and the selection of a plain `go test` or `cargo test`. */
  command: string;
  /** To add to the check's environment. */
  env: Record<string, string>;
  onOutput(stream: Stream, bytes: Uint8Array): void;
  /** Removes the temporary files, so call it however the check ended. It never throws. */
  finish(): Promise<Reports>;
  /** Call after `finish`, for a check that failed. */
  findings(): Findings;
}

const PROBLEMS_SHOWN = 3;

export async function collectReports(check: Run): Promise<ReportCollector> {
  const run = { ...check, cwd: resolve(check.cwd), root: resolve(check.root) };
  const problems: string[] = [];
  async function attempt<T>(step: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      problems.push(`Test reports cannot be collected: ${messageOf(error)}.`);
      return undefined;
    }
  }

  const goCommand = verboseGoTest(run.command);
  const reader = goCommand ? goReader(run) : cargoReader(run);
  const findings = findingsReader();
  const linesOf = (stream: Stream) =>
    splitLines((line) => {
      reader.onLine(stream, line);
      findings.onLine(stream, line);
    });
  const streams = { stdout: linesOf("stdout"), stderr: linesOf("stderr") };
  const command = goCommand ?? run.command;
  let canSelect = withSelection(command, []) !== undefined;
  // Any other runner under `go test` was started by a test.
  const folder = goCommand
    ? undefined
    : await attempt(async () => mkdtemp(join(await realpath(tmpdir()), "afterturn-reports-")));
  const env = folder ? await attempt(() => inject(run, folder)) : undefined;
  const { report } = run;
  const readNamed = report?.length
    ? await attempt(() => watchNamedReports(report, run))
    : undefined;

  async function readAll(): Promise<TestResult[] | undefined> {
    streams.stdout.end();
    streams.stderr.end();
    const own: Reading[] = [reader.finish(), ...(folder ? await readInjected(run, folder) : [])];
    canSelect ||= own.some((reading) => reading.canSelect);
    const readings = [...own, ...withoutRepeats((await readNamed?.()) ?? [], own)];
    problems.push(...readings.flatMap(({ problem }) => problem ?? []));
    if (!readings.some(({ results }) => results)) return undefined;
    // Report files bypass the redaction of output. It comes first, as a cut could split a secret.
    return redactJson(readings.flatMap(({ results }) => results ?? [])).map(
      normalizer(run.root, folder),
    );
  }

  return {
    command: (run.only && withSelection(command, run.only)) ?? command,
    env: env ?? {},
    onOutput: (stream, bytes) => streams[stream].write(bytes),
    async finish() {
      const tests = await attempt(readAll);
      if (folder) await rm(folder, { recursive: true, force: true }).catch(() => {});
      const problem = [...new Set(problems)].slice(0, PROBLEMS_SHOWN).join(" ");
      const selects = tests && canSelect && { canSelect };
      return { ...(tests && { tests }), ...(problem && { problem }), ...selects };
    },
    findings() {
      const { results, ...rest } = findings.finish();
      return { ...rest, results: identities(results.map(normalizer(run.root, folder))) };
    },
  };
}
