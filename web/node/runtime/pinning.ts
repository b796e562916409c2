// The core decides when a change to the policy file applies. These only tell the person about it.

import type { Policy } from "../../../pkg/types.js";
import { plain } from "../../host/bounds.ts";
import { core } from "../../host/core.ts";

export const PIN_WARNING =
  'The policy\'s "checks" or "gate" has changed; only --repin accepts that.';

/** Whether the file has changes that the policy in force leaves out. */
export const pinsDiffer = (inForce: Policy, file: Policy): boolean =>
  core(({ pins_differ }) => pins_differ(inForce, plain(file, "invalid_policy")));
