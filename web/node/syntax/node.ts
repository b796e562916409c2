/** A syntax node as plain data, so that reading it costs no call into WebAssembly. */
export interface Node {
  type: string;
  /** Its role in its parent, such as `body`. Empty for keywords and punctuation. */
  field: string;
  named: boolean;
  start: number;
  end: number;
  /** The whole file. */
  source: string;
  parent: Node | undefined;
  /** Without comments and docstrings. A string has none. */
  children: Node[];
  /** The parser could not read it. */
  broken: boolean;
}

export const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const STRINGS = words(`string template_string string_literal raw_string_literal
  interpreted_string_literal heredoc_body`);

export const textOf = (node: Node | undefined): string =>
  node ? node.source.slice(node.start, node.end) : "";

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

export const field = (node: Node | undefined, name: string): Node | undefined =>
  node?.children.find((child) => child.field === name);

export const namedChildren = (node: Node | undefined): Node[] =>
  node?.children.filter((child) => child.named) ?? [];

export const childrenOfType = (node: Node | undefined, type: string): Node[] =>
  node?.children.filter((child) => child.type === type) ?? [];

export const contains = (node: Node, matches: (node: Node) => boolean): boolean =>
  matches(node) || node.children.some((child) => contains(child, matches));

/** A node that the grammar lacks, over neighbours that belong together. */
export function group(type: string, children: Node[], parent: Node): Node {
  const start = children[0]?.start ?? parent.start;
  const end = children.at(-1)?.end ?? start;
  const node = { ...parent, type, field: "", named: true, start, end, parent, children };
  for (const child of children) child.parent = node;
  return node;
}

/** The value of a string, or the source of anything else, such as a computed title. */
export function unquoted(node: Node | undefined): string {
  const text = textOf(node);
  if (!node || !STRINGS.has(node.type)) return oneLine(text);
  const content = /^[a-z]*#*("""|'''|["'`])(.*)\1#*$/is.exec(text)?.[2] ?? text;
  return content.replace(/\\(["'`\\])/g, "$1");
}
