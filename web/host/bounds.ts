// Makes a caller's values safe to cross into the module, which can take only plain, bounded data.
import type { ErrorCode } from "../../pkg/types.js";
import { AfterturnError, wrap } from "./errors.ts";

/** A record holds a value some levels further in, and the core reads 127 at most. */
const MAX_DEPTH = 100;
/** Well past the core's own limit. An object that is shared many times has JSON without end. */
const MAX_CHARACTERS = 32 << 20;

/** What each value counts for, so that millions of tiny ones reach the limit too. */
const CHARGE = 8;

/**
 * A copy that holds what the value's JSON would: no getter, class, function or cycle. `code` is for
 * a value that has no JSON. Throws, in bounded time, if it is too deep or far too long.
 */
export function plain<T>(
  value: T,
  code: ErrorCode,
  replacer?: (key: string, value: unknown) => unknown,
): T {
  return reading(code, () => {
    roomAfter(value, 0, MAX_CHARACTERS);
    return typeof value === "string"
      ? value
      : JSON.parse(JSON.stringify(value, replacer) ?? "null");
  });
}

function roomAfter(given: unknown, depth: number, before: number): number {
  let room = before - CHARGE;
  const spelt = given as { toJSON?(): unknown } | null | undefined;
  const value =
    typeof given === "object" && typeof spelt?.toJSON === "function" ? spelt.toJSON() : given;
  if (typeof value === "string") room -= value.length;
  else if (typeof value === "object" && value !== null) {
    if (depth === MAX_DEPTH)
      throw new Error(`it holds itself, or is nested over ${MAX_DEPTH} deep`);
    if (Array.isArray(value)) {
      for (const item of value) room = roomAfter(item, depth + 1, room);
    } else {
      const fields = value as Record<string, unknown>;
      for (const key of Object.keys(fields))
        room = roomAfter(fields[key], depth + 1, room - key.length);
    }
  }
  if (room < 0)
    throw new AfterturnError({ code: "too_large", path: "", hint: "the input is far over 8 MiB" });
  return room;
}

/** Reads a caller's value, which may be of any type or have getters that throw. */
export function reading<T>(code: ErrorCode, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof AfterturnError ? error : wrap(code, error);
  }
}

/** For text that crosses as it is. Anything else can make the bindings trap. */
export function checkText(value: unknown, code: ErrorCode, path: string): void {
  if (typeof value !== "string") throw new AfterturnError({ code, path, hint: "expected text" });
}

/** What the items' own source throws is the caller's, and passes as it is. */
export function iterable<T>(items: T, code: ErrorCode, path: string): T {
  if (Symbol.iterator in Object(items) || Symbol.asyncIterator in Object(items)) return items;
  throw new AfterturnError({ code, path, hint: "expected a list" });
}
