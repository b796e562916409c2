// How long a scratch copy of 10,000 files takes to be ready, with 1,000 installed packages.
import { execSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openScratch } from "../dist/node/scratch/scratch.js";
import { WorkTree } from "../dist/node/tree/work-tree.js";
import { median, report, scratchFolder } from "./support.mjs";

const FILES = 10_000;
const PACKAGES = 1000;
const RUNS = 5;

const [root, stateDir] = [scratchFolder(), scratchFolder()];
for (let at = 0; at < FILES; at++) {
  mkdirSync(join(root, `src/${at % 500}`), { recursive: true });
  writeFileSync(join(root, `src/${at % 500}/${at}.js`), `export const n = ${at};\n`.repeat(100));
}
for (let at = 0; at < PACKAGES; at++)
  mkdirSync(join(root, `node_modules/p${at}`), { recursive: true });
const tree = new WorkTree(root, { stateDir });
const overlay = new Map([["src/0/0.js", { bytes: Buffer.from("restored"), mode: "file" }]]);

async function measure(name) {
  // The gate has always taken one before it asks for a copy.
  await tree.fingerprint();
  const seconds = [];
  for (let run = 0; run < RUNS; run++) {
    const started = performance.now();
    const scratch = await openScratch(root, tree, overlay, { stateDir });
    seconds.push((performance.now() - started) / 1000);
    const text = readFileSync(join(scratch.root, "src/0/0.js"), "utf8");
    await scratch.remove();
    if (text !== "restored") throw new Error("The overlay was not applied");
  }
  report(`scratch_${name}_seconds`, median(seconds), { atMost: 2 });
}

await measure("plain");
const git = "git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0";
execSync(`git init -q && git add src && ${git} commit -qm work`, { cwd: root });
await measure("git");
