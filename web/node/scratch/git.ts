// Gives the copy a repository of its own, which borrows the original's objects.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gitRecords, tryGit } from "../tree/git.ts";
import { toRaw, toText } from "../tree/paths.ts";
import { type Copy, entriesOf } from "./copy.ts";

/** Absolute paths. */
export interface GitListing {
  /** Tracked files, and the folders above them. */
  tracked: Set<string>;
  ignored: Set<string>;
}

/** Undefined if `folder` is not the top of a repository that git can read. */
export async function copyRepository(copy: Copy, folder: string): Promise<GitListing | undefined> {
  const raw = toRaw(folder);
  const ask = async (...args: string[]) => (await tryGit(raw, args)).output;
  const questions = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"];
  const answers = toText(await ask("rev-parse", ...questions)).split("\n");
  const [top, gitDir = "", commonDir = "", format] = answers;
  if (top !== folder) return undefined;
  const [own, common] = [resolve(folder, gitDir), resolve(folder, commonDir)];
  const ignoring = ["--others", "--ignored", "--exclude-standard", "--directory"];
  const [files, ignored, refs, branch, commit] = await Promise.all([
    gitRecords(raw, ["ls-files", "-z", ...(await sparseOption(raw))]),
    gitRecords(raw, ["ls-files", "-z", ...ignoring]),
    ask("for-each-ref", "--format=%(objectname) %(refname)"),
    ask("symbolic-ref", "--quiet", "HEAD"),
    ask("rev-parse", "--quiet", "--verify", "HEAD"),
  ]);

  const target = join(copy.counterpart(folder), ".git");
  for (const name of ["objects/info", "refs/heads", "refs/tags", "info", "hooks"]) {
    mkdirSync(join(target, name), { recursive: true });
  }
  writeFileSync(join(target, "objects/info/alternates"), `${join(common, "objects")}\n`);
  writeFileSync(join(target, "packed-refs"), refs, "latin1");
  writeFileSync(join(target, "HEAD"), branch ? `ref: ${branch}` : commit, "latin1");
  writeFileSync(join(target, "config"), config(join(common, "config"), format));
  const indexes = entriesOf(own).filter(({ name }) => /^(index$|sharedindex\.)/.test(name));
  for (const { name } of indexes) copy.file(join(own, name), join(target, name));
  for (const name of ["shallow", "info/exclude", "info/attributes"]) {
    if (existsSync(join(common, name))) copy.file(join(common, name), join(target, name));
  }

  const absolute = (path: string): string => resolve(folder, toText(path));
  const tracked = new Set<string>();
  for (const file of files) {
    for (let at = absolute(file); at !== folder && !tracked.has(at); at = dirname(at))
      tracked.add(at);
  }
  return { tracked, ignored: new Set(ignored.map(absolute)) };
}

/** Expanding a sparse index would write tree objects. */
async function sparseOption(directory: string): Promise<string[]> {
  const { output } = await tryGit(directory, ["config", "--bool", "index.sparse"]);
  return output.trim() === "true" ? ["--sparse"] : [];
}

/** Copied files keep their size and time but not their inode, so git is told to compare only those. */
const config = (original: string, format?: string): string => `[include]
path = ${JSON.stringify(original)}
[core]
repositoryformatversion = ${format === "sha256" ? "1\n[extensions]\nobjectformat = sha256" : "0"}
[core]
bare = false
fsmonitor = false
checkStat = minimal
trustctime = false
[gc]
auto = 0
[maintenance]
auto = false
`;

/** Inside a git hook these are set, and would lead a check to the original's repository. */
export function redirectGitVariables(copy: Copy): void {
  const places = {
    GIT_WORK_TREE: "",
    GIT_DIR: ".git",
    GIT_COMMON_DIR: ".git",
    GIT_INDEX_FILE: ".git/index",
    GIT_OBJECT_DIRECTORY: ".git/objects",
  };
  for (const [name, path] of Object.entries(places)) {
    if (process.env[name]) copy.env[name] = join(copy.to, path);
  }
}
