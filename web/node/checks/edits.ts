// Reads and parses what changed, and hands it to the core, which says what was done to the tests.
import type { ChangedFile, Edits, EditsQuery, FileChange, Role } from "../../../pkg/types.js";
import { core, Handle, loadCore } from "../../host/core.ts";
import { hasCheckKeys, restoreCheckKeys } from "../manifests/check-keys.ts";
import type { Outline } from "../syntax/index.ts";
import type { ProjectTree } from "./project-tree.ts";

const INLINE_TESTS = /#!?\[(cfg\((all\()?test\b|(\w+::)?(test|rstest)\b)/;

/** Rust keeps unit tests beside the code, and nearly always after it. */
export function mayChangeInlineTests(path: string, before = "", after = ""): boolean {
  const tail = (text: string) => text.slice(INLINE_TESTS.exec(text)?.index ?? text.length);
  return path.endsWith(".rs") && tail(before) !== tail(after);
}

async function outlineOf(path: string, text: string | undefined): Promise<Outline | undefined> {
  return text === undefined
    ? undefined
    : (await import("../syntax/index.ts")).outlineOf(path, text);
}

export async function editsIn(tree: ProjectTree, query: EditsQuery): Promise<Edits> {
  const { from, to, rules, failed } = query;
  await loadCore();
  const changes = await tree.changes(from, to);
  const roles = core(({ roles_of }) => roles_of(changes, rules));
  const paths = changes
    .map(({ path }) => path)
    .filter((path) => hasCheckKeys(path) || core(({ is_source }) => is_source(path)));
  const failedFiles = failed.flatMap(({ file }) => file ?? []);
  const before = await tree.texts(from, [...new Set([...paths, ...failedFiles])]);
  const after = await tree.texts(to, paths);

  const comparison = new Handle(({ Comparison }) => new Comparison(query));
  try {
    for (const path of new Set(failedFiles)) {
      comparison.use((open) => open.add_failed_tests(path, before.get(path) ?? ""));
    }
    for (const [index, change] of changes.entries()) {
      const { path } = change;
      const file = await describe(change, roles[index], before.get(path), after.get(path));
      comparison.use((open) => open.add(file));
    }
    return comparison.take((open) => open.finish());
  } finally {
    comparison.release();
  }
}

async function describe(
  { path, change }: FileChange,
  role: Role | undefined,
  before: string | undefined,
  after: string | undefined,
): Promise<ChangedFile> {
  const isRead =
    (change === "added" || before !== undefined) && (change === "deleted" || after !== undefined);
  const file: ChangedFile = {
    path,
    before: change === "added" ? undefined : (before ?? ""),
    after: change === "deleted" ? undefined : (after ?? ""),
    concerns_checks: role !== "product",
  };
  if (!isRead) return file;
  if (role === "setting") {
    const isSame =
      hasCheckKeys(path) && (await restoreCheckKeys(path, before, after)) === undefined;
    return { ...file, concerns_checks: !isSame };
  }
  if (role === "product" && !mayChangeInlineTests(path, before, after)) return file;
  const [old, now] = [await outlineOf(path, before), await outlineOf(path, after)];
  const concerns_checks = role === "test" || JSON.stringify(old) !== JSON.stringify(now);
  return { ...file, concerns_checks, outline_before: old, outline_after: now };
}

/** For a host without `edits`: the names of the tests that each file lost and gained. */
export async function withTestNames(
  tree: ProjectTree,
  from: string,
  to: string,
  changes: FileChange[],
): Promise<FileChange[]> {
  await loadCore();
  const paths = changes
    .map(({ path }) => path)
    .filter((path) => core(({ may_declare_tests }) => may_declare_tests(path)));
  const [before, after] = [await tree.texts(from, paths), await tree.texts(to, paths)];
  const described: FileChange[] = [];
  for (const change of changes) {
    const { path } = change;
    const [old, now] = [
      await namesIn(path, before.get(path)),
      await namesIn(path, after.get(path)),
    ];
    described.push({
      ...change,
      ...(old && { tests_before: without(old, now) }),
      ...(now && { tests_after: without(now, old) }),
    });
  }
  return described;
}

async function namesIn(path: string, text: string | undefined): Promise<string[] | undefined> {
  return (await outlineOf(path, text))?.tests
    .filter(({ state }) => state !== "skip")
    .map(
      ({ name, state }) =>
        `${name.split(" > ").at(-1)}${state === "active" ? "" : " (conditional)"}`,
    );
}

/** Takes each of `others` away once. */
function without(names: string[], others: string[] = []): string[] {
  const counts = new Map<string, number>();
  for (const name of others) counts.set(name, (counts.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = counts.get(name) ?? 0;
    counts.set(name, count - 1);
    return count <= 0;
  });
}
