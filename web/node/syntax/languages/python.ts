// Python, for pytest and unittest.
import { type Chain, chainOf } from "../chain.ts";
import { constantOf } from "../condition.ts";
import type { Declaration, Language } from "../language.ts";
import {
  childrenOfType,
  field,
  type Node,
  namedChildren,
  oneLine,
  textOf,
  unquoted,
} from "../node.ts";
import { leastActive, type State } from "../outline.ts";
import { multiply, rowsOf } from "../tables.ts";
import { tokensOf } from "../tokens.ts";

const HOOK = /^(setUp(Class|Module)?|asyncSetUp|setup(_(method|class|function|module))?)$/;
const PATCH = /(^|\.)(patch(\.(object|dict|multiple))?|setattr|setitem)$/;

function markState({ links, args }: Chain): State {
  const name = links.at(-1)?.name ?? "";
  const condition = args.find((arg) => arg.type !== "keyword_argument");
  if (/^(skip|expectedFailure)$/.test(name) || (name === "xfail" && !condition)) return "skip";
  if (!/^(skipif|skipIf|skipUnless|xfail)$/.test(name)) return "active";
  // pytest evaluates a condition that is a string.
  const constant = condition?.type === "string" ? undefined : constantOf(tokensOf(condition));
  return constant === (name !== "skipUnless") ? "skip" : "conditional";
}

/** A mark, or a variable of the module that holds one. */
function resolve(mark: Node | undefined): Chain {
  if (mark?.type !== "identifier") return chainOf(mark);
  let root = mark;
  while (root.parent) root = root.parent;
  const assignment = root.children
    .map(({ children }) => children[0])
    .find((node) => textOf(field(node, "left")) === textOf(mark));
  return chainOf(field(assignment, "right") ?? mark);
}

function declaration(node: Node): Declaration | undefined {
  const definition = node.type === "decorated_definition" ? field(node, "definition") : node;
  const isClass = definition?.type === "class_definition";
  if (node.field === "definition" || (!isClass && definition?.type !== "function_definition"))
    return undefined;
  const title = field(definition, "name");
  const name = textOf(title);
  const decorators = childrenOfType(node, "decorator");
  const marks = decorators.map((decorator) => resolve(namedChildren(decorator)[0]));
  const state = leastActive(...marks.map(markState));
  const cases = marks
    .filter(({ path }) => path.endsWith("parametrize"))
    .map(({ args }) => rowsOf(args[1]))
    .reduce(multiply, undefined);
  if (isClass) {
    const bases = namedChildren(field(definition, "superclasses"));
    const mixins = bases.filter((base) => !/^((unittest\.)?TestCase|object)$/.test(textOf(base)));
    const contents = [...decorators, ...mixins, ...namedChildren(field(definition, "body"))];
    // No runner collects such a class, though one that inherits from it runs its tests.
    const isCollected = name.startsWith("Test") || bases.length > 0;
    const isInherited = () => new RegExp(`class \\w+\\([^)]*\\b${name}\\b`).test(node.source);
    const uncollected = isCollected || isInherited() ? "active" : "conditional";
    return { kind: "suite", name, contents, state: leastActive(state, uncollected), cases };
  }
  const fixture = marks.find(({ path }) => path.endsWith("fixture"));
  if (name.startsWith("test") && !fixture) {
    // A later definition replaces this one.
    const isShadowed = node.parent?.children.some((other) => {
      const later =
        other.start > node.start ? field(field(other, "definition") ?? other, "name") : undefined;
      return textOf(later) === name;
    });
    return { kind: "test", name, title, state: isShadowed ? "skip" : state, cases };
  }
  const isHook =
    HOOK.test(name) || fixture?.args.some((arg) => /^autouse\s*=\s*True/.test(textOf(arg)));
  return { kind: isHook ? "hook" : "helper", name, title, state };
}

export const python: Language = {
  declaration,
  imports(node) {
    if (!/^(future_)?import_(from_)?statement$/.test(node.type)) return undefined;
    const module = field(node, "module_name");
    const names = namedChildren(node).filter((name) => name !== module);
    return names.map((name) => (module ? `${textOf(module)}: ` : "") + oneLine(textOf(name)));
  },
  skip(node, chain) {
    if (chain) {
      if (/^(pytest\.(skip|xfail)|self\.skipTest)$/.test(chain.path)) return "skip";
      return chain.path.endsWith("importorskip") ? "conditional" : undefined;
    }
    if (node.type === "raise_statement")
      return /\bSkipTest\b/.test(textOf(node)) ? "skip" : undefined;
    if (node.type !== "assignment") return undefined;
    const [name, value] = [textOf(field(node, "left")), field(node, "right")];
    if (name === "__test__" && textOf(value) === "False") return "skip";
    if (name !== "pytestmark") return undefined;
    const marks =
      value?.type === "list" || value?.type === "tuple" ? namedChildren(value) : [value];
    return leastActive(...marks.map(resolve).map(markState));
  },
  mock(node, chain) {
    if (node.type === "assignment") {
      const target = field(node, "left");
      const value = textOf(field(node, "right"));
      return target?.type === "attribute" && /^(lambda\b|[\w.]*Mock\()/.test(value)
        ? textOf(target)
        : undefined;
    }
    // An HTTP client has a `patch` too.
    if (!chain || !PATCH.test(chain.path) || /(client|requests|session)\.patch$/.test(chain.path))
      return undefined;
    const [target, member] = chain.args;
    const isMember = target?.type !== "string" && member?.type === "string";
    return isMember ? `${textOf(target)}.${unquoted(member)}` : unquoted(target);
  },
};
