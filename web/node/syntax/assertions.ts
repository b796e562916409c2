// Recognises assertions and grades them. Frameworks share a vocabulary, so one table serves all.
import { type Chain, chainOf, type Link } from "./chain.ts";
import { conditionStrength, equalityStrength, inequalityStrength, strongest } from "./condition.ts";
import { contains, field, type Node, namedChildren, textOf, words } from "./node.ts";
import type { Strength } from "./outline.ts";
import { tokensOf } from "./tokens.ts";

const ASSERTS =
  /^(_*|debug_|prop_)(assert|expect(?!ed|ation))(?!ion\w*(Error|Exception))|^(refute|must_|wont_)/i;
const FAILS =
  /^((t|b|tb|self|pytest|assert|expect|Assert(ions)?)\.(fail|unreachable|(Error|Fatal)f?|Fail(Now)?)|fail|flunk)$/;
/** Calls that assert without saying so in their name. */
const OTHERS =
  /^(t\.(is|not|true|false|truthy|falsy|ok|notOk|pass|like|(not)?(same|(deep|strict)?equals?|regex|throws(async)?)|match|rejects|snapshot)|require\.(?!resolve|cache|main)\w+|(pytest\.)?(raises|warns)|(deepStrict|strict|deep)Equal)$/i;
const FILLERS = words(
  "to be been is that which and has have with at of same deep resolves should soft poll strict to_not not_to not t as describedAs",
);
const PREFIX =
  /^(debug|prop)?(assert|expect|refute|must|wont)?(to(?!o))?(have|has)?(been|be(?!low|tween))?(is(?=.))?/;
const TRUE = /^(|ok|true|truthy|that)$/;
const FALSE = /^(false|falsy|notok)$/;
const THROWS = /^(throw|raise|reject|panic|warns|error$|thrown)/;
const ANY_ERROR = /^(Error|Exception|BaseException|StandardError|Throwable)(\.class)?$/;
const WEAK =
  /^(defined|exists?|present|called(once|twice)?$|received?$|instanceof|kindof|type(of)?$|an?$|noerror|iferror|doesnot(throw|reject)|respondto|ok$|err$|some$)/;
const PARTIAL =
  /contain|include|match|regex|like|greater|less|above|below|least|most|between|within|close|almost|approx|delta|epsilon|^len|length|size|count$|times|subset|superset|with$(?<!(call|called|once)with)|property|keys|oneof|^in$|^[gl]te?$|operator|positive|negative/;
const NULLISH = /^(null|nil|none|undefined|empty)$/;

export const isFailure = (chain: Chain): boolean => FAILS.test(chain.path);

export const isAssertionName = (name: string): boolean =>
  ASSERTS.test(name) || /^(fail|flunk)$/.test(name);

/** Undefined if the chain is not an assertion. */
export function callStrength(chain: Chain): Strength | undefined {
  const promised = chain.links.findIndex(({ name }) => name === "then" || name === "catch");
  const links = promised > 0 ? chain.links.slice(0, promised) : chain.links;
  if (chain.path === "t.pass") return "vacuous";
  if (isFailure(chain)) return chain.links.at(-1)?.args && "weak";
  const start = links.findIndex(({ name }) => ASSERTS.test(name) || name === "should");
  const [first, second] = links.slice(Math.max(start, 0));
  const last = links.at(-1);
  if (!first || !last) return undefined;
  if (start < 0) {
    if (first.name === "verify" && first.args && second)
      return last.args?.length ? "exact" : "weak";
    return last.args && OTHERS.test(chain.path) ? directStrength(last) : undefined;
  }
  const matchers = links.slice(start + 1);
  if (first.name === "should") return second && fluentStrength(undefined, matchers);
  if (/^(expect|assertThat|expectTypeOf)$/.test(first.name) && first.args) {
    // A method, as on Rust's `Result` or in supertest, needs no matcher.
    if (start > 0 && !/^(chai|t|ctx|Assertions)$/.test(links[start - 1]?.name ?? "")) return "weak";
    if (!second && first.name === "expect" && !hasMatchers(first.args[0])) return "exact";
    if (first.name === "assertThat" && first.args.length > 1)
      return fluentStrength(first.args[0], chainOf(first.args.at(-1)).links);
    return fluentStrength(first.args[0], matchers);
  }
  if (first.name === "expect") {
    if (second?.name === "assertions" || second?.name === "hasAssertions") return "weak";
    return /^(soft|poll|element)$/.test(second?.name ?? "")
      ? fluentStrength(second?.args?.[0], matchers.slice(1))
      : undefined;
  }
  const call = first.args ? first : matchers.find(({ args }) => args);
  // `expectFailure` may be a local object, and testify's `assert.New` only makes one.
  if (!call || call.name === "New" || (call !== first && !/^assert/i.test(first.name)))
    return undefined;
  return directStrength(call);
}

