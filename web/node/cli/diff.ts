import { messageOf } from "../../host/errors.ts";
import { inGitFormat, patchesOf } from "../checks/patch.ts";
import { BadInput } from "../errors.ts";
import { chooseReceipt, taskViewOf, treeOf, workOf } from "../runtime/receipt.ts";
import { withWorkstream } from "../runtime/summaries.ts";
import { EXIT } from "../terminal/exit.ts";
import { printable, printJson, warn } from "../terminal/output.ts";
import { toText } from "../tree/paths.ts";

export function diff(id: string, options: { task?: number; json?: boolean }): Promise<number> {
  return withWorkstream(id, async (store, { key }) => {
    const receipt = chooseReceipt(await taskViewOf(store, key), options.task);
    const { tree, span, changes } = await treeOf(store, id)
      .then((project) => workOf(project, receipt))
      .catch((error) => {
        throw new BadInput(`its changes are not known: ${messageOf(error)}`);
      });
    for await (const file of patchesOf(tree, span, changes)) {
      const [{ path, change, remark }, patch] = [file, inGitFormat(file)];
      if (options.json) printJson({ path, change, patch: toText(patch), remark });
      else if (remark) warn(printable(`${path} was ${change}. ${remark}`));
      else {
        const bytes = process.stdout.isTTY
          ? printable(toText(patch))
          : Buffer.from(patch, "latin1");
        if (await new Promise((written) => process.stdout.write(bytes, written))) break;
      }
    }
    if (changes.length === 0) console.error("No file changed.");
    return EXIT.ok;
  });
}
