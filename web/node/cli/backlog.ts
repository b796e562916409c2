import { core, loadCore } from "../../host/core.ts";
import { messageOf } from "../../host/errors.ts";
import { BadInput } from "../errors.ts";
import { backlogFile, backlogPath } from "../stores/backlog-file.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printable, printJson } from "../terminal/output.ts";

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
  return { file, items: JSON.parse(core(({ read_backlog }) => read_backlog(text))) };
}

export async function backlog({ json }: { json?: boolean }): Promise<number> {
  const { file, items } = await readBacklog();
  if (json) {
    printJson({ file, items });
    return EXIT.ok;
  }
  for (const { id, priority = "med", status = "open", count = "1", summary, ...item } of items) {
    console.log(printable(`${priority.padEnd(4)}  ${summary ?? id}`));
    const next = item.proposed_next_step && `Next: ${item.proposed_next_step}`;
    for (const line of [next, `${id}, ${status}, seen ${count}×`]) {
      if (line) console.log(paint("dim", `      ${printable(line)}`));
    }
  }
  console.log(items.length > 0 ? `\nEdit them in ${file}` : `No items in ${file}`);
  return EXIT.ok;
}
