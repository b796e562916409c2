// One pass over a tree, which gives each token and assertion to the routine that it is in.
import { callStrength, isFailure, statementStrength } from "./assertions.ts";
import { type Chain, chainAt, chainOf } from "./chain.ts";
import { type Draft, finish, newDraft, type Scope } from "./draft.ts";
import {
  CASES,
  endsInSilentCatch,
  FUNCTIONS,
  JUMPS,
  LOOPS,
  RETURNS,
  reachOf,
  swallows,
} from "./flow.ts";
import type { Declaration, Language } from "./language.ts";
import { contains, field, type Node, oneLine, textOf, words } from "./node.ts";
import {
  leastActive,
  leastReach,
  type Outline,
  type Reach,
  type State,
  type Strength,
} from "./outline.ts";
import { iterationsOf, multiply } from "./tables.ts";
import { GROUPS, namesIn, tokenOf } from "./tokens.ts";

const MAX_TEXT_LENGTH = 200;
const LOOP_BODIES = words("body arguments block");
const STATES: Record<Reach, State> = {
  always: "active",
  conditional: "conditional",
  never: "skip",
};

interface Context {
  owner: Draft;
  scope: Scope;
  reach: Reach;
  isSwallowed: boolean;
  isTestCode: boolean;
  /** Within a branch that, with its condition, was already counted as one assertion. */
  isFailing: boolean;
  /** How often the loops and tables around it repeat it. */
  cases: number | undefined;
}

/** Whether what follows a statement is reached: in its function, and in its loop. */
interface Exit {
  function: Reach;
  loop: Reach;
}
const FALLS_THROUGH: Exit = { function: "always", loop: "always" };

export function walk(language: Language, root: Node, path: string): Outline {
  const file: Scope = { names: [], state: language.fileState?.(path, root.source) ?? "active" };
  const rest = newDraft({ kind: "helper", name: "" }, root, file);
  const drafts: Draft[] = [];
  const imports: string[] = [];

  function visit(node: Node, outer: Context): Exit {
    const { owner } = outer;
    if (node.broken && outer.isTestCode) owner.unreadable = true;
    if (node === owner.declaration.title) return FALLS_THROUGH;
    if (!node.named) return addToken(node, outer);
    let context = outer;
    if (!context.isTestCode && language.isTestCode?.(node, path))
      context = { ...context, isTestCode: true };
    const chain = chainAt(node);
    const isLeaf = node.children.length === 0;
    const declaration = isLeaf ? undefined : language.declaration(node, chain);
    if (declaration) {
      const isHelper = declaration.kind === "helper";
      if (owner === rest || (language.nestsTests && !isHelper))
        return declare(node, declaration, context);
      if (isHelper && isUnused(node, declaration, owner.node))
        context = { ...context, reach: "never" };
    }
    const imported = !isLeaf && owner === rest && language.imports(node);
    if (imported) {
      if (context.isTestCode) imports.push(...imported);
      return FALLS_THROUGH;
    }
    if (context.isTestCode && record(node, chain, context) && !chain) {
      // A return after the failure hides nothing.
      visitChildren(node, context, field(node, "consequence"));
      return FALLS_THROUGH;
    }
    const exit = isLeaf ? addToken(node, context) : visitChildren(node, context);
    if (RETURNS.has(node.type)) return { function: "never", loop: "never" };
    if (JUMPS.has(node.type)) return { function: "always", loop: "never" };
    if (exit === FALLS_THROUGH || FUNCTIONS.has(node.type)) return FALLS_THROUGH;
    const endsJumps = LOOPS.has(node.type) || CASES.has(node.type);
    return endsJumps ? { function: exit.function, loop: exit.function } : exit;
  }

  function visitChildren(
    node: Node,
    outer: Context,
    failing?: Node,
    children = node.children,
  ): Exit {
    const { owner } = outer;
    const iterations = iterationsOf(node);
    const isGroup = outer.isTestCode && children === node.children && GROUPS.has(node.type);
    const base =
      iterations === undefined ? outer : { ...outer, cases: multiply(outer.cases, iterations) };
    const assertionsBefore = owner.assertions.length;
    let exit = FALLS_THROUGH;
    if (isGroup) owner.tokens.push("<(");
    for (const child of children) {
      const own = iterations === 0 && LOOP_BODIES.has(child.field) ? "never" : reachOf(child, node);
      const reach = leastReach(leastReach(base.reach, own), exit.loop);
      const isSwallowed = base.isSwallowed || (child.named && swallows(child, node));
      const isFailing = base.isFailing || child === failing;
      const isSame =
        reach === base.reach && isSwallowed === base.isSwallowed && isFailing === base.isFailing;
      const next = visit(child, isSame ? base : { ...base, reach, isSwallowed, isFailing });
      if (next !== FALLS_THROUGH && own !== "never") exit = after(exit, next, own);
    }
    if (isGroup) owner.tokens.push(")>");
    // A loop that only prepares data is not the test's table.
    const drivesTest = owner.assertions.length > assertionsBefore || delegates(node, iterations);
    if (iterations !== undefined && drivesTest) owner.rows = Math.max(owner.rows ?? 0, iterations);
    return exit;
  }

  function declare(node: Node, declaration: Declaration, outer: Context): Exit {
    const { kind, name, expects } = declaration;
    const state = leastActive(declaration.state, STATES[outer.reach]);
    const cases = multiply(outer.cases, declaration.cases);
    const scope: Scope = {
      names: kind === "test" || kind === "suite" ? [...outer.scope.names, name] : outer.scope.names,
      state: cases === 0 ? "skip" : state,
      isFocused: declaration.isFocused,
      parent: outer.scope,
    };
    const context: Context = { ...outer, scope, reach: "always", isSwallowed: false, cases };
    if (kind === "suite") {
      visitChildren(node, context, undefined, declaration.contents);
    } else if (kind === "test" || outer.isTestCode) {
      const owner = newDraft(declaration, node, scope);
      owner.cases = cases;
      owner.unreadable = node.parent?.broken ?? false;
      drafts.push(owner);
      const inner = { ...context, owner, isTestCode: true };
      if (expects) addAssertion(expects.node, expects.strength, inner);
      const draftsBefore = drafts.length;
      visitChildren(node, inner);
      const declaresTests = kind === "helper" && drafts.length > draftsBefore;
      if (declaresTests && isUnused(node, declaration, root)) scope.state = "skip";
    }
    return FALLS_THROUGH;
  }

  /** Notes a skip, mock or assertion, and says whether it was an assertion. */
  function record(node: Node, chain: Chain | undefined, context: Context): boolean {
    const { owner, scope, reach } = context;
    const skip = language.skip?.(node, chain);
    if (skip && reach !== "never") {
      const target = owner.declaration.kind === "hook" ? (scope.parent ?? scope) : scope;
      target.state = leastActive(target.state, reach === "always" ? skip : "conditional");
    }
    const mock = language.mock?.(node, chain);
    if (mock) owner.mocks.add(oneLine(mock));
    if (chain && context.isFailing && isFailure(chain)) return false;
    const strength = chain ? callStrength(chain) : statementStrength(node);
    if (strength === "vacuous" && isKeptForLater(node)) return false;
    if (strength)
      addAssertion(
        node,
        strength,
        endsInSilentCatch(node) ? { ...context, isSwallowed: true } : context,
      );
    return strength !== undefined;
  }

  const isTestCode = !language.isTestCode;
  visit(root, {
    owner: rest,
    scope: file,
    reach: "always",
    isSwallowed: false,
    isTestCode,
    isFailing: false,
    cases: undefined,
  });
  return finish(drafts, rest, imports);
}

