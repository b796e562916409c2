// The linter's rules for which folder may import which, tried on files in a temporary folder.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { project } from "../e2e/support.ts";

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

test.each([
  ["web/node/runtime/a.ts", 'import "../cli/run.ts";', true],
  ["web/node/runtime/board/a.ts", 'import "../../boards/hermes.ts";', true],
  ["web/node/server/a.ts", 'export { hook } from "../hooks/hook.ts";', true],
  ["web/node/cli/a.ts", 'await import("../server/app.ts");', true],
  ["web/node/hooks/a.ts", 'export type { A } from "../cli/run.ts";', true],
  ["web/host/a.ts", 'import "../node/entry.ts";', true],
  ["web/ui/views/a.tsx", 'import "../../node/entry.ts";', true],
  ["web/node/cli/main.ts", 'await import("../server/serve.ts");', false],
  ["web/node/server/a.ts", 'import "./app.ts";\nimport "../runtime/board/board.ts";', false],
])("in %s, %s is refused: %s", (file, code, isRefused) => {
  const config = readFileSync(inCheckout("biome.json"));
  const { root } = project({ "biome.json": config, ".gitignore": "", [file]: `${code}\n` });
  const biome = inCheckout("node_modules/.bin/biome");
  const { status, stderr } = spawnSync(biome, ["lint", file], { cwd: root, encoding: "utf8" });
  expect([status, stderr.includes("noRestrictedImports")]).toEqual([Number(isRefused), isRefused]);
});
