// What a host's `turn` returned, as the core takes it. The turn has been paid for, so nothing in its
// result may make it count as crashed: what is clear is kept, and the rest is reported.
import type { StopReason, TurnEnd } from "../../pkg/types.js";
import { AfterturnError, messageOf } from "./errors.ts";

/** Of the end of an answer, which is where its conclusion stands. */
const TEXT_CHARACTERS = 1_000_000;
/** Of the names in a list, and of the characters in each. */
const MOST_NAMES = 1_000;
const LARGEST_U32 = 2 ** 32 - 1;
const STOPS: StopReason[] = [
  "completed",
  "interrupted",
  "rate_limited",
  "context_overflow",
  "crashed",
  "refused",
];

/** Gives undefined for a value that makes no sense in the field. */
type Reader<T> = [expected: string, read: (value: unknown) => T | undefined];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const names: Reader<string[]> = [
  "a list of names",
  (value) => {
    const listed =
      Array.isArray(value) && value.length <= MOST_NAMES
        ? value.map((item) => item?.name ?? item)
        : [undefined];
    return listed.every((name) => typeof name === "string" && name.length <= MOST_NAMES)
      ? listed
      : undefined;
  },
];

const whole: Reader<number> = [
  "a number",
  (value) =>
    typeof value === "number" && value >= 0 ? Math.min(Math.ceil(value), LARGEST_U32) : undefined,
];

const FIELDS: { [Key in keyof TurnEnd]-?: Reader<TurnEnd[Key]> } = {
  text: [
    "text",
    (value) => (typeof value === "string" ? value.slice(-TEXT_CHARACTERS) : undefined),
  ],
  stop: [STOPS.join(", "), (value) => STOPS.find((stop) => stop === value)],
  error: ["text", messageOf],
  // A framework's breakdown of its tokens is no counter.
  usage: [
    "counters by name",
    (value) =>
      isObject(value)
        ? Object.fromEntries(
            Object.entries(value).flatMap(([name, given]) => {
              const count = typeof given === "string" && given.trim() ? Number(given) : given;
              return typeof count === "number" && Number.isFinite(count) ? [[name, count]] : [];
            }),
          )
        : undefined,
  ],
  tool_calls: names,
  denied_tools: names,
  retry_after_seconds: whole,
  turn: whole,
};

export function turnEndOf(given: unknown, report: (error: AfterturnError) => void): TurnEnd {
  const ignore = (path: string, hint: string) =>
    report(
      new AfterturnError({
        code: "invalid_event",
        path,
        hint: `ignored in what turn returned: ${hint}`,
      }),
    );
  const result = typeof given === "string" ? { text: given } : given;
  if (!isObject(result)) {
    ignore("", "expected an object, such as {text}");
    return {};
  }
  const end: Record<string, unknown> = {};
  for (const [key, [expected, read]] of Object.entries(FIELDS)) {
    try {
      if (result[key] === undefined || result[key] === null) continue;
      end[key] = read(result[key]);
      if (end[key] === undefined) ignore(key, `expected ${expected}`);
    } catch (error) {
      ignore(key, messageOf(error));
    }
  }
  const unknown = Object.keys(result).filter((key) => !Object.hasOwn(FIELDS, key));
  if (unknown.length > 0)
    ignore(unknown.join(", "), `the keys are ${Object.keys(FIELDS).join(", ")}`);
  return end;
}