function after(exit: Exit, next: Exit, own: Reach): Exit {
  const limit = (reach: Reach) => (own === "conditional" && reach === "never" ? own : reach);
  return {
    function: leastReach(exit.function, limit(next.function)),
    loop: leastReach(exit.loop, limit(next.loop)),
  };
}

/** As in `const result = () => expect(x)`, which gets its matcher where it is used. */
function isKeptForLater({ parent }: Node): boolean {
  const holder = parent?.type === "arrow_function" ? parent.parent : parent;
  return (
    holder?.type === "variable_declarator" &&
    /^expect(\.\w+)?$/.test(chainOf(parent?.children.at(-1)).path)
  );
}

/** A loop whose body hands each row to a helper, which may assert. */
const delegates = (loop: Node, iterations: number | undefined): boolean =>
  iterations !== undefined &&
  /\b(check|verify|run|Run|test)\w*\(/.test(textOf(field(loop, "body")));

function addToken(node: Node, { owner, isTestCode }: Context): Exit {
  const token = isTestCode ? tokenOf(node) : undefined;
  if (token === undefined) return FALLS_THROUGH;
  owner.tokens.push(token);
  if (node.named) for (const name of namesIn(node, token)) owner.names.add(name);
  return FALLS_THROUGH;
}

function addAssertion(node: Node, strength: Strength, context: Context): void {
  // Half a surrogate pair would not be valid in JSON for the core.
  const text = oneLine(textOf(node)).slice(0, MAX_TEXT_LENGTH).toWellFormed();
  context.owner.assertions.push({
    text,
    strength,
    reach: context.isSwallowed ? "never" : context.reach,
  });
}

/** Methods, decorated functions and exports can be called without their name appearing again. */
function isUnused(node: Node, { name, title }: Declaration, within: Node): boolean {
  const { parent } = node;
  if (
    /^method|^decorated/.test(node.type) ||
    /^(export_statement|decorated_definition)$/.test(parent?.type ?? "")
  )
    return false;
  if (/^(class_definition|impl_item|trait_item)$/.test(parent?.parent?.type ?? "")) return false;
  const isUse = (other: Node) =>
    other !== title &&
    other.children.length === 0 &&
    (textOf(other) === name || textOf(other).includes(`{${name}`));
  return !contains(within, isUse);
}
