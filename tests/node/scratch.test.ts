import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { pytestBin } from "../../scripts/toolchain.mjs";
import { findCommand } from "../../web/node/processes/find-command.ts";
import { openScratch } from "../../web/node/scratch/scratch.ts";
import { WorkTree } from "../../web/node/tree/work-tree.ts";

const REPOSITORY = "git init -q && git add -A && git commit -qm work";
const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
let home = "";
let root = "";

beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "afterturn-scratch-")));
  root = join(home, "project");
  fs.mkdirSync(root);
  fs.writeFileSync(join(home, "gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, "gitconfig"));
  vi.stubEnv("CARGO_TARGET_DIR", undefined);
  vi.stubEnv("CARGO_BUILD_BUILD_DIR", undefined);
});

afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(home, { recursive: true });
});

const sh = (script, { root: cwd = root, env = {} } = {}) =>
  execSync(`set -e; ${script}`, { cwd, env: { ...process.env, ...env }, stdio: "pipe" })
    .toString()
    .trim();
const everything = () => sh("find . | sort; find . -type f -exec cksum {} + | sort");
const copies = () => fs.readdirSync(join(home, "state/scratch"));

function write(files) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(
      join(root, path),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }
}

function open(
  files = {},
  { folder = "", signal = undefined, stateDir = join(home, "state") } = {},
) {
  const tree = new WorkTree(join(root, folder), { stateDir });
  const stored = (file) =>
    typeof file === "string" ? { bytes: Buffer.from(file), mode: "file" } : file;
  const overlay = new Map(Object.entries(files).map(([path, file]) => [path, stored(file)]));
  return openScratch(join(root, folder), tree, overlay, { stateDir, signal });
}

/** Runs a script in a copy that is beyond doubt, and holds the original to every byte. */
async function inCopy(files, script, options = {}) {
  const before = everything();
  const scratch = await open(files, options);
  try {
    expect(scratch.doubt).toBeUndefined();
    return sh(script, scratch);
  } finally {
    await scratch.remove();
    expect(everything()).toBe(before);
    expect(copies()).toEqual([]);
  }
}

async function doubtOf(files) {
  const scratch = await open(files);
  await scratch.remove();
  return scratch.doubt;
}

describe("files", () => {
  test.each([REPOSITORY, "true"])("are replaced, never through a symlink (%s)", async (setup) => {
    write({ a: "a", "gone/b": "b", "real/c": "c", "folder/d": "d" });
    sh(`ln -s ${root}/a absolute; ln -s ../project/a around; ln -s real link; ln -s a l; ${setup}`);
    const run = { bytes: Buffer.from("echo ran"), mode: "executable" };
    const overlay = { a: "A", "gone/b": null, "link/c": "C", l: "L", folder: "F", run };
    const script =
      "cat absolute around real/c link/c l folder; ./run; test ! -e gone; echo > absolute";
    expect(await inCopy(overlay, script)).toBe("AAcCLFran");
  });

  test("that git ignores are there if they are small", async () => {
    write({ ".gitignore": ".env\ndist\ndata\n", ".env": "e", "dist/x": "x", "data/big": "" });
    fs.truncateSync(join(root, "data/big"), 65 << 20);
    sh(REPOSITORY);
    const scratch = await open();
    expect(sh("cat .env dist/x && test ! -e data", scratch)).toBe("ex");
    await scratch.remove();
  });

  test.each(["", "linked"])("have a repository of their own (%s)", async (folder) => {
    write({ a: "a", b: "b", ".gitignore": "linked" });
    sh(`${REPOSITORY}; git tag v1; git worktree add -q linked`);
    const script = `git describe --tags; git status --porcelain; git commit -qam more; git tag -d v1 >&2
      git log --format=%s`;
    expect(await inCopy({ a: "A" }, script, { folder })).toBe("v1\n M a\nmore\nwork");
  });

  test("above a subfolder are there, and variables lead to the copy", async () => {
    write({ base: "base", "app/bin/tool": "", "node_modules/dep/index.js": "console.log('dep')" });
    sh(`chmod +x app/bin/tool; echo node_modules > .gitignore; ${REPOSITORY}`);
    vi.stubEnv("PATH", `${root}/app/bin:${process.env.PATH}`);
    const overlay = { "bin/tool": { bytes: Buffer.from("echo new"), mode: "executable" } };
    const script = "tool; node -r dep -e 0; cat ../base";
    expect(await inCopy(overlay, script, { folder: "app" })).toBe("new\ndep\nbase");
  });
});

