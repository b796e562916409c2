import { createHash } from "node:crypto";
import { posix } from "node:path";
import { BadInput } from "../errors.ts";
import { gitRecords, splitRecord, tryGit } from "./git.ts";
import type { RawPath } from "./paths.ts";
import { outsideCaches, refusePastLimit, SKIPPED_NAMES } from "./skipped.ts";
import { type Listing, MODE, type Version } from "./snapshot.ts";
import type { Candidate, Survey } from "./survey.ts";

export interface Repository {
  /** The directory of interest, which is `prefix` below the repository's `top`. */
  directory: RawPath;
  top: RawPath;
  prefix: RawPath;
  algorithm: string;
  /** Absent before the first commit. */
  commit?: string;
  /** False where the file system's executable bits mean nothing. */
  trustsModes: boolean;
  /** Expanding a sparse index writes tree objects, so it must be read as it is. */
  sparseIndex: boolean;
}

/**
 * Undefined when git is missing, or has no repository that looks after this directory.
 * Throws if git refuses it, as it does a repository that belongs to another user.
 */
export async function findRepository(directory: RawPath): Promise<Repository | undefined> {
  const questions = ["--is-inside-work-tree", "--show-object-format", "--show-cdup"];
  // Starting git costs more than its answers. Without a commit, it still gives the first three.
  const [place, config] = await Promise.all([
    tryGit(directory, ["rev-parse", ...questions, "--quiet", "--verify", "HEAD"]),
    tryGit(directory, ["config", "--bool", "--get-regexp", "^(core.filemode|index.sparse)$"]),
  ]);
  const [inside, algorithm = "", wayUp = "", head] = place.output.split("\n");
  // Of several values for a name, the last counts.
  const setting = (name: string) =>
    config.output
      .split("\n")
      .findLast((line) => line.startsWith(name))
      ?.slice(name.length + 1);
  // The setting's name is in every translation of the refusal.
  if (place.failure?.includes("safe.directory")) {
    throw new BadInput(`git refuses this folder:\n${place.failure}`);
  }
  if (inside !== "true") return undefined;
  const top = posix.resolve(directory, wayUp);
  const prefix = posix.relative(top, directory);
  if (prefix) {
    const ignored = await tryGit(
      top,
      ["check-ignore", "--no-index", "-z", "--stdin"],
      `./${prefix}\0`,
    );
    if (ignored.output) return undefined;
  }
  return {
    directory,
    top,
    prefix,
    algorithm,
    commit: head || undefined,
    trustsModes: setting("core.filemode") !== "false",
    sparseIndex: setting("index.sparse") === "true",
  };
}

export async function listCommit(directory: RawPath, commit: string): Promise<Listing> {
  const records = await gitRecords(directory, ["ls-tree", "-r", "-z", commit]);
  return records.flatMap((record): Listing => {
    const { fields, path } = splitRecord(record);
    const version = fileVersion(fields[0], fields[2]);
    return version ? [[path, version]] : [];
  });
}

/** The submodules of a commit, each with the commit that it is pinned to. */
export async function listSubmodules(
  directory: RawPath,
  commit: string,
): Promise<[RawPath, string][]> {
  const records = await gitRecords(directory, ["ls-tree", "-r", "-d", "-z", commit]);
  return records
    .map(splitRecord)
    .filter(({ fields }) => fields[0] === MODE.submodule)
    .map(({ fields, path }) => [path, String(fields[2])]);
}

export async function surveyRepository(
  { directory, commit, algorithm, sparseIndex }: Repository,
  counts: (path: RawPath) => boolean,
): Promise<Survey> {
  // Git knows the empty tree without storing it.
  const base = commit ?? createHash(algorithm).update("tree 0\0").digest("hex");
  const skips = SKIPPED_NAMES.map((name) => `--exclude=${name}`);
  const diffOptions = ["-z", "--relative", "--no-renames", "--ignore-submodules=dirty"];
  const [index, differences, others] = await Promise.all([
    gitRecords(directory, [
      "ls-files",
      "-z",
      "-v",
      "--stage",
      ...(sparseIndex ? ["--sparse"] : []),
    ]),
    gitRecords(directory, ["diff-index", ...diffOptions, base, "--", "."]),
    gitRecords(directory, ["ls-files", "-z", "--others", "--exclude-standard", ...skips]),
  ]);
  const candidates = new Map<RawPath, Candidate>();
  const nested = new Set<RawPath>();

  for (const record of index) {
    // Git answers for plain entries, but never looks at assume-unchanged or skip-worktree ones.
    if (record.startsWith("H ") && !record.startsWith(MODE.submodule, 2)) continue;
    const { fields, path } = splitRecord(record);
    const [tag, mode, id] = fields;
    if (mode === MODE.submodule) nested.add(path);
    const committed = fileVersion(mode, id);
    candidates.set(path, { path, tracked: true, committed, sparse: tag?.toUpperCase() === "S" });
  }

  for (let at = 0; at < differences.length; at += 2) {
    const [header = "", path = ""] = differences.slice(at, at + 2);
    const [oldMode, newMode, oldId] = header.slice(1).split(" ");
    if (newMode === MODE.submodule) nested.add(path);
    const committed = fileVersion(oldMode, oldId);
    candidates.set(path, { path, tracked: true, committed, deleted: newMode === MODE.absent });
  }

  const untracked = outsideCaches(directory, others.filter(counts));
  refusePastLimit(directory, untracked.length);
  for (const path of untracked) {
    if (path.endsWith("/")) nested.add(path.slice(0, -1));
    else candidates.set(path, { path, tracked: false, committed: candidates.get(path)?.committed });
  }
  return {
    candidates: [...candidates.values()].filter(({ path }) => counts(path)),
    nested: [...nested].filter(counts),
  };
}

/**
 * The ids that `git add` would give these files, after line-ending conversion and clean filters.
 * A file that git cannot convert has none.
 */
export async function convertedIds(
  { top, prefix }: Repository,
  paths: RawPath[],
): Promise<(string | undefined)[]> {
  const lines = paths.map((path) => `${quote(posix.join(prefix, path))}\n`);
  const ids: (string | undefined)[] = [];
  while (ids.length < lines.length) {
    const input = lines.slice(ids.length).join("");
    const { output } = await tryGit(top, ["hash-object", "--stdin-paths"], input);
    for (const id of output.split("\n").slice(0, -1)) ids.push(id);
    // Git stops at the first file that fails, so carry on after it.
    if (ids.length < lines.length) ids.push(undefined);
  }
  return ids;
}

/** `hash-object` has no `-z`, and reads C-style quoting. */
function quote(path: RawPath): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${path.replace(/[^\w./-]/g, octal)}"`;
}

function fileVersion(mode = MODE.absent, id = ""): Version | undefined {
  return [MODE.file, MODE.executable, MODE.symlink].includes(mode) ? { mode, id } : undefined;
}
