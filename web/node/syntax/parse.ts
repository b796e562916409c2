// Loads tree-sitter and each grammar on first use, and copies its trees to plain nodes.
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { packageRequire } from "../runtime/package.ts";
import { type Node, STRINGS, words } from "./node.ts";

const PACKAGE = "@vscode/tree-sitter-wasm";
/** Anything deeper counts as unreadable, so that the code that reads a tree may recurse. */
const MAX_DEPTH = 500;
const IGNORED = words("comment line_comment block_comment line_continuation hash_bang_line");
const LEAVES = new Set([...STRINGS, ...IGNORED, "identifier", "property_identifier", "number"]);

interface Grammar {
  parser: TreeSitter.Parser;
  language: TreeSitter.Language;
  /** By the id of a node's type. */
  named: boolean[];
}

let runtime: Promise<void> | undefined;
const grammars = new Map<string, Promise<Grammar>>();

async function load(name: string): Promise<Grammar> {
  // `import` cannot see the names that this package exports.
  const { Language, Parser }: typeof TreeSitter = packageRequire(PACKAGE);
  runtime ??= Parser.init();
  await runtime;
  const language = await Language.load(
    packageRequire.resolve(`${PACKAGE}/wasm/tree-sitter-${name}.wasm`),
  );
  const named = Array.from(language.types, (_, id) => language.nodeTypeIsNamed(id));
  return { parser: new Parser().setLanguage(language), language, named };
}

export async function parse(name: string, source: string): Promise<Node> {
  const loading = grammars.get(name) ?? load(name);
  grammars.set(name, loading);
  const grammar = await loading;
  const tree = grammar.parser.parse(source);
  if (!tree) throw new Error(`The ${name} parser returned no tree`);
  const cursor = tree.walk();
  try {
    return copy(grammar, cursor, source, tree.rootNode.hasError);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

/** Each use of the cursor crosses into WebAssembly, so this asks only what it cannot infer. */
function copy(
  grammar: Grammar,
  cursor: TreeSitter.TreeCursor,
  source: string,
  hasError: boolean,
): Node {
  const { types, fields } = grammar.language;
  let offset = 0;
  function read(parent: Node | undefined, depth: number): Node {
    const id = cursor.nodeTypeId;
    const type = types[id] ?? "ERROR";
    const named = grammar.named[id] ?? true;
    const field = (named && fields[cursor.currentFieldId]) || "";
    const broken = depth >= MAX_DEPTH || (hasError && (type === "ERROR" || cursor.nodeIsMissing));
    const node: Node = {
      type,
      field,
      named,
      start: 0,
      end: 0,
      source,
      parent,
      children: [],
      broken,
    };
    const isLeaf = !named || depth >= MAX_DEPTH || LEAVES.has(type);
    if (!isLeaf && cursor.gotoFirstChild()) {
      do {
        const child = read(node, depth + 1);
        if (!IGNORED.has(child.type) && !isDocstring(child)) node.children.push(child);
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    const [first, last] = [node.children[0], node.children.at(-1)];
    if (first && last) {
      node.start = first.start;
      node.end = last.end;
    } else {
      // Punctuation is usually the next thing after the last token.
      if (source[offset] === " ") offset += 1;
      const isNext = !named && !hasError && source.startsWith(type, offset);
      node.start = isNext ? offset : cursor.startIndex;
      node.end = isNext ? offset + type.length : cursor.endIndex;
      offset = node.end;
    }
    return node;
  }
  return read(undefined, 0);
}

const isDocstring = ({ type, children }: Node): boolean =>
  type === "expression_statement" &&
  children[0]?.type === "string" &&
  (children[1]?.type ?? ";") === ";";
