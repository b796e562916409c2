import { realpath } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { readText } from "../checks/local-project.ts";
import { redact } from "../processes/secrets.ts";
import { ifReachable } from "../tree/files.ts";

/** The core refuses a path that leaves the project or is hidden. A link must not get round that. */
export async function readVisible(root: string, path: string): Promise<string | null> {
  const file = await ifReachable(realpath(join(root, path)));
  if (!file) return null;
  const steps = relative(await realpath(root), file).split(sep);
  const text = steps.some((step) => step.startsWith(".")) ? null : await readText(file);
  return text && redact(text);
}
