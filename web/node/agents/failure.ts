// What an agent's error means. Clients give no codes for most, so this goes by their words.
import type { StopReason } from "../../../pkg/types.js";
import { resetTimeIn } from "./reset-time.ts";

const OVERFLOW =
  /context.?(window|length|overflow)|prompt is too long|exceeds the maximum number of tokens/i;
const RATE_LIMIT = /rate.?limit|usage limit|quota|resource.exhausted|\b429\b/i;
const REFUSAL =
  /(status|error|code|HTTP)\W{0,4}40[123]\b|unauthori[sz]ed|authentication.(error|failed)|invalid.api.key|api.key (is )?(not valid|invalid|expired)|incorrect api key|token has (expired|been revoked)|not logged in|please (run \/login|log ?in|sign in)|(sign|log) ?in again|does not have access|credit balance|insufficient.quota|plan and billing|out of credits|spend(ing)? (cap|limit)|specified api usage limit|max session turns/i;

/** Whether an error says that the key or the account is at fault, which no retry mends. */
export const isRefusal = (error: string): boolean => REFUSAL.test(error);

export function stopFor(error: string): StopReason {
  if (OVERFLOW.test(error)) return "context_overflow";
  const isLimit = RATE_LIMIT.test(error);
  // Gemini words its limit for each minute like a spent account, but says when to try again.
  if (isRefusal(error) && !(isLimit && resetTimeIn(error))) return "refused";
  return isLimit ? "rate_limited" : "crashed";
}
