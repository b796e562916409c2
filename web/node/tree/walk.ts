import { readdir } from "node:fs/promises";
import { ifReachable } from "./files.ts";
import { onDisk, type RawPath, within } from "./paths.ts";
import { CACHE_MARKERS, refusePastLimit, SKIPPED_NAMES } from "./skipped.ts";
import type { Survey } from "./survey.ts";

/** Surveys a directory that git knows nothing about. */
export async function walk(
  directory: RawPath,
  counts: (path: RawPath) => boolean,
): Promise<Survey> {
  const survey: Survey = { candidates: [], nested: [] };
  const folders = [""];
  for (const folder of folders) {
    const reading = readdir(onDisk(directory, folder), { withFileTypes: true, encoding: "latin1" });
    const entries = (await ifReachable(reading)) ?? [];
    if (folder && entries.some(({ name }) => CACHE_MARKERS.includes(name))) continue;
    if (folder && entries.some(({ name }) => name === ".git")) {
      survey.nested.push(folder);
      continue;
    }
    for (const entry of entries) {
      const path = within(folder, entry.name);
      if (SKIPPED_NAMES.includes(entry.name) || !counts(path)) continue;
      if (entry.isDirectory()) folders.push(path);
      else survey.candidates.push({ path, tracked: false });
    }
    refusePastLimit(directory, survey.candidates.length);
  }
  return survey;
}