describe("the copy", () => {
  test("lies outside a work tree that holds the state folder", async () => {
    const scratch = await open({}, { stateDir: join(root, "state") });
    expect([scratch.root.startsWith(home), fs.readdirSync(scratch.root)]).toEqual([false, []]);
    await scratch.remove();
    expect(fs.existsSync(scratch.root)).toBe(false);
  });

  test("leaves nothing when it cannot be made", async () => {
    await expect(open({ "../x": "x" })).rejects.toThrow("../x is not a path inside");
    await expect(open({}, { signal: AbortSignal.abort() })).rejects.toThrow("aborted");
    write({ big: "", ".gitignore": "" });
    sh(`${REPOSITORY}; git update-index --assume-unchanged big`);
    fs.truncateSync(join(root, "big"), 5 * 2 ** 30);
    const unhashed = { fingerprint: async () => "" };
    const opening = openScratch(root, unhashed, new Map(), { stateDir: join(home, "state") });
    await expect(opening).rejects.toThrow("over 4 GiB");
    expect(copies()).toEqual([]);
  });

  test("goes when its owner is killed, or else in the next sweep", async () => {
    const ssr = inCheckout("web/node/scratch/folder.ts");
    const output = { entryFileNames: "folder.mjs" };
    const options = { ssr, outDir: root, rolldownOptions: { output } };
    await build({ configFile: false, logLevel: "silent", build: options });
    fs.mkdirSync(join(home, "state"));
    const script = `const { createFolder } = await import("./folder.mjs");
      console.log((await createFolder("../state", process.cwd())).path); setInterval(() => {}, 1e6)`;
    const owner = spawn(process.execPath, ["--input-type=module", "-e", script], { cwd: root });
    const path = String(await once(owner.stdout, "data")).trim();
    await (await open()).remove();
    const whileAlive = copies();
    owner.kill("SIGKILL");
    await once(owner, "exit");
    expect(whileAlive).toEqual([basename(path)]);
    await vi.waitFor(() => expect(copies()).toEqual([]), 60_000);
    fs.mkdirSync(path);
    await (await open()).remove();
    expect(copies()).toEqual([]);
  });
});

describe("Node", () => {
  const workspace = (range) => ({
    ".gitignore": "node_modules\ndist\n",
    "package.json": { name: "top", workspaces: ["packages/*"] },
    "packages/lib/package.json": { name: "@x/lib", version: "1.0.0", bin: { lib: "index.js" } },
    "packages/lib/index.js": "#!/usr/bin/env node\nconsole.log('real')",
    "packages/app/package.json": {
      name: "app",
      dependencies: { "@x/lib": range },
      scripts: { test: "node -r @x/lib -e 0 && lib" },
    },
  });
  const bytes = Buffer.from("#!/usr/bin/env node\nconsole.log('copy')");
  const overlay = { "packages/lib/index.js": { bytes, mode: "executable" } };
  const NPM_INSTALL = "npm install --offline --no-audit --ignore-scripts";

  test("an npm workspace link leads to the copy, and caches stay there", async () => {
    write(workspace("*"));
    sh(`${NPM_INSTALL}; mkdir node_modules/.cache; ${REPOSITORY}`);
    const script = "npm test -s -w app; mkdir -p node_modules/.cache; touch node_modules/.cache/x";
    expect(await inCopy(overlay, script)).toBe("copy\ncopy");
  });

  test.runIf(findCommand("pnpm", "/"))("so does a pnpm workspace link", async () => {
    write({ ...workspace("workspace:*"), "pnpm-workspace.yaml": "packages: [packages/*]" });
    sh(`pnpm install --offline --store-dir ../store; ${REPOSITORY}`);
    expect(await inCopy(overlay, "cd packages/app; pnpm -s test")).toBe("copy\ncopy");
  });

  test("pnpm's store is shared, and its hoisted links and launchers lead to the copy", async () => {
    const store = "node_modules/.pnpm";
    write({
      ...workspace("workspace:*"),
      [`${store}/dep@1/node_modules/dep/index.js`]: "console.log('dep')",
      "node_modules/.bin/run": `NODE_PATH="${root}/${store}/node_modules" node -r dep -r lib -e 0`,
    });
    sh(`cd node_modules; ln -s .pnpm/dep@1/node_modules/dep dep; mkdir .pnpm/node_modules
      ln -s ../../../packages/lib .pnpm/node_modules/lib`);
    expect(await inCopy(overlay, "sh node_modules/.bin/run")).toBe("dep\ncopy");
  });

  test("Vitest runs the copy's tests", async () => {
    write({ "a.test.js": "", "package.json": { type: "module" } });
    fs.symlinkSync(inCheckout("node_modules"), join(root, "node_modules"));
    const files = { "a.test.js": "import { test } from 'vitest'; test('restored', () => {})" };
    expect(await inCopy(files, "node_modules/.bin/vitest run --reporter=tap")).toMatch(
      /ok 1 - restored/,
    );
  });

  test("doubts stale build output, and a dependency that imports a workspace", async () => {
    write(workspace("*"));
    sh(`${NPM_INSTALL}; ${REPOSITORY}`);
    write({
      "node_modules/plugin/package.json": { peerDependencies: { "@x/lib": "*" } },
      "packages/app/package.json": { main: "dist/index.js" },
      "packages/app/dist/index.js": "",
    });
    expect(await doubtOf(overlay)).toMatch("plugin imports the original's @x/lib");
    expect(await doubtOf({ "packages/app/src/a.ts": "" })).toMatch("packages/app/dist was built");
    expect(await doubtOf({ "packages/app/src/a.test.ts": "" })).toBeUndefined();
  });
});

