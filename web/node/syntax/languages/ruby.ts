// Ruby, for RSpec and Minitest.
import { type Chain, chainOf } from "../chain.ts";
import type { Declaration, Language } from "../language.ts";
import { field, type Node, namedChildren, textOf, unquoted, words } from "../node.ts";
import type { State } from "../outline.ts";

const TEST = /^([xf]?(it|specify|scenario|example)|test|skip|pending)$/;
const SUITE = /^(RSpec\.)?([xf]?(describe|context|feature)|shared_examples(_for)?|shared_context)$/;
const HELPERS = words("let let! subject after around teardown");
const STATEMENTS = words(
  "program body_statement block_body then else begin if_modifier unless_modifier",
);

function tagState(tags: string[]): State {
  const tag = tags.find((text) => /^:?(skip|pending|if|unless)\b(?!: (false|nil))/.test(text));
  if (!tag) return "active";
  return /^:?(skip|pending)($|(:| =>) (true|["']))/.test(tag) ? "skip" : "conditional";
}

function blockCall(node: Node, { path, args }: Chain): Declaration | undefined {
  const block = field(node, "block");
  const [first] = args;
  if (block && (path === "before" || path === "setup")) return { kind: "hook", name: path };
  if (block && HELPERS.has(path))
    return { kind: "helper", name: textOf(first).replace(/^:/, "") || path };
  const isSuite = SUITE.test(path);
  if (!isSuite && !TEST.test(path)) return undefined;
  if (!block && (isSuite || first?.type !== "string" || /^(skip|pending)$/.test(path)))
    return undefined;
  const tags = args.slice(1).map(textOf);
  return {
    kind: isSuite ? "suite" : "test",
    name: unquoted(first),
    title: first,
    contents: namedChildren(block),
    state: !block || /^(RSpec\.)?(x|skip|pending)/.test(path) ? "skip" : tagState(tags),
    isFocused:
      /^(RSpec\.)?f(?!eature)/.test(path) || tags.some((tag) => /^(:focus|focus: true)$/.test(tag)),
  };
}

export const ruby: Language = {
  declaration(node, chain) {
    if (chain) return blockCall(node, chain);
    if (!/^(class|module|method|singleton_method)$/.test(node.type)) return undefined;
    const title = field(node, "name");
    const name = textOf(title);
    if (!node.type.endsWith("method"))
      return {
        kind: "suite",
        name,
        contents: namedChildren(node).filter((child) => child.field === "body"),
      };
    if (name.startsWith("test_")) return { kind: "test", name, title };
    return { kind: name === "setup" ? "hook" : "helper", name, title };
  },
  imports(node) {
    if (node.type !== "call") return undefined;
    const { path, args } = chainOf(node);
    return /^require(_relative)?$/.test(path) ? [`${path} ${unquoted(args[0])}`] : undefined;
  },
  skip(node, chain) {
    const isStatement = node.field !== "condition" && STATEMENTS.has(node.parent?.type ?? "");
    return isStatement && /^(skip|pending)$/.test(chain?.path ?? textOf(node)) ? "skip" : undefined;
  },
  mock(node, chain) {
    if (chain?.path.startsWith("allow")) return textOf(chain.links[0]?.args?.[0]);
    return chain && /\.stubs?$/.test(chain.path) ? textOf(field(node, "receiver")) : undefined;
  },
};
