import type { RawPath } from "./paths.ts";
import type { Version } from "./snapshot.ts";

/** A file that may differ from the commit. */
export interface Candidate {
  path: RawPath;
  tracked: boolean;
  committed?: Version;
  /** Git calls it deleted, though the path may still lead somewhere, as through a symlink. */
  deleted?: boolean;
  /** Left out of a sparse checkout, so being absent is no change. */
  sparse?: boolean;
}

/** What a first look at a directory found, relative to that directory. */
export interface Survey {
  candidates: Candidate[];
  /** Submodules and nested repositories, which need a survey of their own. */
  nested: RawPath[];
}