const pytest = pytestBin();

describe.runIf(pytest)("Python", () => {
  const FINDER = `import sys, importlib.util
MAPPING = {"lib": "ROOT/src/lib"}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)`;
  const KINDS = {
    path: { "__editable__.lib.pth": "ROOT/src" },
    finder: {
      "__editable__.lib.pth": "import __editable___lib_finder",
      "__editable___lib_finder.py": FINDER,
    },
  };
  const overlay = { "src/lib/__init__.py": "WHERE = 'copy'" };
  const PRINT = "-c 'import lib; print(lib.WHERE)'";

  function install(venv, files) {
    write({ "src/lib/__init__.py": "WHERE = 'real'", ".gitignore": ".venv" });
    sh(`${pytest}/python -m venv --without-pip ${venv}; ${REPOSITORY}`);
    const site = sh(`echo ${venv}/lib/*/site-packages`);
    for (const [name, text] of Object.entries(files)) {
      write({ [`${site}/${name}`]: text.replace("ROOT", root) });
    }
    return site;
  }

  describe.each(Object.keys(KINDS))("an editable install by %s", (kind) => {
    test("leads to the copy in the project's environment", async () => {
      const site = install(".venv", KINDS[kind]);
      write({
        [`${site}/pytest.pth`]: sh(`echo ${pytest}/../lib/*/site-packages`),
        ".venv/bin/pytest": `#!${root}/.venv/bin/python\nimport pytest; pytest.console_main()`,
        "test_lib.py": "import lib\ndef test_it(): assert lib.WHERE == 'copy'",
      });
      expect(sh(`chmod +x .venv/bin/pytest; .venv/bin/python ${PRINT}`)).toBe("real");
      expect(await inCopy(overlay, "PYTHONPATH=. .venv/bin/pytest -q")).toMatch("1 passed");
    });

    test("leads to the copy in an interpreter elsewhere, active or not", async () => {
      install("../venv", KINDS[kind]);
      expect(await inCopy(overlay, `${home}/venv/bin/python ${PRINT}`)).toBe("copy");
      vi.stubEnv("PATH", `${home}/venv/bin:${process.env.PATH}`);
      expect(await inCopy(overlay, `PYTHONPATH=. python ${PRINT}`)).toBe("copy");
    });
  });

  test("PYTHONPATH leads to the copy, and the project's sitecustomize still runs", async () => {
    write({ "src/lib/__init__.py": "", "src/sitecustomize.py": "print('own')" });
    vi.stubEnv("PYTHONPATH", `${root}/src`);
    expect(await inCopy(overlay, `${pytest}/python ${PRINT}`)).toBe("own\ncopy");
  });

  test("doubts an install that is not editable", async () => {
    install(".venv", {
      "lib-1.dist-info/direct_url.json": '{"dir_info": {}, "url": "file://ROOT"}',
    });
    expect(await doubtOf(overlay)).toMatch("not editable");
  });
});

describe.runIf(findCommand("cargo", "/"))("Cargo", () => {
  test.each(["", "out"])(
    "builds the copy's crate, and no dependency again (%s)",
    async (target) => {
      const manifest = (name) =>
        `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
      const main = (word) => `fn main() { println!("${word} {}", dep::N) }`;
      write({
        "../registry/dep/Cargo.toml": manifest("dep"),
        "../registry/dep/.cargo-checksum.json": { files: {} },
        "../registry/dep/build.rs": "fn main() {}",
        "../registry/dep/src/lib.rs": "pub const N: u8 = 1;",
        ".cargo/config.toml": `source.crates-io.replace-with = "local"
        source.local.directory = "${home}/registry"`,
        ".gitignore": "target\nout\n",
        "Cargo.toml": `${manifest("app")}[dependencies]\ndep = "1"`,
        "src/main.rs": main("real"),
      });
      if (target) vi.stubEnv("CARGO_TARGET_DIR", join(root, target));
      expect(sh(`cargo run -q --offline; ${REPOSITORY}`)).toBe("real 1");
      const script = "touch -t 200101010000 src/main.rs; cargo run --offline 2>&1";
      const output = await inCopy({ "src/main.rs": main("copy") }, script);
      expect(output).toMatch(/Compiling app.*copy 1$/s);
      expect(output).not.toMatch("Compiling dep");
      // Even a dependency that is compiled again must leave the original's alone.
      const again = `rm -r "${target ? "$CARGO_TARGET_DIR" : "target"}/debug/.fingerprint"; cargo run --offline 2>&1`;
      expect(
        await inCopy({}, `echo "pub const N: u8 = 2;" > ${home}/registry/dep/src/lib.rs; ${again}`),
      ).toMatch("Compiling dep");
      expect(sh("cargo run -q --offline")).toBe("real 1");
    },
  );
});
