// Vitest. Its sequencer is the one exported class that is handed the running instance.
import url = require("node:url");
import reports = require("./report.cjs");

interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[] };
}

/** A pair of a project and a file, before version 2. */
type Specification = { moduleId?: string; 1?: string };

interface Sequencer {
  ctx: { state: { getFiles(): (Task & { filepath: string })[]; getUnhandledErrors(): unknown[] } };
  sort(files: Specification[]): unknown;
}

const describeAll = (errors: unknown[] = []): string => errors.map(reports.describe).join("\n");

function* resultsOf(
  task: Task,
  file: string,
  names: string[],
): Generator<import("../result.ts").RawResult> {
  const { state, errors } = task.result ?? {};
  if (state === "fail" && (errors?.length || !task.tasks)) {
    yield { file, names, outcome: "failed", error: describeAll(errors) };
  } else if (!task.tasks) {
    yield { file, names, outcome: state === "pass" && !task.fails ? "passed" : "skipped" };
  }
  for (const child of task.tasks ?? []) yield* resultsOf(child, file, [...names, child.name]);
}

function reportAtExit({ state }: Sequencer["ctx"]): void {
  const report = reports.begin("vitest");
  process.once("exit", () => {
    try {
      for (const file of state.getFiles()) {
        for (const result of resultsOf(file, file.filepath, [])) report.add(result);
      }
      const error = describeAll(state.getUnhandledErrors());
      if (error) report.add({ names: ["Unhandled errors"], outcome: "failed", error });
      report.end();
    } catch {
      // Throwing here would change the exit code. The report stays unfinished.
    }
  });
}

export = function attach(folder: string): void {
  reports.restoreEnvironment();
  reports.selectByName();
  import(url.pathToFileURL(`${folder}/dist/node.js`).href)
    .then(({ BaseSequencer: { prototype } }: { BaseSequencer: { prototype: Sequencer } }) => {
      const { sort } = prototype;
      prototype.sort = function (files) {
        prototype.sort = sort;
        if (this.ctx?.state) reportAtExit(this.ctx);
        const isWanted = (file: Specification) => reports.wants(file.moduleId ?? file[1] ?? "");
        return sort.call(this, files.some(isWanted) ? files.filter(isWanted) : files);
      };
    })
    .catch(() => {});
};
