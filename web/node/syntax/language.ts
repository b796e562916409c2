import type { Chain } from "./chain.ts";
import type { Node } from "./node.ts";
import type { State, Strength } from "./outline.ts";

/** What the shared walker needs to know about one language and its test frameworks. */
export interface Language {
  /** Reshapes the tree before it is read. */
  prepare?(root: Node): void;
  /** `chain` is given if the node is a call or member access. */
  declaration(node: Node, chain: Chain | undefined): Declaration | undefined;
  /** One entry for each name, if the node is an import. */
  imports(node: Node): string[] | undefined;
  /** What the node does to the test, suite or file around it, if it is a skip. */
  skip?(node: Node, chain: Chain | undefined): State | undefined;
  /** What the node replaces, if it installs a mock. */
  mock?(node: Node, chain: Chain | undefined): string | undefined;
  /** A state that the whole file has by its name or header. */
  fileState?(path: string, text: string): State;
  /** For a language that keeps tests beside the product: whether the node is for tests alone. */
  isTestCode?(node: Node, path: string): boolean;
  /** Runners find tests that are declared inside a function. */
  nestsTests?: boolean;
}

export interface Declaration {
  /** A hook is a helper that runs before each test, so a skip in it applies to its suite. */
  kind: "test" | "suite" | "helper" | "hook";
  name: string;
  /** Where the name is written, to leave it out of the digest. */
  title?: Node;
  /** The parts of a suite to read: its statements, and marks that affect them. */
  contents?: Node[];
  state?: State;
  isFocused?: boolean;
  cases?: number;
  /** An assertion made by an attribute, such as `#[should_panic]`. */
  expects?: { node: Node; strength: Strength };
}
