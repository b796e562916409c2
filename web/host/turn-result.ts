// What a host's `turn` returned, as the core takes it. The turn has been paid for, so a slip in its
// result must not make it count as crashed: what is clear is kept, and the rest is reported.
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

/** What providers call a turn that ran to its end. */
const FINISHED = ["stop", "end_turn", "stop_sequence", "done", "ok", "success", "complete"];

/** The turn may have failed, so neither is the work done nor is a second turn paid for. */
const UNCLEAR: TurnEnd = { stop: "refused", error: "what turn returned does not say how it ended" };

/** How a turn ended. `usage` may be a framework's own object, whose counters are taken. */
export type TurnResult = Omit<TurnEnd, "usage"> & { usage?: object };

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

/** Takes a message's content blocks too. */
function textOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === "string" ? value : undefined;
  return value.flatMap((block) => (typeof block?.text === "string" ? [block.text] : [])).join("\n");
}

/** A breakdown of tokens is no counter, unless it has a total. LangChain may wrap them all. */
function countersOf(value: unknown): Record<string, number> | undefined {
  if (!isObject(value)) return undefined;
  const given = Object.entries(isObject(value.tokenUsage) ? value.tokenUsage : value);
  const counters = given.flatMap(([name, part]): [string, number][] => {
    const total = isObject(part) ? part.total : part;
    const count = typeof total === "string" && total.trim() ? Number(total) : total;
    return typeof count === "number" && Number.isFinite(count) ? [[name, count]] : [];
  });
  const isUnread =
    counters.length === 0 && given.some(([, part]) => part !== undefined && part !== null);
  return isUnread ? undefined : Object.fromEntries(counters);
}

const FIELDS: { [Key in keyof TurnEnd]-?: Reader<TurnEnd[Key]> } = {
  text: ["text", (value) => textOf(value)?.slice(-TEXT_CHARACTERS)],
  stop: [
    STOPS.join(", "),
    (value) =>
      FINISHED.some((word) => word === value) ? "completed" : STOPS.find((stop) => stop === value),
  ],
  error: ["text", messageOf],
  usage: ["counters by name", countersOf],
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
  if (given instanceof Error) return { stop: "crashed", error: messageOf(given) };
  const result = typeof given === "string" ? { text: given } : given;
  if (!isObject(result)) {
    ignore("", "expected an object, such as {text}");
    return UNCLEAR;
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
  const isUnclear = "stop" in end ? !end.stop : unknown.length > 0 && !("text" in end || end.error);
  if (isUnclear) return { ...end, ...UNCLEAR };
  return end.error && !end.stop && !end.text ? { ...end, stop: "crashed" } : end;
}
