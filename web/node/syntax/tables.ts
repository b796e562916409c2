// Counts the rows of the literal tables that drive tests.
import { chainOf, splitAtCommas } from "./chain.ts";
import { LOOPS } from "./flow.ts";
import { childrenOfType, field, type Node, namedChildren, textOf, words } from "./node.ts";

const LISTS = words(`array list tuple set dictionary object array_expression literal_value
  array_initializer element_value_array_initializer string_array symbol_array hash`);
const WRAPPERS = words(`parenthesized_expression as_expression satisfies_expression
  reference_expression expression_list`);
const BINDINGS = words(`variable_declarator assignment let_declaration const_item static_item
  var_spec short_var_declaration`);
const DECLARATIONS = words(`expression_statement lexical_declaration variable_declaration
  export_statement var_declaration local_variable_declaration field_declaration`);
const MAX_ALIASES = 8;

export const multiply = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined || b === undefined ? (a ?? b) : a * b;

export function rowsOf(node: Node | undefined, aliases = 0): number | undefined {
  if (!node || aliases > MAX_ALIASES) return undefined;
  if (LISTS.has(node.type)) {
    const rows = namedChildren(node);
    return rows.some((row) => /spread|splat/.test(row.type)) ? undefined : rows.length;
  }
  if (WRAPPERS.has(node.type)) return rowsOf(namedChildren(node)[0], aliases);
  switch (node.type) {
    case "composite_literal":
    case "array_creation_expression":
    case "keyword_argument":
      return rowsOf(node.children.at(-1), aliases);
    case "template_string":
      return textOf(node)
        .split("\n")
        .filter((line) => line.includes("${")).length;
    case "identifier":
    case "constant":
      return rowsOf(boundValue(node), aliases + 1);
    case "macro_invocation":
      return /^vec![^;]*$/.test(textOf(node))
        ? splitAtCommas(node.children.at(-1)).length
        : undefined;
  }
  const { path, args, links } = chainOf(node);
  if (/^(List\.of|Arrays\.asList)$/.test(path)) return args.length;
  if (/^(enumerate|sorted|Object\.(entries|keys|values))$/.test(path))
    return rowsOf(args[0], aliases);
  if (path === "range" && args.length === 1 && textOf(args[0]) === "0") return 0;
  const isView = /^(iter|into_iter|items|entries)$/.test(links.at(-1)?.name ?? "");
  return isView ? rowsOf(field(node, "function")?.children[0], aliases) : undefined;
}

/** What the nearest declaration in scope gives to a name, unless the file goes on to add to it. */
function boundValue(use: Node): Node | undefined {
  const name = textOf(use);
  for (let scope = use.parent; scope; scope = scope.parent) {
    if (
      scope.children.some(
        (child) => child.field === "parameters" && textOf(child).split(/\W+/).includes(name),
      )
    )
      return undefined;
    const binding = scope.children
      .flatMap(bindingsIn)
      .findLast(
        (node) =>
          textOf(node.children.find((child) => /^(name|left|pattern)$/.test(child.field))) === name,
      );
    if (!binding) continue;
    const value = field(binding, "value") ?? field(binding, "right");
    const escaped = name.replaceAll("$", "\\$");
    const change = new RegExp(
      `(?<![\\w$])${escaped}(\\.(push|append|add|extend|insert|update)\\w*\\(| *(\\+?=(?![=>])|<<)|\\[[^\\]]*\\] *=(?!=))`,
    );
    const isPassedOn =
      /^\W*$/.test(textOf(value)) &&
      new RegExp(`[(,] *(&mut )?${escaped} *[,)]`).test(use.source.slice(binding.end, use.start));
    return isPassedOn || change.test(use.source.slice(binding.end, scope.end)) ? undefined : value;
  }
  return undefined;
}

function bindingsIn(node: Node): Node[] {
  if (DECLARATIONS.has(node.type)) return node.children.flatMap(bindingsIn);
  return BINDINGS.has(node.type) ? [node] : [];
}

/** How often a loop runs, if it is over a literal table. */
export function iterationsOf(node: Node): number | undefined {
  if (node.named && LOOPS.has(node.type)) {
    const header = childrenOfType(node, "range_clause")[0] ?? node;
    return rowsOf(field(header, "right") ?? field(header, "value"));
  }
  if (node.type !== "call_expression" && node.type !== "call") return undefined;
  const parts = (field(node, "function") ?? node).children.filter((part) => part.named);
  return /^(forEach|for_each|each|each_with_index)$/.test(textOf(parts[1]))
    ? rowsOf(parts[0])
    : undefined;
}
