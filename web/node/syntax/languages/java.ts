// Java, for JUnit and TestNG.
import type { Declaration, Language } from "../language.ts";
import { childrenOfType, field, type Node, namedChildren, oneLine, textOf } from "../node.ts";
import { leastActive, type State } from "../outline.ts";
import { rowsOf } from "../tables.ts";

export const TEST_ANNOTATION = /^(Test|ParameterizedTest|RepeatedTest|TestFactory)$/;

export function annotationState(name: string): State {
  if (name === "Disabled" || name === "Ignore") return "skip";
  return /^(Disabled|Enabled)/.test(name) ? "conditional" : "active";
}

const nameOf = (annotation: Node): string => textOf(field(annotation, "name")).replace(/.*\./, "");

function declaration(node: Node): Declaration | undefined {
  if (node.type !== "class_declaration" && node.type !== "method_declaration") return undefined;
  const title = field(node, "name");
  const name = textOf(title);
  const annotations = childrenOfType(node, "modifiers").flatMap(namedChildren);
  const find = (pattern: RegExp) =>
    annotations.find((annotation) => pattern.test(nameOf(annotation)));
  const state = leastActive(...annotations.map(nameOf).map(annotationState));
  if (node.type === "class_declaration") {
    const contents = [
      ...annotations,
      ...childrenOfType(node, "superclass"),
      ...namedChildren(field(node, "body")),
    ];
    return { kind: "suite", name, state, contents };
  }
  const test = find(TEST_ANNOTATION);
  if (!test) return { kind: find(/^Before/) ? "hook" : "helper", name, title };
  const [table] = namedChildren(field(find(/^(Value|Csv)Source$/), "arguments"));
  return {
    kind: "test",
    name,
    title,
    state: /enabled\s*=\s*false/.test(textOf(test)) ? "skip" : state,
    cases: rowsOf(field(table, "value") ?? table),
    expects: /\bexpected\w*\s*=/.test(textOf(test)) ? { node: test, strength: "exact" } : undefined,
  };
}

export const java: Language = {
  declaration,
  imports: (node) =>
    node.type === "import_declaration"
      ? [oneLine(textOf(node)).replace(/^import | ?;$/g, "")]
      : undefined,
  skip: (_, chain) => (chain && /(^|\.)assume[A-Z]/.test(chain.path) ? "conditional" : undefined),
  mock(_, chain) {
    const call = chain?.links.find(({ name }) => /^(mock|mockStatic|spy|when)$/.test(name));
    return call && textOf(call.args?.[0]);
  },
};
