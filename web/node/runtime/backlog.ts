import { core, loadCore } from "../../host/core.ts";
import { messageOf } from "../../host/errors.ts";
import { BadInput } from "../errors.ts";
import { backlogFile, backlogPath } from "../stores/backlog-file.ts";

/** People edit the file, so any key but `id` can be missing. */
type Item = { id: string } & Record<string, string | undefined>;

function readFile(): string {
  try {
    return backlogFile().readBacklog() ?? "";
  } catch (error) {
    throw new BadInput(messageOf(error));
  }
}

export async function readBacklog(): Promise<{ file: string; items: Item[] }> {
  await loadCore();
  const [file, text] = [backlogPath(), readFile()];
  return { file, items: core(({ read_backlog }) => read_backlog(text)) };
}
