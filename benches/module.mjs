// The module's size, and the time from importing the package to a first decision.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "../scripts/shell.mjs";
import { median, report } from "./support.mjs";

const RUNS = 21;
const FIRST_DECISION = `
  const started = performance.now();
  const { createNudges } = await import("afterturn");
  await (await createNudges()).send("lead", { type: "attached" });
  console.log(performance.now() - started);`;

const bytes = readFileSync(join(root, "pkg/afterturn_bg.wasm"));
report("wasm_bytes", bytes.length);
report("wasm_gzip_bytes", gzipSync(bytes, { level: 9 }).length, { atMost: 600_000 });

const args = ["--input-type=module", "--eval", FIRST_DECISION];
const load = () => Number(execFileSync(process.execPath, args, { cwd: root }));
report("load_ms", median(Array.from({ length: RUNS }, load)));
