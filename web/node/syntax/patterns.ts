// Kotlin and shell are read without a grammar, so their tests have only a name, state and digest.
import { annotationState, TEST_ANNOTATION } from "./languages/java.ts";
import { leastActive, type Outline, type Routine, type State } from "./outline.ts";
import { digestOf } from "./tokens.ts";

const KOTLIN_TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`.*?`|@[\w.]+|[\p{L}\w]+|\S/gu;
const SHELL_TOKEN = /(?<!\S)#.*|"(?:\\.|[^"\\\n])*"|'.*?'|\w+|[^\s;]/g;
/** Up to the next line that is indented no further, with that line if it closes the body. */
const SHELL_TEST =
  /^([ \t]*)(?:@test\s+(["'])(.*?)\2|function\s+(test\w+)|(test\w+)\s*\(\))(.*(?:\n(?:\1[ \t{#].*|(?=\n)))*(?:\n\1\})?)/gm;

function routine(name: string, tokens: string[], state: State): Routine {
  return {
    name,
    digest: digestOf(tokens),
    state,
    assertions: [],
    names: [],
    mocks: [],
    unreadable: false,
  };
}

export function shellOutline(text: string): Outline {
  const tokensOf = (code: string) =>
    (code.match(SHELL_TOKEN) ?? []).filter((token) => !token.startsWith("#"));
  const stateOf = (body: string): State => {
    const code = body.replace(/(?<!\S)#.*/g, "");
    const skip = /(^|[{;]|&&|\|\||\bthen)[ \t]*(skip|startSkipping)(?=[\s;]|$)/m.exec(code);
    if (!skip) return "active";
    return /&&|\|\||then/.test(skip[0]) || /^\s*(if|case)\b/m.test(code.slice(0, skip.index))
      ? "conditional"
      : "skip";
  };
  const rest = text.replace(SHELL_TEST, "");
  const fileState = /^skip\b/m.test(rest) ? "skip" : "active";
  const tests = [...text.matchAll(SHELL_TEST)].map(([, , , title, declared, bare, body = ""]) =>
    routine(title ?? declared ?? bare ?? "", tokensOf(body), leastActive(fileState, stateOf(body))),
  );
  return { tests, helpers: [], rest: digestOf(tokensOf(rest)), imports: [] };
}

export function kotlinOutline(text: string): Outline {
  const tokens = (text.match(KOTLIN_TOKEN) ?? []).filter((token) => !/^(\/[/*]|;)/.test(token));
  const tests: Routine[] = [];
  const rest: string[] = [];
  /** One for each open brace. */
  const scopes: { name?: string; state: State }[] = [];
  let header: string[] = [];
  for (let at = 0; at < tokens.length; at += 1) {
    const token = tokens[at] ?? "";
    if (token !== "fun" && token !== "{" && token !== "}") {
      header.push(token);
      continue;
    }
    const annotations = header
      .filter((word) => word.startsWith("@"))
      .map((word) => word.replace(/.*[@.]/, ""));
    const state = leastActive(scopes.at(-1)?.state, ...annotations.map(annotationState));
    if (token === "fun" && annotations.some((name) => TEST_ANNOTATION.test(name))) {
      const end = endOfFunction(tokens, at);
      const name = [
        ...scopes.flatMap((scope) => scope.name ?? []),
        tokens[at + 1]?.replaceAll("`", ""),
      ].join(" > ");
      const marks = header.splice(header.findIndex((word) => word.startsWith("@")));
      tests.push(routine(name, [...marks, ...tokens.slice(at + 2, end + 1)], state));
      at = end;
    } else {
      if (token === "{")
        scopes.push({
          name: header.find(
            (_, index) => header[index - 1] === "class" && header[index - 2] !== ":",
          ),
          state,
        });
      if (token === "}") scopes.pop();
      header.push(token);
    }
    rest.push(header.join(" "));
    header = [];
  }
  return { tests, helpers: [], rest: digestOf([...rest, ...header].filter(Boolean)), imports: [] };
}

/** The index of a function's last token. One whose body is an expression ends at what follows. */
function endOfFunction(tokens: string[], start: number): number {
  let depth = 0;
  for (let at = start + 1; at < tokens.length; at += 1) {
    const token = tokens[at] ?? "";
    if (depth === 0 && /^(@|fun$|\}$)/.test(token)) return at - 1;
    if (token === "{" || token === "(") depth += 1;
    if (token === "}" || token === ")") depth -= 1;
    if (depth === 0 && token === "}") return at;
  }
  return tokens.length - 1;
}
