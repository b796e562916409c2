// Builds pkg/ when the Rust sources have changed, or always with --force.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { output, root, run } from "./shell.mjs";
import { RUST, WASM_TARGET, wasmEnv } from "./toolchain.mjs";

const pkg = join(root, "pkg");
const hashFile = join(pkg, "sources.sha256");

function hashSources() {
  const sources = readdirSync(join(root, "src"), { recursive: true })
    .map((name) => `src/${name}`)
    .filter((path) => !path.includes("/.") && statSync(join(root, path)).isFile())
    .sort();
  const hash = createHash("sha256").update(RUST);
  const recipe = ["Cargo.toml", "Cargo.lock", "scripts/build-pkg.mjs"];
  for (const path of [...recipe, ...sources]) {
    hash.update(`\0${path}\0`).update(readFileSync(join(root, path)));
  }
  return `${hash.digest("hex")}\n`;
}

/** Panic messages hold source paths, which would make the bytes depend on where they were built. */
function remapFlags(env) {
  const prefixes = [
    [root, "/afterturn"],
    [env.CARGO_HOME || join(homedir(), ".cargo"), "/cargo"],
    [output("rustc", ["--print", "sysroot"], { env }).trim(), "/rust"],
  ];
  // The last match wins, so a folder must come after any folder that holds it.
  prefixes.sort(([a], [b]) => a.length - b.length);
  return prefixes.map(([from, to]) => `--remap-path-prefix=${from}=${to}`);
}

function build() {
  const env = wasmEnv();
  // Until the hash is written again, an interrupted build counts as stale.
  rmSync(hashFile, { force: true });
  const target = join(root, "target");
  // Cargo skips link-time optimisation if it also builds the rlib, as it does for wasm-pack.
  const args = `rustc --lib --crate-type cdylib --release --target ${WASM_TARGET}`.split(" ");
  run("cargo", [...args, "--target-dir", target], {
    env: { ...env, CARGO_ENCODED_RUSTFLAGS: remapFlags(env).join("\x1f") },
  });
  const module = join(target, WASM_TARGET, "release", "afterturn.wasm");
  const options = "--target web --remove-name-section --remove-producers-section".split(" ");
  run("wasm-bindgen", [...options, "--out-dir", pkg, module], { env });
  const generated = { typescript: "types.d.ts", schema: "afterturn.schema.json" };
  for (const [bin, file] of Object.entries(generated)) {
    writeFileSync(join(pkg, file), output("cargo", ["run", "--quiet", "--bin", bin], { env }));
  }
}

const { force } = parseArgs({ options: { force: { type: "boolean" } } }).values;
const hash = hashSources();
if (force || !existsSync(hashFile) || readFileSync(hashFile, "utf8") !== hash) {
  build();
  writeFileSync(hashFile, hash);
}

const size = gzipSync(readFileSync(join(pkg, "afterturn_bg.wasm")), { level: 9 }).length;
console.log(`pkg/afterturn_bg.wasm: ${size} bytes gzipped`);
