// Puts a Rust file's original tests beside its new product code.
import { isTestItem } from "./languages/rust.ts";
import { regroup } from "./languages/rust-tree.ts";
import { contains, field, type Node, namedChildren, textOf } from "./node.ts";
import { parse } from "./parse.ts";
import { tokensOf } from "./tokens.ts";

interface Edit {
  start: number;
  end: number;
  text: string;
}

/**
 * `after` with its inline tests (`#[cfg(test)]` items and `#[test]` functions) replaced by those of
 * `before`. The tests of a module or `impl` that `after` no longer has are dropped.
 */
export async function restoreInlineTests(before: string, after: string): Promise<string> {
  const [original, current] = [await treeOf(before), await treeOf(after)];
  if (isTestItem(original)) return before;
  let result = "";
  let copied = 0;
  for (const { start, end, text } of editsOf(original, current, after.length)) {
    result += after.slice(copied, start) + text;
    copied = end;
  }
  return result + after.slice(copied);
}

async function treeOf(text: string): Promise<Node> {
  // A space in place of a byte order mark keeps every offset.
  const root = await parse("rust", text.replace(/^\uFEFF/, " "));
  regroup(root);
  return root;
}

/** What identifies an item in both versions: its name or, lacking one, its header. */
function keyOf(item: Node): string {
  const name = field(item, "name") ?? field(item, "macro");
  const header = item.children.filter(
    (part) => part.type !== "attribute_item" && part.field !== "body",
  );
  return `${item.type} ${name ? textOf(name) : header.flatMap((part) => tokensOf(part)).join(" ")}`;
}

/** A macro such as `proptest!` is restored whole. */
const isTest = (item: Node): boolean =>
  item.type === "macro_invocation" || item.type === "expression_statement"
    ? contains(item, isTestItem)
    : isTestItem(item);

const itemsOf = (container: Node | undefined): Node[] =>
  namedChildren(container).filter(({ type }) => type !== "inner_attribute_item");

/** In order of position. Tests that `current` lacks are put at `end`. */
function editsOf(original: Node | undefined, current: Node, end: number): Edit[] {
  const unpaired = itemsOf(original).map((item) => ({ item, key: keyOf(item) }));
  const edits = itemsOf(current).flatMap((item): Edit[] => {
    const key = keyOf(item);
    const alike = unpaired.findIndex(
      (other) => other.key === key && isTest(other.item) === isTest(item),
    );
    const index = alike >= 0 ? alike : unpaired.findIndex((other) => other.key === key);
    const old = index < 0 ? undefined : unpaired.splice(index, 1)[0]?.item;
    // Taking an attribute off a test must not save it, but a helper may have joined the product.
    const wasTest =
      old && isTest(old) && (item.type === "mod_item" || !/cfg\(/.test(textOf(old.children[0])));
    if (isTest(item) || wasTest) return [{ start: item.start, end: item.end, text: textOf(old) }];
    const body = field(item, "body");
    return body?.type === "declaration_list" ? editsOf(field(old, "body"), body, body.end - 1) : [];
  });
  const missing = unpaired.filter(({ item }) => isTest(item));
  return [
    ...edits,
    { start: end, end, text: missing.map(({ item }) => `\n${textOf(item)}\n`).join("") },
  ];
}
