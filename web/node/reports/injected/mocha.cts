// Mocha. It takes only one reporter, so this listens to the runner's events beside it.
import reports = require("./report.cjs");

interface Runnable {
  title: string;
  file?: string;
  parent?: { file?: string };
  titlePath(): string[];
}

interface Runner {
  emit(event: string, test?: Runnable, ...rest: unknown[]): boolean;
}

interface Mocha {
  suite: { on(event: string, listener: (context: unknown, file: string) => void): void };
  grep(pattern: RegExp): void;
  loadFilesAsync(...options: unknown[]): Promise<void>;
}

const OUTCOMES = new Map<string, "passed" | "failed" | "skipped">([
  ["pass", "passed"],
  ["fail", "failed"],
  ["pending", "skipped"],
]);

function reportTests(prototype: Runner): void {
  const { emit } = prototype;
  let outermost: Runner | undefined;
  let report: ReturnType<typeof reports.begin> | undefined;
  prototype.emit = function (event, ...args) {
    if (event === "start" && !outermost) {
      reports.restoreEnvironment();
      outermost = this;
      report = reports.begin("mocha");
    }
    const [test, thrown] = args;
    const outcome = OUTCOMES.get(event);
    if (this === outermost && outcome && test?.titlePath) {
      const error = outcome === "failed" ? reports.describe(thrown) : undefined;
      report?.add({
        file: test.file ?? test.parent?.file,
        names: test.titlePath(),
        outcome,
        error,
      });
    }
    if (this === outermost && event === "end") report?.end();
    return emit.call(this, event, ...args);
  };
}

function reportLoadFailure(prototype: Mocha): void {
  const { loadFilesAsync } = prototype;
  prototype.loadFilesAsync = async function (...options) {
    prototype.loadFilesAsync = loadFilesAsync;
    reports.restoreEnvironment();
    if (reports.selection) this.grep(new RegExp(reports.selection.leafPattern));
    let file: string | undefined;
    this.suite.on("pre-require", (_, loading) => {
      file = loading;
    });
    try {
      await loadFilesAsync.apply(this, options);
    } catch (thrown) {
      const report = reports.begin("mocha");
      report.add({ file, names: [], outcome: "failed", error: reports.describe(thrown) });
      report.end();
      throw thrown;
    }
  };
}

// The environment is restored late, because Mocha starts itself again to pass flags to Node.
export = function attach(folder: string): void {
  const library = ["lib/mocha.cjs", "lib/mocha.js"]
    .map((file) => `${folder}/${file}`)
    .find(require("node:fs").existsSync);
  if (!library) return;
  const mocha: { prototype: Mocha; Runner: { prototype: Runner } } = require(library);
  reportTests(mocha.Runner.prototype);
  reportLoadFailure(mocha.prototype);
};
