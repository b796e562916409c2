// Rust, where tests may share a file with the product.
import type { Declaration, Language } from "../language.ts";
import { childrenOfType, field, type Node, namedChildren, oneLine, textOf } from "../node.ts";
import { leastActive, type State } from "../outline.ts";
import { tokensOf } from "../tokens.ts";
import { regroup } from "./rust-tree.ts";

const TEST =
  /^(\w+::)*(test|rstest|wasm_bindgen_test|test_case|quickcheck)(\(|$)|^cfg_attr\(.*,(\w+::)*(wasm_bindgen_)?test\)$/;
const TEST_ONLY = /^cfg\((test|all\(([^()]*,|.*\),)?test(,.*)?\))\)$/;

const isAttribute = ({ type }: Node): boolean => type.endsWith("attribute_item");
/** As in `cfg(test)`: without brackets or white space. */
const contentOf = (attribute: Node): string =>
  tokensOf(attribute)
    .join("")
    .replace(/^#!?\[|\]$/g, "");

function attributesOf(node: Node): string[] {
  const inner = childrenOfType(field(node, "body"), "inner_attribute_item");
  return [...node.children.filter(isAttribute), ...inner].map(contentOf);
}

/** Whether only a test build has this item. */
export const isTestItem = (node: Node): boolean =>
  attributesOf(node).some((attribute) => TEST_ONLY.test(attribute) || TEST.test(attribute));

function stateOf(attribute: string): State {
  if (/^ignore\b|^cfg\((all\(test,)?(false|FALSE|any\(\)|not\(test\))\)+$/.test(attribute))
    return "skip";
  const isConditional = /^cfg\((?!test\)$)|^cfg_attr\(.*,ignore\b/.test(attribute);
  return isConditional ? "conditional" : "active";
}

function declaration(node: Node): Declaration | undefined {
  if (!/^(function_item|macro_definition|mod_item)$/.test(node.type)) return undefined;
  const title = field(node, "name");
  const name = textOf(title);
  const attributes = attributesOf(node);
  const state = leastActive(...attributes.map(stateOf));
  if (node.type === "mod_item") {
    const body = field(node, "body");
    return body && { kind: "suite", name, state, contents: namedChildren(body) };
  }
  if (!attributes.some((attribute) => TEST.test(attribute))) return { kind: "helper", name, title };
  const cases =
    attributes.filter((attribute) => /^(test_)?case\b/.test(attribute)).length || undefined;
  const panic = node.children.find(
    (child) => isAttribute(child) && contentOf(child).startsWith("should_panic"),
  );
  const strength = textOf(panic).includes("=") ? "exact" : "weak";
  return { kind: "test", name, title, state, cases, expects: panic && { node: panic, strength } };
}

function pathsOf(node: Node | undefined, prefix: string): string[] {
  if (node?.type === "scoped_use_list")
    return pathsOf(field(node, "list"), `${prefix}${textOf(field(node, "path"))}::`);
  if (node?.type === "use_list")
    return namedChildren(node).flatMap((item) => pathsOf(item, prefix));
  return [prefix + oneLine(textOf(node))];
}

export const rust: Language = {
  prepare: regroup,
  declaration,
  imports: (node) =>
    node.type === "use_declaration" ? pathsOf(field(node, "argument"), "") : undefined,
  skip: (node) => (node.type === "inner_attribute_item" ? stateOf(contentOf(node)) : undefined),
  isTestCode: (node, path) =>
    (!node.parent && /(^|[\\/])tests([\\/]|\.rs$)/.test(path)) || isTestItem(node),
};