/** In Rust and Go, `expect` is a function of the project's own. Their root node is `source_file`. */
function hasMatchers(node: Node | undefined): boolean {
  return node?.parent ? hasMatchers(node.parent) : node?.type !== "source_file";
}

/** As in `assertEqual(a, b)`. */
function directStrength({ name, args = [] }: Link): Strength {
  const isGo = args[0]?.parent?.parent?.type === "call_expression" && /^[A-Z]/.test(name);
  // testify takes the test first.
  const values = isGo ? args.slice(1) : args;
  const isNegated = /^(refute|wont)/.test(name);
  const key = keyOf(name);
  if (THROWS.test(key)) {
    const isErrorFirst = key !== "rejects" && /^(assert|raises|warns)/.test(name);
    return errorStrength(
      isErrorFirst ? values.slice(0, key.includes("regex") ? 2 : 1) : values.slice(1),
      values,
    );
  }
  return matcherStrength(key, isNegated, values[0], values[1]);
}

/** As in `expect(a).not.toBe(b)`. */
function fluentStrength(subject: Node | undefined, chained: Link[]): Strength {
  // RSpec passes the matcher as an argument.
  const links = chained.flatMap((link) =>
    /^(to|not_to|to_not)$/.test(link.name) && link.args
      ? [{ name: link.name }, ...chainOf(link.args[0]).links]
      : link,
  );
  const has = (pattern: RegExp) => links.some(({ name }) => pattern.test(name));
  const isNegated = has(/^(not|not_to|to_not)$/);
  const matchers = links.filter(
    ({ name, args }) =>
      name !== "rejects" && (!FILLERS.has(name) || (args && /^(be|is|with)$/.test(name))),
  );
  const isUncalled = matchers.some(({ name, args }) => !args && /^to[A-Z]/.test(name));
  if (matchers.length === 0 || isUncalled) return "vacuous";
  return strongest(
    matchers.map(({ name, args = [] }) => {
      const key = keyOf(name);
      if (THROWS.test(key)) return isNegated ? "weak" : errorStrength(args, args);
      if (args.length > 0 && key === "")
        return matcherStrength("equal", isNegated, subject, args[0]);
      const strength = matcherStrength(key, isNegated, subject, args[0]);
      // `toBeTrue()` is an equality, unlike `toBeTruthy()`.
      return strength === "weak" && /^(true|false)$/.test(key) ? "exact" : strength;
    }),
  );
}

const keyOf = (name: string): string =>
  name === "is" ? "equal" : name.toLowerCase().replace(/[_?!]/g, "").replace(PREFIX, "");

function errorStrength(expected: Node[], all: Node[]): Strength {
  const isSpecific = expected.some((error) => !ANY_ERROR.test(textOf(error)));
  return isSpecific || all.some((arg) => /^match\s*=/.test(textOf(arg))) ? "exact" : "weak";
}

function matcherStrength(key: string, negated: boolean, a?: Node, b?: Node): Strength {
  if (TRUE.test(key) || FALSE.test(key))
    return conditionStrength(tokensOf(a), TRUE.test(key) !== negated);
  if (/^(not|ne$)/.test(key))
    return matcherStrength(key.replace(/^(not|ne$)/, "") || "equal", !negated, a, b);
  if (key.includes("snapshot")) return "exact";
  if (NULLISH.test(key)) return negated ? "weak" : "exact";
  if (WEAK.test(key) || key === "instance") return "weak";
  if (PARTIAL.test(key)) return "partial";
  if (negated) return inequalityStrength(tokensOf(a), tokensOf(b));
  return /eq|same/.test(key) ? equalityStrength(tokensOf(a), tokensOf(b)) : "exact";
}

/** An `assert` statement, or an `if` that fails the test, which is how Go asserts. */
export function statementStrength(node: Node): Strength | undefined {
  if (node.type === "assert_statement") {
    const [condition] = namedChildren(node);
    if (condition?.type === "tuple" && condition.children.length > 2) return "vacuous";
    return conditionStrength(tokensOf(condition));
  }
  if (node.type !== "if_statement" && node.type !== "if_expression") return undefined;
  if (!failsAtOnce(field(node, "consequence"))) return undefined;
  const initializer = field(node, "initializer");
  if (initializer && contains(initializer, (part) => textOf(part) === "Diff")) return "exact";
  const tokens = tokensOf(field(node, "condition"));
  // Requiring only that there is no error says nothing of the result.
  return tokens.join(" ") === "err != nil" ? "weak" : conditionStrength(tokens, false);
}

function failsAtOnce(node: Node | undefined): boolean {
  if (!node) return false;
  if (/^(block|statement_(block|list)|expression_statement)$/.test(node.type))
    return node.children.some(failsAtOnce);
  if (/^(throw|raise)_statement$/.test(node.type)) return /Assertion|new Error/.test(textOf(node));
  const chain = chainOf(node);
  return isFailure(chain) || chain.path === "panic";
}
