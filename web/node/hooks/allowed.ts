// Checks are a project's own code, and run outside the client's sandbox. A client asks before it
// runs a project's hooks, but runs the user's anywhere, so those act only in folders that are allowed.

import { dirname } from "node:path";
import { stateFile } from "../state-file.ts";
import { sha256 } from "../text.ts";
import { placeInRepository } from "./folders.ts";

enum Standing {
  Allowed = "allowed",
  /** The person has said no, and needs no reminder. */
  Declined = "declined",
}

const fileOf = (folder: string) =>
  stateFile<{ folder: string; standing: Standing }>(`hooks/folders/${sha256(folder).slice(0, 32)}`);

/** The names of a project, and of those that hold it in its repository. All work trees give the same. */
function namesOf(root: string): [string, ...string[]] {
  const place = placeInRepository(root);
  if (!place) return [root];
  const names: [string, ...string[]] = [`${place.repository}:${place.path}`];
  for (let path = place.path; path !== "."; path = dirname(path)) {
    names.push(`${place.repository}:${dirname(path)}`);
  }
  return names;
}

function mark(root: string, standing: Standing): void {
  const [folder] = namesOf(root);
  fileOf(folder).write({ folder, standing });
}

export const allow = (root: string): void => mark(root, Standing.Allowed);

export const disallow = (root: string): void => mark(root, Standing.Declined);

export const isAllowed = (root: string): boolean =>
  namesOf(root).some((name) => fileOf(name).read()?.standing === Standing.Allowed);

export const isKnown = (root: string): boolean => fileOf(namesOf(root)[0]).read() !== undefined;
