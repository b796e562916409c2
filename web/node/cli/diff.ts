import { messageOf } from "../../host/errors.ts";
import type { Store } from "../../host/store.ts";
import { inGitFormat, patchesOf } from "../checks/patch.ts";
import { BadInput } from "../errors.ts";
import { chainOf } from "../runtime/board/chains.ts";
import { chainWork } from "../runtime/board/receipt.ts";
import { chooseReceipt, taskViewOf, treeOf, type Work, workOf } from "../runtime/receipt.ts";
import { withExistingStore } from "../runtime/store.ts";
import { requireSummary } from "../runtime/summaries.ts";
import { EXIT } from "../terminal/exit.ts";
import { printable, printJson, warn } from "../terminal/output.ts";
import { toText } from "../tree/paths.ts";

/** A chain's id gives all that its branch holds, once its first card has ended. */
async function workAt(store: Store, id: string, task?: number): Promise<Work> {
  const chain = task === undefined ? await chainOf(store, id) : undefined;
  const isWhole = chain?.cards[0]?.id === id && (chain.head !== chain.base || !chain.base);
  const receipt = isWhole
    ? undefined
    : chooseReceipt(await taskViewOf(store, (await requireSummary(store, id)).key), task);
  try {
    return await (receipt ? workOf(await treeOf(store, id), receipt) : chainWork(store, id));
  } catch (error) {
    throw new BadInput(`its changes are not known: ${messageOf(error)}`);
  }
}

export function diff(id: string, options: { task?: number; json?: boolean }): Promise<number> {
  return withExistingStore(async (store) => {
    const { tree, span, changes } = await workAt(store, id, options.task);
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
