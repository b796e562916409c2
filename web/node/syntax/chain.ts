// Calls and member accesses, in one shape for every grammar.
import { field, group, type Node, namedChildren, textOf, words } from "./node.ts";

/** `expect(a).not.toBe(1)` has the links `expect`, `not` and `toBe`. */
export interface Link {
  name: string;
  /** Undefined if it is not called. */
  args?: Node[];
}

export interface Chain {
  links: Link[];
  /** The names joined by dots. */
  path: string;
  /** Of the last link. */
  args: Node[];
}

const CHAINED = words(`call call_expression method_invocation macro_invocation member_expression
  attribute selector_expression field_expression field_access scoped_identifier`);
const HEADS = words("function macro object operand receiver path scope value");
const NAMES = words("property attribute field name method");

/** Undefined unless `node` is a whole chain, and not the start of a longer one. */
export function chainAt(node: Node): Chain | undefined {
  if (!CHAINED.has(node.type)) return undefined;
  if (HEADS.has(node.field) && CHAINED.has(node.parent?.type ?? "")) return undefined;
  return chainOf(node);
}

export function chainOf(node: Node | undefined): Chain {
  const links = linksOf(node);
  return { links, path: links.map(({ name }) => name).join("."), args: links.at(-1)?.args ?? [] };
}

function linksOf(node: Node | undefined): Link[] {
  if (!node) return [];
  // TypeScript's grammar reads `await f<T>()` as a call of `await f`.
  if (node.type === "await_expression") return linksOf(namedChildren(node)[0]);
  if (!CHAINED.has(node.type)) return [{ name: node.children.length === 0 ? textOf(node) : "" }];
  const links = linksOf(node.children.find((child) => HEADS.has(child.field)));
  const name = node.children.find((child) => NAMES.has(child.field));
  if (name) links.push({ name: textOf(name) });
  const args = argumentsOf(node);
  const last = links.at(-1);
  if (args && last && !last.args) last.args = args;
  else if (args) links.push({ name: "", args });
  return links;
}

function argumentsOf(call: Node): Node[] | undefined {
  if (call.type === "macro_invocation") return splitAtCommas(call.children.at(-1));
  const list = field(call, "arguments");
  if (list) return list.type.startsWith("argument") ? namedChildren(list) : [list];
  return field(call, "block") && [];
}

/** Rust's grammar leaves the arguments of a macro or attribute as a flat list of tokens. */
export function splitAtCommas(tree: Node | undefined): Node[] {
  if (!tree) return [];
  const parts: Node[][] = [[]];
  for (const child of tree.children.slice(1, -1)) {
    if (child.type === ",") parts.push([]);
    else parts.at(-1)?.push({ ...child });
  }
  return parts.filter((part) => part.length > 0).map((part) => group("tokens", part, tree));
}
