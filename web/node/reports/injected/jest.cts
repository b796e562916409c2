// Jest. It hands all results to its sequencer, which keeps their timings for the next run.
import modules = require("node:module");
import reports = require("./report.cjs");

interface FileResult {
  testFilePath: string;
  testExecError?: unknown;
  failureMessage?: string | null;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failing?: boolean;
    failureMessages: string[];
  }[];
}

interface Sequencer {
  sort(tests: { path: string }[]): unknown;
  cacheResults(tests: unknown, results: { testResults: FileResult[] }): unknown;
}

/** Each depends on the next, so this path also holds where packages are not hoisted. */
const TO_SEQUENCER = ["@jest/core", "jest-config", "@jest/test-sequencer"];

function write(files: FileResult[]): void {
  const report = reports.begin("jest");
  for (const { testFilePath: file, testExecError, failureMessage, testResults } of files) {
    if (testExecError) {
      report.add({ file, names: [], outcome: "failed", error: failureMessage ?? undefined });
    }
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      const names = [...ancestorTitles, title];
      if (status === "failed") {
        report.add({ file, names, outcome: "failed", error: failureMessages.join("\n") });
      } else {
        report.add({
          file,
          names,
          outcome: status === "passed" && !failing ? "passed" : "skipped",
        });
      }
    }
  }
  report.end();
}

export = function attach(folder: string): void {
  reports.restoreEnvironment();
  const sequencer = TO_SEQUENCER.reduce(
    (from, name) => modules.createRequire(from).resolve(name),
    `${folder}/package.json`,
  );
  const prototype: Sequencer = require(sequencer).default.prototype;
  const { cacheResults, sort } = prototype;
  reports.selectByName();
  prototype.sort = function (tests) {
    const wanted = tests.filter(({ path }) => reports.wants(path));
    return sort.call(this, wanted.length > 0 ? wanted : tests);
  };
  prototype.cacheResults = function (tests, results) {
    write(results.testResults);
    return cacheResults.call(this, tests, results);
  };
};
