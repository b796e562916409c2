import { statSync } from "node:fs";
import { BadInput } from "../errors.ts";
import { EXIT } from "../terminal/exit.ts";
import { printable, printJson } from "../terminal/output.ts";
import { allow, disallow, isAllowed } from "./allowed.ts";
import { rootOf } from "./folders.ts";

export function allowCommand(
  folder = ".",
  { remove, json }: { remove?: boolean; json?: boolean },
): number {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new BadInput(`${folder} is not a folder`);
  }
  const root = rootOf(undefined, folder);
  (remove ? disallow : allow)(root);
  const allowed = isAllowed(root);
  if (remove && allowed)
    throw new BadInput(`${root} is part of a project that is allowed; remove that one`);
  if (json) printJson({ folder: root, allowed });
  else
    console.log(`Your hooks ${allowed ? "may" : "will not"} run the checks in ${printable(root)}.`);
  return EXIT.ok;
}
