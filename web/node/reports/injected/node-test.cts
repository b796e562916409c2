// node:test. Listens to the stream of events that its reporters read.
import EventEmitter = require("node:events");
import path = require("node:path");
import reports = require("./report.cjs");

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  details?: { type?: string; error?: { failureType?: string; cause?: unknown } };
}

const STDERR_CHARACTERS = 8_000;

function listen(stream: EventEmitter): void {
  // To select, each file's process needs the preload too, and restores its own environment.
  if (!reports.selection || !process.execArgv.includes("--test")) reports.restoreEnvironment();
  const report = reports.begin("node-test");
  const cwd = process.cwd();
  const names: string[] = [];
  const stderr = new Map<string, string>();

  function record(event: TestEvent, outcome: "passed" | "failed"): void {
    const { file, name, nesting, details } = event;
    const failure = details?.error;
    const error = failure && reports.describe(failure.cause ?? failure);
    // A file stands in for its tests when it has none, or when its process fails.
    if (nesting === 0 && file === path.resolve(cwd, name)) {
      if (!failure || failure.failureType === "subtestsFailed") return;
      report.add({ file, names: [], outcome, error: stderr.get(file) ?? error });
      return;
    }
    if (details?.type === "suite" && (!failure || failure.failureType === "subtestsFailed")) return;
    const isSkipped = [event.skip, event.todo, !failure && event.expectFailure].some(
      (mark) => mark !== undefined && mark !== false,
    );
    const full = [...names.slice(0, nesting), name];
    report.add({ file, names: full, outcome: isSkipped ? "skipped" : outcome, error });
  }

  stream.on("test:start", ({ name, nesting }: TestEvent) => names.splice(nesting, Infinity, name));
  stream.on("test:pass", (event: TestEvent) => record(event, "passed"));
  stream.on("test:fail", (event: TestEvent) => record(event, "failed"));
  stream.on("test:stderr", (event: { file: string; message: string }) => {
    const file = path.resolve(cwd, event.file);
    const text = `${stderr.get(file) ?? ""}${event.message.trimEnd()}\n`;
    stderr.set(file, text.slice(-STDERR_CHARACTERS));
  });
  // Node ends a run that has tests pending in an exit handler of its own, which must come first.
  process.nextTick(() => process.once("exit", report.end));
}

export = function attach(): void {
  // This process runs one file for a `node --test`, which has all of its events.
  if (process.env.NODE_TEST_CONTEXT) {
    reports.restoreEnvironment();
    if (!reports.wants(process.argv[1] ?? "")) process.exit(0);
    return;
  }
  // The runner starts each file's process with its own options.
  if (reports.selection && process.execArgv.includes("--test")) {
    process.execArgv.push(`--test-name-pattern=${reports.selection.pattern}`);
  }
  // Nothing exports the stream, but every emitter passes through `init` when it is made.
  const emitters = EventEmitter as unknown as { init(this: EventEmitter, options: unknown): void };
  const { init } = emitters;
  let isListening = false;
  emitters.init = function (options) {
    init.call(this, options);
    if (isListening || this.constructor?.name !== "TestsStream") return;
    isListening = true;
    listen(this);
  };
};
