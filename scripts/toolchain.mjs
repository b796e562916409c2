// Finds or installs the pinned tools, in a cache that every checkout shares.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { attempt, fail, isRoot, output, root, run, which, withPath } from "./shell.mjs";

export const RUST = "1.96.0";
const WASM_PACK = "0.14.0";
export const WASM_TARGET = "wasm32-unknown-unknown";
const HERMES = "0.19.0";
const TURNSTONE = "1.8.0a5";
export const CHECKWASH = "0.9.0";
const CLIENTS = {
  codex: { name: "@openai/codex", version: "0.177.3" },
  gemini: { name: "@google/gemini-cli", version: "0.72.0" },
  copilot: { name: "@github/copilot", version: "1.0.102" },
  opencode: { name: "opencode-ai", version: "1.19.5" },
};

const NODE = "24";
/** What the package is installed and run with. npm 12 needs the Node above. */
const JAVASCRIPT_TOOLS = {
  npm11: "npm@11.19.1",
  npm12: "npm@12.2.3",
  pnpm: "pnpm@10.34.10",
  bun: "bun@1.5.0",
  deno: "deno@2.9.6",
};

/** What the library is tried with. They are no dev dependencies, which a git install would fetch. */
const FRAMEWORKS = [
  "vite6@npm:vite@6.4.6",
  "vite7@npm:vite@7.3.8",
  "next@16.5.3",
  "react@19.3.1",
  "react-dom@19.3.1",
  "miniflare@5.20261217.1",
  "langchain@1.6.7",
  "@langchain/core@1.5.1",
  "@langchain/langgraph@1.7.5",
];

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "afterturn");

/** An environment with the pinned Rust and wasm-pack first on PATH. */
export function rustEnv() {
  return withPath([provide(`rust-${RUST}`, installRust)]);
}

/** `rustEnv`, plus the wasm-bindgen commands in the version of the crate. */
export function wasmEnv() {
  const env = rustEnv();
  const pin = readFileSync(join(root, "Cargo.toml"), "utf8").match(/^wasm-bindgen = "=(.+)"/m);
  if (!pin) fail('Cargo.toml must pin wasm-bindgen, as in: wasm-bindgen = "=0.2.130"');
  const version = pin[1];
  const bin = provide(`wasm-bindgen-${version}`, (folder) =>
    cargoInstall("wasm-bindgen-cli", version, folder, env),
  );
  return withPath([bin], env);
}

/** What starts a command with loopback as its only network, or undefined if nothing here can. */
export function offlinePrefix() {
  const unshare = ["unshare", "--net", ...(isRoot ? [] : ["--map-root-user"])];
  const prefix = [
    ...unshare,
    "sh",
    "-c",
    'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"',
    "sh",
  ];
  return attempt(prefix[0], [...prefix.slice(1), "true"], { stdio: "ignore" }) ? prefix : undefined;
}

/** The `bin` of an agent client, or undefined. Run it only as tests/e2e/clients-support.ts does. */
export function clientBin(client) {
  const { name, version } = CLIENTS[client];
  return provide(`${client}-${version}`, (folder) =>
    attempt("npm", [
      "install",
      "--global",
      "--ignore-scripts",
      "--prefix",
      folder,
      `${name}@${version}`,
    ]),
  );
}

/** The `bin` of a Node that has `node:sqlite`, or undefined without micromamba. */
export function newNodeBin() {
  const create = ["create", "--yes", "--quiet", "-c", "conda-forge", `nodejs=${NODE}`];
  return provide(`node-${NODE}`, (folder) => attempt("micromamba", [...create, "-p", folder]));
}

/** The `bin` of a package manager or a runtime. Bun and Deno put their programs in place by a script. */
export function javaScriptToolBin(tool) {
  const spec = JAVASCRIPT_TOOLS[tool];
  const install = ["install", "--global", "--loglevel=error", "--allow-scripts=bun,deno", spec];
  return provide(spec.replace("@", "-"), (folder) =>
    attempt("npm", [...install, "--prefix", folder], { env: withPath([newNodeBin()]) }),
  );
}

