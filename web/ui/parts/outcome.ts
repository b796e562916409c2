import type { Steered } from "../../host/page-api.ts";
import type { Reason } from "../../host/types.ts";
import { causesOf } from "../../host/wording.ts";
import type { Outcome } from "./dialog.tsx";

/** Why something stands as it does. */
export const why = (reasons: Reason[]): string =>
  causesOf(reasons)
    .map(({ message }) => message)
    .join(" ");

export const outcomeOf = ({ reasons, note }: Steered<string>): Outcome => ({
  text: why(reasons),
  note,
});
