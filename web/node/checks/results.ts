// Keeps the list of tests that each run ran, so that only its name and its failures are journalled.
import type { TestId, TestReport } from "../../../pkg/types.js";
import type { Reports } from "../reports/index.ts";
import { sha256 } from "../tree/snapshot.ts";
import { SnapshotStore } from "../tree/snapshot-store.ts";
import type { ProjectTree } from "./project-tree.ts";

const LISTED = 500;

const open = ({ top, stateDir }: ProjectTree) => SnapshotStore.open(top, stateDir);

export async function reportOf(
  tree: ProjectTree,
  { tests, problem }: Reports,
): Promise<TestReport | undefined> {
  if (!tests?.length) return problem ? { failures: [], problem } : undefined;
  const failures = tests
    .filter(({ outcome }) => outcome === "failed")
    .slice(0, LISTED)
    .map(({ file, name, error = "" }) => ({ file, name, error }));
  // A list with a part missing would show tests as gone.
  if (problem) return { failures, problem };
  const ran = tests
    .filter(({ name, outcome }) => name && outcome !== "skipped")
    .map(({ file, name }) => JSON.stringify({ file, name }))
    .sort();
  const id = sha256(ran.join()).slice(0, 32);
  // Without the list, the core goes by counts.
  await open(tree)
    .then((store) => store.save(`tests-${id}`, ran))
    .catch(() => {});
  return { id, ran: ran.length, failures };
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
