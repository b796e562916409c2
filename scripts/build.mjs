// Builds dist/ from web/ and the committed pkg/, so it needs no Rust.
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { output, root, run } from "./shell.mjs";

rmSync(join(root, "dist"), { recursive: true, force: true });
run("tsc", ["--project", "tsconfig.build.json"]);
run("vite", ["build", "web/ui"]);

const PYTEST_PLUGIN = "node/reports/injected/afterturn_report.py";
copyFileSync(join(root, "web", PYTEST_PLUGIN), join(root, "dist", PYTEST_PLUGIN));

// The hook's bundle lies where its source is compiled to, so both find pkg/ by the same path.
await build({
  root,
  configFile: false,
  logLevel: "warn",
  ssr: { external: true },
  build: {
    ssr: "web/node/hooks/hook.ts",
    target: "node20",
    outDir: "dist/node/hooks",
    emptyOutDir: false,
    rolldownOptions: {
      output: { format: "cjs", entryFileNames: "hook.cjs", chunkFileNames: "hook-[name].cjs" },
    },
  },
});

const { bin, exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
chmodSync(join(root, bin.afterturn), 0o755);

// Declarations that no export leads to are of no use to anyone.
const entries = Object.values(exports).flatMap(({ types }) => types ?? []);
const listing = ["--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries];
const reached = output("tsc", listing).split("\n");
for (const name of readdirSync(join(root, "dist"), { recursive: true })) {
  const isReached = reached.some((path) => path.endsWith(`/dist/${name}`));
  if (/\.d\.c?ts$/.test(name) && !isReached) rmSync(join(root, "dist", name));
}
