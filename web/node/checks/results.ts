// Keeps each run's lists of tests and findings, so that only their names and some failures are journalled.

import type { Findings, TestId, TestReport } from "../../../pkg/types.js";
import { redactJson } from "../processes/secrets.ts";
import type { Reports, Findings as TextFindings } from "../reports/index.ts";
import { sha256 } from "../text.ts";
import { SnapshotStore } from "../tree/snapshot-store.ts";
import type { ProjectTree } from "./project-tree.ts";

const LISTED = 500;

const open = ({ top, stateDir }: ProjectTree) => SnapshotStore.open(top, stateDir);

/** Without the list, the core goes by counts. */
async function keep(tree: ProjectTree, tests: TestId[]): Promise<string> {
  const list = tests.map(({ file, name }) => JSON.stringify({ file, name })).sort();
  const id = sha256(list.join()).slice(0, 32);
  await open(tree)
    .then((store) => store.save(`tests-${id}`, list))
    .catch(() => {});
  return id;
}

export async function reportOf(
  tree: ProjectTree,
  { tests, problem, canSelect }: Reports,
  only: TestId[] | undefined,
): Promise<TestReport | undefined> {
  if (!tests?.length) return problem ? { failures: [], problem } : undefined;
  const failures = tests
    .filter(({ outcome }) => outcome === "failed")
    .slice(0, LISTED)
    .map(({ file, name, error = "" }) => ({ file, name, error }));
  // A list with a part missing would show tests as gone.
  if (problem) return { failures, problem };
  const ran = tests.filter(({ name, outcome }) => name && outcome !== "skipped");
  const passed = only?.filter(({ file, name }) => {
    const runs = ran.filter((test) => test.name === name && test.file === (file ?? undefined));
    return runs.length > 0 && runs.every(({ outcome }) => outcome === "passed");
  });
  return { id: await keep(tree, ran), ran: ran.length, failures, can_select: canSelect, passed };
}

/** For a check that failed. */
export async function findingsOf(
  tree: ProjectTree,
  { tests = [] }: Reports,
  { results, counted, areLocated, isCutShort }: TextFindings,
): Promise<Findings | undefined> {
  const failed = tests.filter(({ outcome }) => outcome === "failed");
  const all = failed.length > 0 ? failed : redactJson(results);
  if (all.length === 0) return undefined;
  return {
    id: await keep(tree, all),
    count: failed.length || Math.min(counted, 2 ** 31),
    are_located: failed.length > 0 || areLocated,
    is_cut_short: isCutShort,
  };
}

export async function missingTests(
  tree: ProjectTree,
  before: string,
  after: string,
): Promise<TestId[]> {
  const store = await open(tree);
  const [ran, runs] = await Promise.all(
    [before, after].map((id) => store.load<string[]>(`tests-${id}`)),
  );
  if (!ran || !runs) throw new Error("the list of that run's tests is no longer kept");
  const present = new Set(runs);
  return ran
    .filter((test) => !present.has(test))
    .slice(0, LISTED)
    .map((test) => JSON.parse(test));
}
