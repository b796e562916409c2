// JavaScript and TypeScript, where tests are calls.
import { type Chain, chainOf, type Link } from "../chain.ts";
import { constantOf } from "../condition.ts";
import { FUNCTIONS } from "../flow.ts";
import type { Declaration, Language } from "../language.ts";
import {
  childrenOfType,
  field,
  type Node,
  namedChildren,
  oneLine,
  STRINGS,
  textOf,
  unquoted,
  words,
} from "../node.ts";
import { leastActive, type State } from "../outline.ts";
import { rowsOf } from "../tables.ts";
import { tokensOf } from "../tokens.ts";

const TESTS = words("test it specify fit xit xtest");
const SUITES = words("describe suite context fdescribe xdescribe xcontext");
const SKIPS = words("skip todo fixme fail fails failing ignore xit xtest xdescribe xcontext");
const FOCUSES = words("only fit fdescribe");
const MODIFIERS = words(
  "each for concurrent sequential serial parallel shuffle skipIf todoIf runIf if",
);
const HOOK = /^((test|t)\.)?(before|after)(Each|All)?$/;
const MOCK =
  /^((vi|jest)\.(mock|doMock|spyOn|stubGlobal|replaceProperty|unstable_mockModule)|(t\.)?mock\.(method|module|getter)|(sinon|sandbox|td)\.(stub|replace|mock)|spyOn)(\.|$)/;

function skipIf(condition: Node | undefined, skipsIf = true): State {
  const constant = condition ? constantOf(tokensOf(condition)) : true;
  if (constant === undefined) return "conditional";
  return constant === skipsIf ? "skip" : "active";
}

function stateOf({ name, args }: Link): State {
  if (name === "skipIf" || name === "todoIf") return skipIf(args?.[0]);
  if (name === "runIf" || name === "if") return skipIf(args?.[0], false);
  return SKIPS.has(name) ? "skip" : "active";
}

/** Of an options object, such as `{ skip: true }`. */
function optionsOf(args: Node[]): { key: string; value: Node }[] {
  return args
    .filter(({ type }) => type === "object")
    .flatMap(namedChildren)
    .map((option) => ({
      key: unquoted(field(option, "key") ?? option),
      value: field(option, "value") ?? option,
    }));
}

function testCall({ links: all, path, args }: Chain): Declaration | undefined {
  const links = /^(t|Deno)\.test\b/.test(path) ? all.slice(1) : all;
  const first = links[0]?.name ?? "";
  if (!TESTS.has(first) && !SUITES.has(first)) return undefined;
  const names = links.map(({ name }) => name);
  const others = names.slice(1);
  const isModifier = (name: string) =>
    name === "" || [SUITES, SKIPS, FOCUSES, MODIFIERS].some((set) => set.has(name));
  const [head] = args;
  if (!head || !others.every(isModifier) || /^(each|for|\w*[iI]f)$/.test(names.at(-1) ?? ""))
    return undefined;
  const callback = args.findLast((arg) => FUNCTIONS.has(arg.type));
  // Playwright's `test.skip(condition, "why")` applies to the test around it.
  const hasTitle = STRINGS.has(head.type);
  if (!hasTitle && !callback && (others.length > 0 || args.length < 2)) return undefined;
  const options = optionsOf(args);
  const title =
    head === callback
      ? field(head, "name")
      : (options.find(({ key }) => key === "name")?.value ?? head);
  const table = links.find(({ name }) => name === "each" || name === "for")?.args ?? [];
  const isSuite = names.some((name) => SUITES.has(name));
  const body = field(callback, "body");
  const statements =
    body?.type === "statement_block" ? namedChildren(body) : body ? [body] : args.slice(1);
  return {
    kind: isSuite ? "suite" : "test",
    name: unquoted(title),
    title,
    contents: [...table, ...statements],
    state: leastActive(
      ...links.map(stateOf),
      ...options.filter(({ key }) => SKIPS.has(key)).map(({ value }) => skipIf(value)),
      // Without a function, a test is pending.
      hasTitle && args.length === 1 ? "skip" : "active",
    ),
    isFocused:
      names.some((name) => FOCUSES.has(name)) ||
      options.some(({ key, value }) => key === "only" && skipIf(value) !== "active"),
    cases: rowsOf(table[0]),
  };
}

/** The only variable that a statement declares. */
function declaratorOf(node: Node): Node | undefined {
  if (node.type !== "lexical_declaration" && node.type !== "variable_declaration") return undefined;
  const [declarator, another] = namedChildren(node);
  return another ? undefined : declarator;
}

function declaration(node: Node, chain: Chain | undefined): Declaration | undefined {
  if (chain) {
    const isHook = chain.args.length > 0 && HOOK.test(chain.path);
    return isHook ? { kind: "hook", name: chain.links.at(-1)?.name ?? "" } : testCall(chain);
  }
  const declarator = declaratorOf(node);
  const isFunction = declarator
    ? FUNCTIONS.has(field(declarator, "value")?.type ?? "")
    : node.type.endsWith("function_declaration") || node.type === "method_definition";
  const title = isFunction ? field(declarator ?? node, "name") : undefined;
  return title && { kind: "helper", name: textOf(title), title };
}

function imports(node: Node): string[] | undefined {
  const entries = (module: Node | undefined, bindings: Node[]) => {
    const names = bindings.flatMap((binding) =>
      /^(named_imports|object_pattern)$/.test(binding.type) ? namedChildren(binding) : binding,
    );
    if (names.length === 0) return [unquoted(module)];
    return names.map((name) => {
      const prefix = name.type === "identifier" ? "default as " : "";
      return `${unquoted(module)}: ${prefix}${oneLine(textOf(name)).replace(/ ?: ?/, " as ")}`;
    });
  };
  if (node.type === "import_statement" && field(node, "source")) {
    return entries(
      field(node, "source"),
      childrenOfType(node, "import_clause").flatMap(namedChildren),
    );
  }
  const declarator = declaratorOf(node);
  if (!declarator) return undefined;
  const { path, args } = chainOf(field(declarator, "value"));
  return path === "require" ? entries(args[0], declarator.children.slice(0, 1)) : undefined;
}

export const javascript: Language = {
  nestsTests: true,
  declaration,
  imports,
  skip(_, chain) {
    if (
      !chain?.links.at(-1)?.args ||
      !/^(t|this|ctx|context|test)\.(skip|todo|fixme)$/.test(chain.path)
    )
      return undefined;
    return skipIf(chain.args[0]);
  },
  mock(_, chain) {
    if (!chain || !MOCK.test(chain.path)) return undefined;
    const [target, member] = chain.links.find(({ args }) => args)?.args ?? [];
    return member && STRINGS.has(member.type)
      ? `${textOf(target)}.${unquoted(member)}`
      : unquoted(target);
  },
};
