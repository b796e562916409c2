// Writes one process's results beside this file: a JSON value a line, and "end" when complete.
import fs = require("node:fs");
import path = require("node:path");

const ERROR_CHARACTERS = 20_000;

/** Undoes our additions to the environment, so that a runner started by a test is left alone. */
function restoreEnvironment(): void {
  const additions: Record<string, string> = require("./environment.json");
  for (const [name, addition] of Object.entries(additions)) {
    const rest = process.env[name]?.replace(addition, "");
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
}

/** Tests often replace these. */
const { appendFileSync } = fs;
const { stringify } = JSON;

function begin(runner: string) {
  const file = path.join(__dirname, `${process.hrtime.bigint()}-${process.pid}.${runner}.jsonl`);
  const lines: string[] = [];
  const append = (text: string): void => {
    try {
      appendFileSync(file, text);
    } catch {
      // The reader finds the report unfinished, and says so.
    }
  };
  append("");
  return {
    add(result: import("../result.ts").RawResult): void {
      lines.push(stringify({ ...result, error: result.error?.slice(0, ERROR_CHARACTERS) }));
    },
    end: (): void => append(`${[...lines.splice(0), '"end"'].join("\n")}\n`),
  };
}

/** The message, then the expected and actual values, then the stack's frames. */
function describe(thrown: unknown): string {
  const { inspect }: typeof import("node:util") = require("node:util");
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  const { name, message, stack, expected, actual } = thrown as Record<string, unknown>;
  if (typeof message !== "string") return inspect(thrown);
  const show = (value: unknown): string =>
    (typeof value === "string" ? value : inspect(value, { depth: 4 })).slice(0, 300);
  const frames = String(stack).match(/^\s+at .*/gm) ?? [];
  const hasValues = show(expected) !== "undefined" || show(actual) !== "undefined";
  const values = hasValues ? [`Expected: ${show(expected)}`, `Actual: ${show(actual)}`] : [];
  return [`${name ?? "Error"}: ${message.trim()}`, ...values, ...frames].join("\n");
}

const selection: import("../select.ts").Selection | null = require("./selection.json");

/** Whether a file of tests is wanted in this run. */
function wants(file: string): boolean {
  const real = (name: string) => (fs.existsSync(name) ? fs.realpathSync(name) : name);
  return selection?.files?.map(real).includes(real(file)) ?? true;
}

/** For Jest and Vitest, unless the command has a pattern of its own. */
function selectByName(): void {
  const hasOwn = process.argv.some((arg) => /^(-t|--test-?Name-?Pattern|--)(=|$)/i.test(arg));
  if (selection && !hasOwn) process.argv.push(`--testNamePattern=${selection.leafPattern}`);
}

export = { begin, describe, restoreEnvironment, selectByName, selection, wants };
