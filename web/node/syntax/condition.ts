// What a boolean expression proves. It reads tokens, since that is all a Rust macro has.
import { words } from "./node.ts";
import type { Strength } from "./outline.ts";

const ORDER: Strength[] = ["vacuous", "weak", "partial", "exact"];
const OR = words("or ||");
const AND = words("and &&");
const EQUAL = words("== === is");
const COMPARISONS = words("== === is != !== < > <= >= in instanceof =~");
const OPENERS = words("( [ {");
const CLOSERS = words(") ] }");
const NULL = /^(null|undefined|None|nil)$/;
const TYPE =
  /^(typeof |type \(|(isinstance|issubclass|hasattr|callable|bool|Boolean) \(|Array \. isArray)|\. (is_(some|ok|err)|is_a\?|kind_of\?|called)( \( \))?$/;
const LENGTH = /^len \(|\. (length|size|len|count)( \( \))?$/;
const INEXACT =
  /\b(approx|isclose|allclose|ANY) |\b(includes?\??|[cC]ontains\w*|starts_?[wW]ith|ends_?[wW]ith|Has(Pre|Suf)fix|(is_)?match(es)?\??|MatchString|search|test|some|any|has|issubset|issuperset) (! )?\(/;

const rank = (strength: Strength): number => ORDER.indexOf(strength);
const weakest = (all: Strength[]): Strength => ORDER[Math.min(...all.map(rank))] ?? "weak";
export const strongest = (all: Strength[]): Strength => ORDER[Math.max(...all.map(rank))] ?? "weak";

/** The indexes of the `wanted` tokens that are outside all brackets. */
function outermost(tokens: string[], wanted: ReadonlySet<string>): number[] {
  const found: number[] = [];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (OPENERS.has(token)) depth += 1;
    if (CLOSERS.has(token)) depth -= 1;
    if (depth === 0 && wanted.has(token)) found.push(index);
  }
  return found;
}

function split(tokens: string[], operators: ReadonlySet<string>): string[][] {
  const ends = [...outermost(tokens, operators), tokens.length];
  return ends.map((end, index) => tokens.slice((ends[index - 1] ?? -1) + 1, end));
}

const isBracketed = (tokens: string[]): boolean =>
  OPENERS.has(tokens[0] ?? "") && outermost(tokens, CLOSERS)[0] === tokens.length - 1;

/** The truth of an expression that is plainly constant. */
export function constantOf(tokens: string[]): boolean | undefined {
  const [first = ""] = tokens;
  if (tokens.length === 1) {
    if (/^(false|False|0|"")$/.test(first) || NULL.test(first)) return false;
    return /^(true$|True$|[1-9]|")/.test(first) || undefined;
  }
  if (first === "(" && isBracketed(tokens)) return constantOf(tokens.slice(1, -1));
  for (const [operators, decisive] of [
    [OR, true],
    [AND, false],
  ] as const) {
    const parts = split(tokens, operators);
    if (parts.length > 1) return parts.map(constantOf).includes(decisive) ? decisive : undefined;
  }
  if (tokens.length === 2 && (first === "!" || first === "not")) {
    const operand = constantOf(tokens.slice(1));
    return operand === undefined ? undefined : !operand;
  }
  const [, operator = "", last = ""] = tokens;
  const areNumbers = tokens.length === 3 && /^\d+$/.test(first) && /^\d+$/.test(last);
  return areNumbers && EQUAL.has(operator) ? first === last : undefined;
}

export function equalityStrength(left: string[], right: string[]): Strength {
  const sides = [left.join(" "), right.join(" ")];
  if (left.length > 0 && sides[0] === sides[1]) return "vacuous";
  if (sides.some((side) => TYPE.test(side) || /^expect \. any(thing)? \(/.test(side)))
    return "weak";
  const isLoose = /\bapprox \(|\bANY\b|\bexpect \. \w+ \(/;
  return sides.some((side) => LENGTH.test(side) || isLoose.test(side)) ? "partial" : "exact";
}

export function inequalityStrength(left: string[], right: string[]): Strength {
  return [left, right].some((side) => NULL.test(side.join(" "))) ? "weak" : "partial";
}

/** The strength of requiring that an expression is true or, if not `holds`, false. */
export function conditionStrength(tokens: string[], holds = true): Strength {
  const [first = ""] = tokens;
  if (isBracketed(tokens)) {
    const inner = tokens.slice(1, -1);
    const isCollection = first !== "(" || outermost(inner, words(",")).length > 0;
    if (isCollection) return holds ? "vacuous" : "weak";
    return conditionStrength(inner, holds);
  }
  const constant = constantOf(tokens);
  if (constant !== undefined) return constant === holds ? "vacuous" : "exact";
  for (const operators of [OR, AND]) {
    const parts = split(tokens, operators);
    if (parts.length === 1) continue;
    const strengths = parts.map((part) => conditionStrength(part, holds));
    const needsAll = (operators === AND) === holds;
    return needsAll ? strongest(strengths) : weakest([...strengths, "partial"]);
  }
  if (first === "not") return conditionStrength(tokens.slice(1), !holds);
  const [at] = outermost(tokens, COMPARISONS);
  // `::<` opens Rust's type arguments.
  if (at !== undefined && tokens[at - 1] !== "::") return comparisonStrength(tokens, at, holds);
  if (first === "!") return conditionStrength(tokens.slice(1), !holds);
  const text = tokens.join(" ");
  if (TYPE.test(text) || LENGTH.test(text)) return "weak";
  if (INEXACT.test(text)) return "partial";
  return /[)?]$/.test(text) ? "exact" : "weak";
}

function comparisonStrength(tokens: string[], at: number, holds: boolean): Strength {
  const operator = tokens[at] ?? "";
  const isNot = operator === "is" && tokens[at + 1] === "not";
  const [left, right] = [tokens.slice(0, at), tokens.slice(at + (isNot ? 2 : 1))];
  if (operator === "instanceof") return "weak";
  if (operator === ">=" && holds && right.join() === "0" && LENGTH.test(left.join(" ")))
    return "vacuous";
  if (!EQUAL.has(operator) && !operator.startsWith("!=")) return "partial";
  const isEquality = (EQUAL.has(operator) && !isNot) === holds;
  return isEquality ? equalityStrength(left, right) : inequalityStrength(left, right);
}
