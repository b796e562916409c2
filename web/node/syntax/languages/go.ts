// Go, for the testing package and testify. Subtests belong to their parent.
import type { Language } from "../language.ts";
import { childrenOfType, field, textOf, unquoted } from "../node.ts";

export const go: Language = {
  declaration(node) {
    if (node.type !== "function_declaration" && node.type !== "method_declaration")
      return undefined;
    const title = field(node, "name");
    const name = textOf(title);
    const isTest = /^(Test|Fuzz)(?![a-z]|Main$)/.test(name);
    const receiver = /(\w+)(\[.*\])?\)$/.exec(textOf(field(node, "receiver")))?.[1];
    return {
      kind: isTest ? "test" : "helper",
      name: receiver ? `${receiver} > ${name}` : name,
      title,
    };
  },
  imports(node) {
    if (node.type !== "import_declaration") return undefined;
    const specs = childrenOfType(
      childrenOfType(node, "import_spec_list")[0] ?? node,
      "import_spec",
    );
    return specs.map((spec) => {
      const [path, alias] = [unquoted(field(spec, "path")), textOf(field(spec, "name"))];
      return alias ? `${path} as ${alias}` : path;
    });
  },
  skip(node, chain) {
    if (!chain || !/^\w+(\.T)?\.Skip(f|Now)?$/.test(chain.path)) return undefined;
    // In a subtest, it skips only that one.
    for (let outer = node.parent; outer; outer = outer.parent) {
      if (outer.type === "func_literal") return "conditional";
    }
    return "skip";
  },
  mock: (_, chain) =>
    chain && /\.On(\.|$)/.test(chain.path)
      ? unquoted(chain.links.find(({ name }) => name === "On")?.args?.[0])
      : undefined,
  fileState(path, text) {
    if (/(^|[\\/])[_.][^\\/]*$/.test(path) || /^\/\/go:build ignore$/m.test(text)) return "skip";
    return /^\/\/(go:build| \+build) /m.test(text) ? "conditional" : "active";
  },
};
