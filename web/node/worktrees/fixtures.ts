// Fingerprints skip folders such as `node_modules` by name. But a project can keep one as test data.
import { existsSync } from "node:fs";
import { gitRecords } from "../tree/git.ts";
import { onDisk, type RawPath, toRaw } from "../tree/paths.ts";
import { SKIPPED_NAMES } from "../tree/skipped.ts";

/** What these hold is only ever a by-product of running something. */
const NEVER_DATA =
  /(^|\/)(\.DS_Store|\.git|__pycache__|\.\w+_cache|\.hypothesis|\.nyc_output)(\/|$)/;
/** Each package manager leaves one of these in a folder that it has filled. */
const INSTALL_MARKS = [
  ".package-lock.json",
  ".modules.yaml",
  ".yarn-integrity",
  ".yarn-state.yml",
  ".bin",
];
const TEST_DATA = /(^|\/)_*(tests?|specs?|fixtures?|testdata|test[-_]data|mocks?)_*\//i;

/** Which part of the path is the first with such a name, or -1. */
export const skippedAt = (path: RawPath): number =>
  path.split("/").findIndex((part) => SKIPPED_NAMES.includes(part));

/** The untracked files in such folders that git does not ignore, and that no tool has put there. */
export async function skippedWork(top: string, prefix: string): Promise<RawPath[]> {
  const [root, project] = [toRaw(top), toRaw(prefix)];
  const others = await gitRecords(root, ["ls-files", "-z", "--others", "--exclude-standard"]);
  return others.filter((path) => {
    const parts = path.split("/");
    const at = skippedAt(path);
    if (at < 0 || NEVER_DATA.test(path) || path.endsWith("/")) return false;
    const parent = parts
      .slice(0, at)
      .map((part) => `${part}/`)
      .join("");
    const has = (...names: string[]) => existsSync(onDisk(root, parent, ...names));
    if (parts[at] !== "node_modules") return TEST_DATA.test(parent);
    if (INSTALL_MARKS.some((mark) => has("node_modules", mark))) return false;
    return TEST_DATA.test(parent) || !(["", project].includes(parent) || has("package.json"));
  });
}
