// Whether code runs, and whether its failure counts. The grammars' node types do not clash.
import { isAssertionName } from "./assertions.ts";
import { chainOf } from "./chain.ts";
import { constantOf } from "./condition.ts";
import { childrenOfType, contains, field, type Node, textOf, words } from "./node.ts";
import type { Reach } from "./outline.ts";
import { tokensOf } from "./tokens.ts";

export const FUNCTIONS = words(`arrow_function function_expression function_declaration
  generator_function generator_function_declaration method_definition function_definition lambda
  function_item closure_expression func_literal method_declaration lambda_expression method do_block`);
export const LOOPS = words(`for_statement for_in_statement enhanced_for_statement for_expression for
  while_statement while_expression while do_statement loop_expression`);
export const RETURNS = words("return_statement return_expression return next");
export const JUMPS = words(
  "break_statement continue_statement break_expression continue_expression",
);
export const CASES = words(`switch_case switch_default case_clause match_arm expression_case
  default_case type_case communication_case switch_block_statement_group switch_rule when`);
const BRANCHES = words(`if_statement if_expression elif_clause ternary_expression if elsif unless
  if_modifier unless_modifier conditional while_statement while_expression`);
const HANDLERS = words("catch_clause except_clause rescue");
const RETHROWS = words("throw_statement raise_statement assert_statement");
const CATCHES_ASSERTIONS =
  /\b(BaseException|Throwable|Error|Assertion\w*|ExpectationNotMetError)\b/;

/** Whether `child` runs, given that its parent does. */
export function reachOf(child: Node, parent: Node): Reach {
  if (!child.named) return "always";
  if (CASES.has(child.type) || HANDLERS.has(child.type)) return "conditional";
  if (BRANCHES.has(parent.type) && child.field !== "condition" && child.field !== "initializer") {
    const condition = tokensOf(field(parent, "condition"));
    const isMain = condition.join("") === '__name__=="__main__"';
    const constant = isMain || constantOf(condition);
    if (constant === undefined) return LOOPS.has(parent.type) ? "always" : "conditional";
    const runsIf = (child.field === "alternative") === parent.type.startsWith("unless");
    return constant === runsIf ? "always" : "never";
  }
  const operator = child.field === "right" ? (parent.children[1]?.type ?? "") : "";
  if (!/^(&&|\|\||and|or)$/.test(operator)) return "always";
  const stopsIf = operator === "||" || operator === "or";
  return constantOf(tokensOf(parent.children[0])) === stopsIf ? "never" : "conditional";
}

/** Whether `parent` keeps a failure in `child` from failing the test. */
export function swallows(child: Node, parent: Node): boolean {
  switch (parent.type) {
    case "try_statement":
    case "try_with_resources_statement":
      return child.field === "body" && parent.children.some(isSilentHandler);
    case "begin":
    case "body_statement":
      return (
        !/^(rescue|else|ensure)$/.test(child.type) &&
        parent.children.slice(-3).some(isSilentHandler)
      );
    case "with_statement": {
      const clause = textOf(childrenOfType(parent, "with_clause")[0]);
      return (
        child.field === "body" &&
        /(suppress|[rR]aises)\([^)]*\b(AssertionError|(Base)?Exception)\b/.test(clause)
      );
    }
    case "call_expression":
      if (child.field === "function") return endsInSilentCatch(parent);
      return calledName(parent) === "catch_unwind" && isDiscarded(parent);
    default:
      return false;
  }
}

function calledName(call: Node): string {
  const callee = field(call, "function");
  return textOf(callee?.children.at(-1) ?? callee);
}

/** As in `promise.catch(() => {})`. */
export function endsInSilentCatch(call: Node): boolean {
  const handler = calledName(call) === "catch" ? chainOf(call).args[0] : undefined;
  return handler !== undefined && FUNCTIONS.has(handler.type) && !reportsFailure(handler);
}

const isDiscarded = (call: Node): boolean =>
  !/^\s*\.(unwrap|expect)\(/.test(call.source.slice(call.end, call.end + 80));

function isSilentHandler(node: Node): boolean {
  if (!node.named || !HANDLERS.has(node.type) || reportsFailure(node)) return false;
  const [java] = childrenOfType(node, "catch_formal_parameter");
  const caught = textOf(java ?? field(node, "value") ?? field(node, "exceptions"));
  // In Java alone, a failed assertion is not an `Exception`.
  return (
    caught === "" || CATCHES_ASSERTIONS.test(caught) || (!java && /\bException\b/.test(caught))
  );
}

const reportsFailure = (handler: Node): boolean =>
  contains(handler, (node) => {
    if (RETHROWS.has(node.type)) return true;
    if (!node.type.endsWith("identifier")) return false;
    const name = textOf(node);
    if (name === "done") return chainOf(node.parent).args.length > 0;
    return /^(raise|reject|exit|exitCode)$/.test(name) || isAssertionName(name);
  });
