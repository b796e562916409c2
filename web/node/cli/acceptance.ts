import type { Verdict } from "../../../pkg/types.js";
import type { Store } from "../../host/store.ts";
import { acceptanceOf } from "../runtime/acceptance.ts";
import { warn } from "../terminal/output.ts";
import { describeAcceptance } from "../terminal/receipt.ts";
import { howToRepin } from "../terminal/wording.ts";

/** Prints nothing unless the verdict calls for a repin, or the policy file has changed. */
export async function printWhatRepinAccepts(
  store: Store,
  id: string,
  verdict: Verdict | undefined,
) {
  const acceptance = await acceptanceOf(store, id).catch(warn);
  if (!acceptance || !(acceptance.policy || howToRepin(id, verdict))) return;
  const text = describeAcceptance("--repin would accept these changes:", acceptance);
  if (text) console.log(text);
}
