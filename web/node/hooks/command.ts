// The command that a client's settings give for the hook.
import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join, resolve } from "node:path";
import { BadInput } from "../errors.ts";
import { packageFile, packageRequire } from "../runtime/package.ts";
import { askGit, git } from "../worktrees/git.ts";
import { CLIENTS, type ClientName } from "./clients.ts";

const PACKAGE = realpathSync(packageFile("."));
const BIN: string = packageRequire(packageFile("package.json")).bin.afterturn;
/** Where npx, `pnpm dlx`, `yarn dlx` and bunx unpack what they run once. */
const THROWAWAY = /\/(_npx|dlx|dlx-\d+|bunx-[^/]+)\//;
/** In the repository's own git config, which is never committed and which all its work trees share. */
export const PATH_KEY = "afterturn.bin";

export type Scope = "project" | "user";

/** Takes the hook's arguments after the client's name. */
export type Command = (flags?: string) => string;

export async function commandFor(name: ClientName, scope: Scope): Promise<Command> {
  const { projectFolder, expandsVariables } = CLIENTS[name];
  // Empty quotes after a `$` mean nothing to the shell, and keep the client from seeing a variable.
  const quoted = (word: string) =>
    `'${word.replaceAll("'", "'\\''").replace(/\$/g, expandsVariables ? "$&''" : "$&")}'`;
  const [program, user] = [thisCopy(), scope === "user" ? " --user" : ""];
  if (scope === "user" || !(isOnPath() || (await isInRepository()))) {
    return (flags = "") => `node ${quoted(program)} hook ${name}${user}${flags}`;
  }
  // Teams commit this, so it names no path. Without Afterturn, it reads its input and does nothing.
  const places = [
    "command -v afterturn",
    `git config ${PATH_KEY}`,
    // A workspace installs its packages at the top.
    'echo "./$(git rev-parse --show-cdup)node_modules/.bin/afterturn"',
  ];
  const find = `at=$(exec 2>/dev/null; PATH=node_modules/.bin:$PATH; ${places.join(" || ")})`;
  const enter = projectFolder ? `cd ${projectFolder}; ` : "";
  return (flags = "") =>
    `sh -c ${quoted(`${enter}${find}; [ -x "$at" ] && exec "$at" hook ${name}${flags}; cat >/dev/null`)}`;
}

/** Ours are what `init` writes or has ever written, from any copy, and a plain `afterturn hook CLIENT`. */
export function isOurCommand(name: ClientName, command: string): boolean {
  const call = String.raw`hook ${name}(?: --user)?(?: --timeout \d+)?`;
  const program = String.raw`node (?:'[^']*'|\\')*'[^']*/${BIN}'|(?:npx )?(?:\S*/)?afterturn`;
  const portable = `sh -c '.*command -v afterturn .* ${call}; cat >/dev/null'`;
  return new RegExp(`^(?:(?:${program}) ${call}|${portable})$`).test(command);
}

/** Lets a project's hooks find this copy where PATH does not lead to it. Gives the way to undo that. */
export async function recordThisCopy(): Promise<() => Promise<unknown>> {
  const earlier = await askGit(".", ["config", "--local", PATH_KEY]);
  if (await isInRepository()) await git(".", ["config", "--local", PATH_KEY, thisCopy()]);
  return earlier ? () => git(".", ["config", "--local", PATH_KEY, earlier]) : forgetCopy;
}

export const forgetCopy = () => askGit(".", ["config", "--local", "--unset", PATH_KEY]);

/** PATH without what `npx` and its like have added, which a client would not have. */
export const clientPath = (): string[] =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !folder.endsWith("node_modules/.bin"));

const isOnPath = (): boolean =>
  ["node_modules/.bin", ...clientPath()].some((folder) => existsSync(join(folder, "afterturn")));

const isInRepository = async (): Promise<boolean> =>
  !!(await askGit(".", ["rev-parse", "--git-dir"]));

function thisCopy(): string {
  if (THROWAWAY.test(PACKAGE)) {
    throw new BadInput(
      `this copy is in a cache that can be emptied at any time (${PACKAGE}); install Afterturn with "npm install --global" or "npm install --save-dev", and run this again`,
    );
  }
  // A link in node_modules outlasts an upgrade, and what it points to may not.
  const links = createRequire(resolve("package.json")).resolve.paths("afterturn") ?? [];
  const link = links
    .map((folder) => join(folder, "afterturn"))
    .find((path) => existsSync(path) && realpathSync(path) === PACKAGE);
  return join(link ?? PACKAGE, BIN);
}
