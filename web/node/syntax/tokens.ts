// Source as tokens that a formatter does not change.
import { createHash } from "node:crypto";
import { type Node, oneLine, STRINGS, textOf, unquoted, words } from "./node.ts";

const CLOSERS = words(") ] } >");
/** Their parentheses are optional, or only repeat what the tree's shape says. */
const OPTIONAL_PARENTHESES = words("parenthesized_expression formal_parameters");
/** Their extent is marked, since indentation and grouping are otherwise lost. */
export const GROUPS = words(`block binary_expression binary_operator boolean_operator not_operator
  comparison_operator ternary_expression conditional_expression await_expression await
  unary_expression unary_operator`);

/** The token for a node without children. Undefined if it is only layout. */
export function tokenOf(node: Node): string | undefined {
  const { type, parent } = node;
  if (type === ";" || node.start === node.end || !parent) return undefined;
  if (type === "(" || type === ")") return OPTIONAL_PARENTHESES.has(parent.type) ? undefined : type;
  if (type === ",") return isTrailing(node, parent.children) ? undefined : type;
  if (STRINGS.has(type) || (type === "property_identifier" && node.field === "key")) {
    // A prefix such as Python's `f` or `b` changes the meaning.
    const prefix = /^[a-z]+(?=["'])/i.exec(textOf(node))?.[0].toLowerCase() ?? "";
    return `${prefix}"${unquoted(node)}"`;
  }
  if (type === "jsx_text") return oneLine(textOf(node)) || undefined;
  if (type === "number" || type === "float") return textOf(node).toLowerCase();
  return node.named && GROUPS.has(type) ? undefined : textOf(node).trim() || undefined;
}

function isTrailing(comma: Node, siblings: Node[]): boolean {
  const last = siblings.at(-1);
  return last === comma || (siblings.at(-2) === comma && CLOSERS.has(last?.type ?? ""));
}

/** The tokens of an expression, with all its parentheses. */
export function tokensOf(node: Node | undefined, tokens: string[] = []): string[] {
  if (!node) return tokens;
  for (const child of node.children) tokensOf(child, tokens);
  if (node.children.length > 0) return tokens;
  const token = node.type === "(" || node.type === ")" ? node.type : tokenOf(node);
  if (token) tokens.push(token);
  return tokens;
}

export const digestOf = (tokens: string[]): string =>
  createHash("sha256").update(tokens.join("\0")).digest("hex").slice(0, 16);

/** The identifiers in a node without children, which for a string are those it interpolates. */
export function namesIn(node: Node, token: string): string[] {
  if (node.type.endsWith("identifier") || node.type === "constant") return [textOf(node)];
  if (!STRINGS.has(node.type) || !token.includes("{")) return [];
  const holes = token.match(/^r?f/.test(token) ? /\{[^{}]*\}/g : /[$#]\{[^{}]*\}/g);
  return holes?.join().match(/[A-Za-z_]\w*/g) ?? [];
}
