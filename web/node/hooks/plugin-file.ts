// OpenCode's plugin file. It only loads the plugin from the installed package, so it outlasts upgrades.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { BadInput } from "../errors.ts";
import type { Hook } from "./settings.ts";

const textFor = (
  command: string,
): string => `// Written by "afterturn init opencode". It does nothing where Afterturn is not installed.
import { execSync } from "node:child_process";

const command =
  ${JSON.stringify(command)};
const cwd = new URL("../..", import.meta.url);

export async function Afterturn(context) {
  const ask = command.replace("hook opencode", "hook opencode --plugin");
  const url = execSync(ask, { cwd, input: "" }).toString().trim();
  return url ? (await import(url)).plugin(context, command, cwd) : {};
}
`;

export class PluginFile {
  #text: string;

  constructor(readonly path: string) {
    this.#text = existsSync(path) ? readFileSync(path, "utf8") : "";
    if (this.#text.trim() && !this.#text.includes('"afterturn init opencode"')) {
      throw new BadInput(`${path} was left alone: Afterturn did not write it`);
    }
  }

  hooks(): Hook[] {
    // A formatter may have changed its quotes.
    const literal = /^const command =\s+(["'`])(.*)\1/m.exec(this.#text)?.[2];
    if (!literal) return [];
    const command = literal.replace(/\\(.)/g, "$1");
    return [{ event: "Stop", command, timeout: Number(/--timeout (\d+)/.exec(command)?.[1]) }];
  }

  /** Says whether that changed anything. */
  set([wanted]: Hook[]): boolean {
    if (wanted?.command === this.hooks()[0]?.command) return false;
    this.#text = wanted ? textFor(wanted.command) : "";
    return true;
  }

  save(): void {
    mkdirSync(dirname(this.path), { recursive: true });
    if (this.#text) writeFileSync(this.path, this.#text);
    else rmSync(this.path, { force: true });
  }
}
