import { sha256 } from "../text.ts";
import type { RawPath } from "./paths.ts";

export const MODE = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
  absent: "000000",
};

/** A file's content as git would record it. */
export interface Version {
  mode: string;
  id: string;
  /** For a file that was hashed: its bytes as they lay on disk, before git's conversions. */
  content?: Content;
}

export interface Content {
  id: string;
  size: number;
  /** Why the bytes are not in the state folder, if they are not. */
  notKept?: string;
}

export interface StoredFile {
  /** For a symlink, its target. */
  bytes: Uint8Array;
  mode: "file" | "executable" | "symlink";
}

/** A file that differs from its layer's commit. */
export interface Override {
  path: RawPath;
  tracked: boolean;
  committed?: Version;
  current?: Version;
}

/** One repository or plain folder. Every path in it is relative to the work tree's root. */
export interface Layer {
  folder: RawPath;
  commit?: string;
  overrides: Override[];
}

export type Listing = [RawPath, Version][];

export const sameContent = (a?: Version, b?: Version): boolean =>
  a?.id === b?.id && a?.mode === b?.mode;

/** A fingerprint is the sum of these, so one file can be swapped without visiting the rest. */
export function fileHash(path: RawPath, version?: Version): bigint {
  return version ? BigInt(`0x${sha256(`${version.mode} ${version.id} ${path}`)}`) : 0n;
}

export const toFingerprint = (sum: bigint): string =>
  BigInt.asUintN(256, sum).toString(16).padStart(64, "0");
