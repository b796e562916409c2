// The core decides when a change to the policy file applies. These read it for a repin, and tell
// the person about a change that has not applied.

import { existsSync } from "node:fs";
import type { Policy } from "../../../pkg/types.js";
import { plain } from "../../host/bounds.ts";
import { core } from "../../host/core.ts";
import type { Store } from "../../host/store.ts";
import { summaryOf, viewOf } from "../../host/views.ts";
import { BadInput } from "../errors.ts";
import { isElsewhere } from "./liveness.ts";
import { localPolicy } from "./policy.ts";
import { keyOf } from "./store.ts";

export const TREE_ELSEWHERE = "its work tree is on the machine that started it, so resume it there";

/** Of a conversation, and of a harness's workstream that has the gate. */
const PINNED_PLACE = /^caller:hook-|:harness$/;

export const PIN_WARNING =
  'The policy\'s "checks", "gate" or "notify" has changed; only --repin accepts that.';

/** Whether the file has changes that the policy in force leaves out. */
export const pinsDiffer = (inForce: Policy, file: Policy): boolean =>
  core(({ pins_differ }) => pins_differ(inForce, plain(file, "invalid_policy")));

/** The policy file of a pinned workstream as it is now. Nothing for any other record. */
export async function pinnedFileOf(store: Store, key: string): Promise<Policy | undefined> {
  if (!key.startsWith(keyOf(""))) return undefined;
  const { cwd, launch } = (await viewOf(store, "workstream", key)) ?? {};
  const { place = "" } = (await summaryOf(store, key, Date.now())) ?? {};
  if (!cwd || !(launch?.driver || PINNED_PLACE.test(place))) return undefined;
  if (launch?.driver && isElsewhere(launch.driver)) throw new BadInput(TREE_ELSEWHERE);
  // A missing folder would read as a policy with no checks.
  if (!existsSync(cwd)) throw new BadInput(`its folder, ${cwd}, is not on this machine`);
  return localPolicy(cwd, launch ?? undefined);
}
