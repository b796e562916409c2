// Says which checks a project has, and where they came from.
import type { Check, DefinitionOfDone, LeftOut } from "../../../pkg/types.js";
import { printable } from "./output.ts";

export type CheckList = Pick<DefinitionOfDone, "verification_commands" | "left_out">;

export const HOW_TO_NAME_CHECKS = `Name the commands that show that the project works, in afterturn.yaml:

  checks:
    - ./run-tests.sh
    - { command: make lint, dir: server }
`;

/** `named` is where a check that was not derived came from. */
export function describeCheck(check: Check, named = "afterturn.yaml"): string {
  const remarks = [check.dir && `in ${check.dir}`, check.on_copy && "on a copy"].filter(Boolean);
  const where = remarks.length > 0 ? ` (${remarks.join(", ")})` : "";
  return printable(`${check.command}${where}, from ${check.source ?? named}`);
}

export const describeLeftOut = ({ command, source, reason }: LeftOut): string =>
  printable(`${command}, from ${source}, is left out because ${reason}`);
