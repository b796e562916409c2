// Which of a project's files a reflection may read, and so send to a model.

import { realpath } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { readText } from "../checks/local-project.ts";
import { redact } from "../processes/secrets.ts";
import { ifReachable } from "../tree/files.ts";
import { tryGit } from "../tree/git.ts";
import { toRaw } from "../tree/paths.ts";

/**
 * Null for a file that is outside the project, hidden, or ignored by git, as files of secrets usually
 * are. The core checks the path as written. This checks where it leads, through any links.
 */
export async function readVisible(root: string, path: string): Promise<string | null> {
  const file = await ifReachable(realpath(join(root, path)));
  if (!file) return null;
  const top = await realpath(root);
  const inside = relative(top, file);
  if (inside.split(sep).some((step) => step.startsWith("."))) return null;
  // The second question is for a file in a submodule, which has ignore rules of its own.
  if ((await isIgnored(top, inside)) || (await isIgnored(dirname(file), basename(file))))
    return null;
  const text = await readText(file);
  return text && redact(text);
}

async function isIgnored(folder: string, path: string): Promise<boolean> {
  // The "./" keeps git from reading a leading colon as a pathspec's magic.
  const input = `./${toRaw(path)}\0`;
  const { output } = await tryGit(toRaw(folder), ["check-ignore", "--stdin", "-z"], input);
  return output !== "";
}
