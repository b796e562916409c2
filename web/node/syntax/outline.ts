/** A source file reduced to plain facts about its tests. */
export interface Outline {
  tests: Routine[];
  /** Other functions, fixtures, hooks and macros. Assertions outside any function are in `""`. */
  helpers: Routine[];
  /** Digest of what is left (constants, tables, mocks, marks), without imports. */
  rest: string;
  /** One entry for each imported name. */
  imports: string[];
}

export interface Routine {
  /** Suites, classes or modules, then its own name, joined by " > ". */
  name: string;
  /** Of its tokens, decorators and table, without its name. A formatter does not change it. */
  digest: string;
  state: State;
  assertions: Assertion[];
  /** Distinct identifiers that it calls or refers to, at most 100. */
  names: string[];
  /** The number of rows, if a literal table drives it. */
  cases?: number;
  /** What it replaces with a mock, stub or patch, as written. */
  mocks: string[];
  /** The parser found an error inside it, so its facts are unknown. */
  unreadable: boolean;
}

export interface Assertion {
  /** Source, on one line, at most 200 characters. */
  text: string;
  strength: Strength;
  reach: Reach;
}

export type State = "active" | "conditional" | "skip";

/**
 * - `exact`: equality, a snapshot, a specific error, a predicate's result.
 * - `partial`: contains, matches, ordering, approximate, length, inequality, subset.
 * - `weak`: not null, truthy, type only, any error, was called.
 * - `vacuous`: cannot fail.
 */
export type Strength = "exact" | "partial" | "weak" | "vacuous";

/** Whether an assertion runs and its failure counts. A loop or callback is `always`. */
export type Reach = "always" | "conditional" | "never";

/** The state in which a test is less likely to run. */
export function leastActive(...states: (State | undefined)[]): State {
  if (states.includes("skip")) return "skip";
  return states.includes("conditional") ? "conditional" : "active";
}

export function leastReach(a: Reach, b: Reach): Reach {
  return a === "always" || b === "never" ? b : a;
}
