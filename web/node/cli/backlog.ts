import { readBacklog } from "../runtime/backlog.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printable, printJson } from "../terminal/output.ts";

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
