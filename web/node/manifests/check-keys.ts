// For files that describe both the product and its checks: which keys concern the checks.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  type Format,
  ini,
  isTable,
  json,
  jsonWithComments,
  type Table,
  toml,
  yaml,
} from "./formats.ts";

/** Patterns for keys, one for each level. A key that the last matches is restored whole. */
type Rule = RegExp[];

const oneOf = (names: string): RegExp => new RegExp(`^(${names.trim().split(/\s+/).join("|")})$`);
const ANY = /(?:)/;

const NODE_TOOLS = oneOf(`jest jest-junit vitest mocha ava tap jasmine c8 nyc babel eslintConfig
  eslintIgnore prettier xo standard ts-standard stylelint tsd typeCoverage wireit config`);
/** Scripts for running, shipping and installing. No check runs one, unless another script does. */
const OTHER_SCRIPTS =
  /^(pre|post)?(start|restart|stop|dev|serve|watch|preview|release|publish|publishOnly|deploy|version|pack|prepare|install|uninstall|docs?|bench|changeset)([:_-].*)?$/;
const PYTHON_TOOLS =
  oneOf(`pytest pytest_env coverage mypy pyright basedpyright ty pyrefly ruff pylint
  flake8 black isort pycodestyle pydocstyle bandit tox nox poe taskipy`);
const PYTHON_SECTIONS = oneOf(`tool:pytest pytest coverage:.* mypy(-.*)? flake8(:.*)? pylint.* isort
  tool:isort pycodestyle pep8 pydocstyle aliases`);
const NOT_DEPENDENCIES = /^(?!(deps|extras|requires|dependency_groups)$)/;
const INI_RULES: Rule[] = [[PYTHON_SECTIONS], [/^(tox|tox:tox|testenv(:.*)?)$/, NOT_DEPENDENCIES]];
const CARGO_SWITCHES = oneOf("test doctest harness");

const FILES: Record<string, { format: () => Promise<Format>; rules: Rule[] }> = {
  "package.json": { format: json, rules: [[NODE_TOOLS]] },
  // Its other keys, such as `lib` and `paths`, describe the product.
  "tsconfig.json": {
    format: jsonWithComments,
    rules: [
      [oneOf("extends include exclude files")],
      [
        /^compilerOptions$/,
        /^(strict|no(?!Emit|Lib)|allowUn|skip|suppress|checkJs|alwaysStrict|exactOptional|useUnknown)/,
      ],
    ],
  },
  "pnpm-workspace.yaml": {
    format: yaml,
    rules: [
      [
        oneOf(`nodeOptions scriptShell shellEmulator enablePrePostScripts ignoreScripts bail
          includeWorkspaceRoot failIfNoMatch requiredScripts testPattern pnpmfile globalPnpmfile`),
      ],
    ],
  },
  "pyproject.toml": {
    format: toml,
    rules: [
      [/^tool$/, PYTHON_TOOLS],
      [/^tool$/, oneOf("pdm rye"), /^scripts$/],
      [/^tool$/, /^hatch$/, /^envs$/, ANY, oneOf("scripts env-vars default-args extra-args")],
      [/^project$/, /^entry-points$/, /^pytest11$/],
    ],
  },
  "setup.cfg": { format: ini, rules: INI_RULES },
  "tox.ini": { format: ini, rules: INI_RULES },
  "Cargo.toml": {
    format: toml,
    rules: [
      [oneOf("test lints")],
      [/^package$/, /^autotests$/],
      [/^workspace$/, oneOf("lints default-members")],
      [oneOf("lib bin example bench"), CARGO_SWITCHES],
      [/^profile$/, /^test$/],
      [/^profile$/, /^dev$/, oneOf("debug-assertions overflow-checks")],
    ],
  },
};

const kindOf = (path: string): string =>
  posix.basename(path).replace(/^[tj]sconfig.*\.json$/, "tsconfig.json");

export const hasCheckKeys = (path: string): boolean => Object.hasOwn(FILES, kindOf(path));

/**
 * `after`, with the keys that concern checks as they are in `before`. Comments and layout are lost.
 * Undefined if those keys mean the same in both, and `before` if the texts cannot be parsed.
 * A file that does not exist has no keys.
 */
export async function restoreCheckKeys(
  path: string,
  before: string | undefined,
  after: string | undefined,
): Promise<string | undefined> {
  if (before === after) return undefined;
  const name = kindOf(path);
  const file = hasCheckKeys(path) ? FILES[name] : undefined;
  if (!file) return before;
  const format = await file.format();
  const [old, restored] = [before, after].map((text) =>
    text === undefined ? {} : tryParse(format, text),
  );
  if (!old || !restored) return before;
  const rules = name === "package.json" ? [...file.rules, scriptRule(old)] : file.rules;
  const changes = rules.map((rule) => restore(rule, old, restored));
  if (!changes.includes(true)) return undefined;
  return after === undefined ? before : format.stringify(restored);
}

function tryParse(format: Format, text: string): Table | undefined {
  try {
    const value = format.parse(text.replace(/^\uFEFF/, ""));
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function scriptRule({ scripts }: Table): Rule {
  const commands = isTable(scripts) ? scripts : {};
  const reached = new Set(Object.keys(commands).filter((name) => !OTHER_SCRIPTS.test(name)));
  for (const name of reached) {
    for (const word of String(commands[name] ?? "").match(/[\w:-]+/g) ?? []) {
      if (!Object.hasOwn(commands, word)) continue;
      for (const hook of ["pre", "", "post"]) reached.add(hook + word);
    }
  }
  const called = [...reached].filter((name) => OTHER_SCRIPTS.test(name) && /^[\w:-]+$/.test(name));
  return [
    /^scripts$/,
    new RegExp([`^(?!${OTHER_SCRIPTS.source})`, ...called.map((name) => `^${name}$`)].join("|")),
  ];
}

/** Changes `after` in place, and tells whether it had to. */
function restore([pattern, ...rest]: Rule, before: Table, after: Table): boolean {
  const keys = Object.keys({ ...before, ...after }).filter((key) => key !== "__proto__");
  const changes = keys
    .filter((key) => pattern?.test(key))
    .map((key) => {
      const [old, now] = [before[key], after[key]];
      if (rest.length === 0) {
        if (isDeepStrictEqual(old, now)) return false;
        if (old === undefined) delete after[key];
        else after[key] = old;
        return true;
      }
      if (Array.isArray(old ?? now)) return restoreTargets(rest, old, now);
      const table = isTable(now) ? now : {};
      const isChanged = restore(rest, isTable(old) ? old : {}, table);
      if (isChanged) after[key] = table;
      return isChanged;
    });
  return changes.includes(true);
}

/** Lists such as Cargo's `[[bin]]` are paired by name. An entry that was removed stays removed. */
function restoreTargets(rule: Rule, before: unknown, after: unknown): boolean {
  const tables = (list: unknown): Table[] => (Array.isArray(list) ? list.filter(isTable) : []);
  return tables(after)
    .map((now) => restore(rule, tables(before).find(({ name }) => name === now.name) ?? {}, now))
    .includes(true);
}
