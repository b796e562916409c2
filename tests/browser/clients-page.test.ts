import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { findChromium } from "../../scripts/browser.mjs";
import { withClient } from "../e2e/clients-support.ts";

test("a real Codex run is answered from the page", async () => {
  const here = withClient("codex");
  const run = ["run", "Make the file", "--json", "--agent", "codex", "--", ...here.mayEdit];
  const first = await here.afterturn([{ say: "Should I call it made, or built?" }], ...run);
  expect(first.last(), first.stderr).toMatchObject({ reason: "question" });

  const person = fileURLToPath(new URL("answering.mjs", import.meta.url));
  const steps = [{ shell: "touch made" }, { say: "Made it." }];
  const second = await here.run(steps, process.execPath, person, findChromium(), "Call it made.");
  expect(second.last(), second.stderr).toEqual({
    asked: "Should I call it made, or built?",
    receipt: expect.stringMatching(/2 turns.*330 tokens.*PASS test -f made.*made added/s),
  });
  expect(second.asked[0]).toContain("Should I call it made, or built?");
  expect(second.asked[0].at(-1)).toContain("Call it made.");
});
