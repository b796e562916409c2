// Cargo's text. Its test harness has no structured report on stable Rust.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findUp, type Run, textOf } from "./files.ts";
import { appendLine, type TextReader } from "./lines.ts";
import type { RawResult } from "./result.ts";

/** A header of Cargo's. That of doc tests has neither part. */
interface Target {
  source?: string;
  crate?: string;
}

/** What one test binary printed. */
interface Block {
  size: number;
  tests: Map<string, Omit<RawResult, "names">>;
  hasEnded: boolean;
}

const HEADER =
  /^ +(?:Running (?:unittests )?(.+\.rs) \(.*[\\/]([^\\/]+)-[\da-f]{16}\)$|Doc-tests )/;
const RESULT = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b/;
const DOC_TEST = /^(.+?) - (?:(.*) )?\(line \d+\)$/;
const NOISE = /^note: (run with `RUST_BACKTRACE|Some details are omitted)/;

const hasDocTests = (block?: Block): boolean =>
  DOC_TEST.test(block?.tests.keys().next().value ?? "");

/**
 * Headers go to stderr and results to stdout, so only their order pairs them. A target with a
 * harness of its own has a header alone, and then none are paired.
 */
function pair(targets: Target[], blocks: Block[]): Map<Block, Target> {
  const pairs = new Map<Block, Target>();
  const rest = blocks.values();
  let block = rest.next().value;
  for (const target of targets) {
    if (target.crate) {
      if (!block || hasDocTests(block)) return new Map();
      pairs.set(block, target);
      block = rest.next().value;
    } else if (block?.size === 0) block = rest.next().value;
    else while (hasDocTests(block)) block = rest.next().value;
  }
  return block ? new Map() : pairs;
}

export function cargoReader(run: Run): TextReader {
  const targets: Target[] = [];
  const blocks: Block[] = [];
  /** Another runner may print Cargo's text as the output of one of its own tests. */
  const isNamed = /\bcargo\b/.test(run.command);
  let failure: { error?: string } | undefined;
  let inBacktrace = false;

  function onResultLine(block: Block, line: string): void {
    const failed = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (failed && block.tests.has(failed)) {
      failure = block.tests.get(failed);
      inBacktrace = false;
    } else if (line === "failures:" || line === "successes:") failure = undefined;
    else if (failure) {
      // What the test printed before it panicked matters less than the panic.
      const isPanic = /^thread '.* panicked at /.test(line);
      if (isPanic && !failure.error?.startsWith("panicked")) failure.error = undefined;
      inBacktrace ||= line === "stack backtrace:";
      if (inBacktrace || NOISE.test(line)) return;
      failure.error = appendLine(
        failure.error,
        isPanic ? line.replace(/^.*? (?=panicked)/, "") : line,
      );
    } else if (line.startsWith("test result: ")) block.hasEnded = true;
    else {
      const [, name, word] = RESULT.exec(line) ?? [];
      const outcome = word === "ok" ? "passed" : word === "ignored" ? "skipped" : "failed";
      if (name) block.tests.set(name, { outcome });
    }
  }

  function results(): RawResult[] {
    const pairs = pair(targets, blocks);
    // A header's path starts at its package, which in a workspace could be any member.
    const manifest = textOf(join(run.cwd, "Cargo.toml"));
    const isOnePackage = /^\[package\]/m.test(manifest) && !/^members\b/m.test(manifest);
    return blocks.flatMap((block) => {
      const { source, crate } = pairs.get(block) ?? {};
      const path = source && isOnePackage ? join(run.cwd, source) : undefined;
      const file = path && existsSync(path) ? path : undefined;
      return [...block.tests].map(([name, test]): RawResult => {
        const [, documented, item] = DOC_TEST.exec(name) ?? [];
        if (documented) {
          const names = [...(item?.split("::") ?? []), "doctest"];
          return { ...test, file: findUp(documented, run), names };
        }
        // A module may be in any file, but a test outside all modules is in the target's own.
        if (file && !name.includes("::")) return { ...test, file, names: [name] };
        return { ...test, names: [...(crate ? [crate] : []), ...name.split("::")] };
      });
    });
  }

  return {
    onLine(stream, line) {
      const block = blocks.at(-1);
      const isOpen = block && !block.hasEnded;
      const header = (stream === "stderr" || (isNamed && !failure)) && HEADER.exec(line);
      if (header) targets.push({ source: header[1], crate: header[2] });
      if (header || stream === "stderr") return;
      const size = failure ? undefined : /^running (\d+) tests?$/.exec(line)?.[1];
      if (size) blocks.push({ size: Number(size), tests: new Map(), hasEnded: false });
      else if (isOpen) onResultLine(block, line);
    },
    finish() {
      if (targets.length === 0 || blocks.length === 0) return {};
      if (blocks.every(({ size, tests }) => tests.size === size)) return { results: results() };
      return {
        problem:
          "Cargo's text lacks the results of some tests: a test binary ended early, or other output was mixed in.",
      };
    },
  };
}