/** The `node_modules` that holds them, or undefined. */
export function frameworkModules() {
  const name = `frameworks-${createHash("sha256").update(FRAMEWORKS.join()).digest("hex").slice(0, 8)}`;
  const install = ["install", "--ignore-scripts", "--loglevel=error", ...FRAMEWORKS];
  const bin = provide(name, (folder) =>
    attempt("npm", [...install, "--prefix", folder], { env: withPath([newNodeBin()]) }),
  );
  return bin && join(bin, "..", "node_modules");
}

export const provideJavaScriptTools = () =>
  newNodeBin() && Object.keys(JAVASCRIPT_TOOLS).every(javaScriptToolBin) && frameworkModules();

/** The `bin` of a Python environment that has pytest, or undefined if none can be made. */
export function pytestBin() {
  return providePython("pytest", ["pytest"]);
}

/** Likewise for Hermes, with only what its kanban commands import. */
export function hermesBin() {
  const imports = ["pyyaml", "python-dotenv", "rich"];
  return providePython(`hermes-${HERMES}`, imports, ["--no-deps", `hermes-agent==${HERMES}`]);
}

/** Likewise for turnstone, the peer of the nudge benchmark, with only what its observer imports. */
export function turnstoneBin() {
  const imports = ["httpx", "structlog", "mcp<2"];
  return providePython(`turnstone-${TURNSTONE}`, imports, ["--no-deps", `turnstone==${TURNSTONE}`]);
}

/** Likewise for checkwash, the peer of the tampering benchmark. */
export function checkwashBin() {
  return providePython(`checkwash-${CHECKWASH}`, ["pytest", `checkwash==${CHECKWASH}`]);
}

/** Each of `installs` is the arguments of one `pip install`. */
function providePython(name, ...installs) {
  return provide(name, (folder) => {
    const pip = (args) =>
      attempt(join(folder, "bin", "python3"), ["-m", "pip", "install", "--quiet", ...args]);
    return attempt("python3", ["-m", "venv", folder]) && installs.every(pip);
  });
}

/**
 * Gives a tool's `bin`, installing the tool first if need be. These tools embed their own path, so
 * they cannot be moved into place when done: a marker, written last, says that they are.
 */
function provide(name, install) {
  const folder = join(cache, name);
  const marker = join(folder, ".installed");
  if (!existsSync(marker)) {
    console.error(`Installing ${name} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(cache, { recursive: true });
    if (!install(folder)) return undefined;
    writeFileSync(marker, "");
  }
  return join(folder, "bin");
}

function installRust(folder) {
  if (which("micromamba")) {
    const packages = [`rust=${RUST}`, `rust-std-${WASM_TARGET}=${RUST}`, `wasm-pack=${WASM_PACK}`];
    run("micromamba", [
      "create",
      "--yes",
      "--quiet",
      "-p",
      folder,
      "-c",
      "conda-forge",
      ...packages,
    ]);
    return true;
  }
  if (!which("rustup")) {
    fail(`Rust ${RUST} is needed. Install rustup or micromamba, then run this again.`);
  }
  const parts = ["--profile", "minimal", "--component", "clippy,rustfmt", "--target", WASM_TARGET];
  run("rustup", ["toolchain", "install", RUST, "--no-self-update", ...parts]);
  const bin = join(folder, "bin");
  mkdirSync(bin, { recursive: true });
  const tools = [
    "cargo",
    "cargo-clippy",
    "cargo-fmt",
    "clippy-driver",
    "rustc",
    "rustdoc",
    "rustfmt",
  ];
  for (const tool of tools) {
    symlinkSync(output("rustup", ["which", "--toolchain", RUST, tool]).trim(), join(bin, tool));
  }
  return cargoInstall("wasm-pack", WASM_PACK, folder, withPath([bin]));
}

function cargoInstall(crate, version, folder, env) {
  run("cargo", ["install", crate, "--version", version, "--root", folder], { env });
  return true;
}
