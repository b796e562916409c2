import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readVisible } from "../../web/node/runtime/visible-files.ts";
import { project } from "../e2e/support.ts";

test("a reflection reads no file that git ignores, by any path", async () => {
  const here = project({ ".gitignore": "*.local\nprivate/\n", "tracked.txt": "text" });
  const ignored = ["keys.local", ":odd*.local", "private/a.txt", "private/repo/a.txt", "sub/inner"];
  const visible = ["tracked.txt", "new.txt", "sub/a.txt"];
  here.write(Object.fromEntries([...ignored, ...visible].map((path) => [path, "text"])));
  here.write({ "sub/.gitignore": "inner\n" });
  for (const nested of ["sub", "private/repo"]) here.git("init", "--quiet", nested);
  here.git("-C", "sub", "commit", "--quiet", "--allow-empty", "--message", "Start");
  here.git("-c", "advice.addEmbeddedRepo=false", "add", "--no-warn-embedded-repo", "sub");
  symlinkSync("keys.local", join(here.root, "link.txt"));
  for (const path of [...ignored, "link.txt"])
    expect(await readVisible(here.root, path), path).toBeNull();
  for (const path of visible) expect(await readVisible(here.root, path), path).toBe("text");
});

test("outside git, only hidden files are kept from it", async () => {
  const { root } = project({ "a.txt": "text", ".env": "text" }, { git: false });
  expect([await readVisible(root, "a.txt"), await readVisible(root, ".env")]).toEqual([
    "text",
    null,
  ]);
});
