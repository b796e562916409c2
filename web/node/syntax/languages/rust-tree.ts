// Gives Rust's tree the structure that its grammar leaves out.
import { group, type Node, textOf } from "../node.ts";

/** Moves attributes into their item, and finds the tests and macro calls inside macros. */
export function regroup(node: Node): void {
  if (node.children.length === 0) return;
  for (const child of node.children) regroup(child);
  if (node.type === "token_tree" || node.type === "token_repetition")
    node.children = findItems(node);
  const children: Node[] = [];
  for (const child of node.children) {
    const takesAttributes = child.type !== "attribute_item" && child.children.length > 0;
    while (takesAttributes && children.at(-1)?.type === "attribute_item") {
      const attribute = children.pop() ?? child;
      attribute.parent = child;
      child.children.unshift(attribute);
      child.start = attribute.start;
    }
    children.push(child);
  }
  node.children = children;
}

function findItems(tree: Node): Node[] {
  const items: Node[] = [];
  const wrap = (type: string, from: number) => items.push(group(type, items.splice(from), tree));
  /** Where the function that is being read starts, after its attributes. */
  let start: number | undefined;
  for (const token of tree.children) {
    items.push(token);
    if (token.type === ";") start = undefined;
    if (token.type !== "token_tree") continue;
    const [name, mark] = [items.at(-3), textOf(items.at(-2))];
    if (mark === "#") {
      wrap("attribute_item", -2);
      start = items.length;
    } else if (mark === "!" && name?.type === "identifier") {
      name.field = "macro";
      wrap("macro_invocation", -3);
    } else if (start !== undefined && token.children[0]?.type === "{") {
      const signature = items.slice(start);
      const title = signature.find((_, index) => textOf(signature[index - 1]) === "fn");
      if (title) {
        title.field = "name";
        wrap("function_item", start);
      }
      start = undefined;
    }
  }
  return items;
}
