// Routines while they are being read. A later skip or `.only` can still change their state.
import type { Declaration } from "./language.ts";
import type { Node } from "./node.ts";
import { type Assertion, leastActive, type Outline, type Routine, type State } from "./outline.ts";
import { multiply } from "./tables.ts";
import { digestOf } from "./tokens.ts";

const MAX_NAMES = 100;

/** A file, suite or routine, whose marks apply to all that is inside it. */
export interface Scope {
  names: string[];
  state: State;
  isFocused?: boolean;
  parent?: Scope;
}

export interface Draft {
  declaration: Declaration;
  node: Node;
  scope: Scope;
  tokens: string[];
  assertions: Assertion[];
  names: Set<string>;
  mocks: Set<string>;
  /** From tables around it. */
  cases?: number;
  /** From the longest table that it loops over itself. */
  rows?: number;
  unreadable: boolean;
}

export function newDraft(declaration: Declaration, node: Node, scope: Scope): Draft {
  return {
    declaration,
    node,
    scope,
    tokens: [],
    assertions: [],
    names: new Set(),
    mocks: new Set(),
    unreadable: false,
  };
}

const lineage = (scope: Scope | undefined): Scope[] =>
  scope ? [scope, ...lineage(scope.parent)] : [];

export function finish(drafts: Draft[], rest: Draft, imports: string[]): Outline {
  const isTest = (draft: Draft) => draft.declaration.kind === "test";
  const isFocused = (draft: Draft) => lineage(draft.scope).some((scope) => scope.isFocused);
  const tests = drafts.filter(isTest);
  // A test whose subtest is focused runs too.
  const running = new Set(tests.filter(isFocused).flatMap((test) => lineage(test.scope)));
  const helpers = drafts.filter((draft) => !isTest(draft));
  if (rest.assertions.length > 0) helpers.push(rest);
  return {
    tests: tests.map((test) => routineOf(test, running.size > 0 && !running.has(test.scope))),
    helpers: helpers.map((helper) => routineOf(helper, false)),
    rest: digestOf(rest.tokens),
    imports,
  };
}

function routineOf(draft: Draft, isLeftOut: boolean): Routine {
  const { declaration, scope } = draft;
  const cases = multiply(draft.cases, draft.rows);
  const names = declaration.kind === "test" ? scope.names : [...scope.names, declaration.name];
  return {
    name: names.join(" > "),
    digest: digestOf(draft.tokens),
    state: isLeftOut ? "skip" : leastActive(...lineage(scope).map(({ state }) => state)),
    assertions: draft.assertions,
    names: [...draft.names].slice(0, MAX_NAMES),
    ...(cases === undefined ? {} : { cases }),
    mocks: [...draft.mocks],
    unreadable: draft.unreadable,
  };
}
