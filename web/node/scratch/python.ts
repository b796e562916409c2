// Shares Python environments, and points editable installs at the copy.
//
// A virtual environment is mirrored, with its launchers and editable installs rewritten. Any other
// interpreter is redirected as it starts, by a `sitecustomize` module.
import { existsSync, mkdirSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { findCommand } from "../processes/find-command.ts";
import { isUnder } from "../tree/paths.ts";
import { attempt, type Copy, entriesOf, replacePaths, textOf } from "./copy.ts";
import { siteCustomize } from "./python-startup.ts";
import type { Found } from "./sources.ts";

const LAYOUT = /^(bin|lib|lib64|(python|pypy)\d[^/]*|site-packages)$/;
const POINTER = /\.(pth|egg-link)$|^_.*editable.*\.py$|^_\w+\.py$/;
/** The import hooks of meson-python and scikit-build-core, which load what the original built. */
const BUILD_HOOK = /_editable(_loader)?\.py$/;
const LAUNCHER_BYTES = 64 * 1024;
const COMPILED_SOURCE = /\.(pyx|pxd|c|cc|cpp|h|hpp|rs)$/;

/** `replaced` holds the original's paths of the files that the overlay replaces. */
export async function sharePython(copy: Copy, found: Found, replaced: string[]): Promise<void> {
  // Bytecode would be written through the links, into the original's environment.
  copy.env.PYTHONDONTWRITEBYTECODE = "1";
  if (!found.files.some((path) => path.endsWith(".py"))) return;
  copy.env.UV_NO_SYNC = "1";
  const changesCode = replaced.some(
    (path) =>
      path.endsWith(".py") &&
      !/\/(tests?\/|test_|conftest)|_test\.py$/.test(path.slice(copy.from.length)),
  );
  for (const venv of found.virtualEnvironments) {
    await mirror(copy, venv, copy.counterpart(venv), changesCode);
  }
  const active = activeEnvironments().filter((venv) => !found.virtualEnvironments.includes(venv));
  for (const [at, venv] of active.entries()) {
    if (existsSync(copy.counterpart(venv)) && isUnder(copy.to, copy.counterpart(venv))) continue;
    const target = join(copy.folder, `venv-${at}`);
    await mirror(copy, venv, target, changesCode);
    for (const name of ["PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"]) {
      const value = copy.env[name] ?? process.env[name];
      if (value) copy.env[name] = replacePaths(value, [venv, copy.counterpart(venv)], () => target);
    }
  }

  const startup = join(copy.folder, "python");
  mkdirSync(startup);
  writeFileSync(join(startup, "sitecustomize.py"), siteCustomize(copy.spellings, copy.to));
  const inherited = copy.env.PYTHONPATH ?? process.env.PYTHONPATH;
  copy.env.PYTHONPATH = inherited ? startup + delimiter + inherited : startup;

  const lock = found.files.find((path) => /\/(poetry|Pipfile)\.lock$/.test(path));
  if (lock && found.virtualEnvironments.length === 0 && !process.env.VIRTUAL_ENV) {
    copy.doubts.push(`The environment for ${basename(lock)} is found by the project's path.`);
  }
  const extension = found.files.find((path) => /\.(cpython-[\w-]+|abi3)\.so$/.test(path));
  if (extension && replaced.some((path) => COMPILED_SOURCE.test(path))) {
    copy.doubts.push(`${basename(extension)} was built from other sources than the copy's.`);
  }
}

function activeEnvironments(): string[] {
  const commands = ["python", "python3", "pytest"].flatMap((name) => findCommand(name, "/") ?? []);
  const folders = [process.env.VIRTUAL_ENV ?? [], commands.map((path) => dirname(dirname(path)))];
  return [...new Set(folders.flat())].filter((folder) => existsSync(join(folder, "pyvenv.cfg")));
}

async function mirror(copy: Copy, venv: string, mirrored: string, changesCode: boolean) {
  const spellings = [venv, realpathSync(venv)];
  const repoint = (text: string) => copy.repoint(replacePaths(text, spellings, () => mirrored));

  async function visit(folder: string, target: string): Promise<void> {
    mkdirSync(target, { recursive: true });
    const place = basename(folder);
    for (const entry of entriesOf(folder)) {
      await copy.pause();
      const { name } = entry;
      const [from, to] = [join(folder, name), join(target, name)];
      if (name === "__pycache__") continue;
      const isFolder = attempt(() => statSync(from))?.isDirectory();
      if (isFolder && place !== "site-packages" && LAYOUT.test(name)) await visit(from, to);
      else if (isFolder && installsProject(copy, from)) {
        // A real copy, since an installer would delete these through a link.
        await copy.all(from, to);
        if (changesCode && !/"editable":\s*true/.test(textOf(join(from, "direct_url.json")))) {
          copy.doubts.push(`${name} is an installed copy of the project, and not editable.`);
        }
      } else if (entry.isFile() && isRewritten(place, from)) {
        copy.script(from, to, repoint);
        if (BUILD_HOOK.test(name) && textOf(from).includes(copy.from)) {
          copy.doubts.push(`The editable install ${name} loads what the original has built.`);
        }
      } else if (entry.isFile() && /^(python|pypy)[\d.]*$|^pyvenv\.cfg$/.test(name)) {
        // Python finds its environment from where these lie.
        copy.file(from, to);
      } else symlinkSync(from, to);
    }
  }

  await visit(venv, mirrored);
}

function isRewritten(place: string, path: string): boolean {
  if (place === "site-packages") return POINTER.test(basename(path));
  return place === "bin" && statSync(path).size < LAUNCHER_BYTES && !textOf(path).includes("\0");
}

function installsProject(copy: Copy, folder: string): boolean {
  if (!folder.endsWith(".dist-info")) return false;
  const origin = textOf(join(folder, "direct_url.json"));
  const url = /"url":\s*"([^"]+)"/.exec(origin)?.[1] ?? "";
  const isInside = copy.spellings.some((top) => isUnder(pathToFileURL(top).href, url));
  return isInside && origin.includes('"dir_info"');
}
