import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { serve } from "../e2e/serve-support.ts";
import { project } from "../e2e/support.ts";
import { manual } from "../host/support.ts";
import { follow, harness, press, shows } from "./page-support.ts";
import { serveFolder, useBrowser } from "./support.ts";

const UI = fileURLToPath(new URL("../../dist/ui", import.meta.url));
const open = useBrowser();
const staticUrl = await serveFolder(UI);

test("a missing or wrong token is explained, and a lost server is caught up with once it is back", async () => {
  const here = project();
  const first = await serve(here);
  const turn = manual();
  const host = await harness(here, "steady", { turn });
  await host.begin("index", "Build the index");

  const page = await open("about:blank");
  for (const fragment of ["", "#token=cut…", "#token=wrong"]) {
    await page.goto("about:blank");
    await page.goto(`${first.origin}/${fragment}`);
    await shows(page.getByRole("main"), "This page needs the coordinator's token");
  }
  await page.goto(first.url);
  await follow(page, "Build the index");
  await shows(page.getByRole("main"), "Turn 1 has started");
  const loaded = () => performance.getEntriesByType("resource").map(({ name }) => name);
  expect((await page.evaluate(loaded)).filter((name) => /replay|\.wasm/.test(name))).toEqual([]);

  first.child.kill();
  await first.ended;
  await shows(page.getByRole("alert"), "Disconnected");
  await page.setViewportSize({ width: 800, height: 200 });
  await press(page, "Go to latest");
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(100);
  expect((await page.getByRole("alert").boundingBox()).y).toBeGreaterThanOrEqual(0);
  await press(page, "Pause");
  await shows(page.locator(".toast"), "The coordinator did not answer.");
  await page.keyboard.press("Escape");
  await page.getByText("did not answer").waitFor({ state: "detached" });
  turn.calls[0].answer({ text: "BLOCKED: the disk is full" });
  await host.settled("index");

  const second = await serve(here, { AFTERTURN_TOKEN: "a-token-of-the-next-start" }, [
    "--port",
    new URL(first.url).port,
  ]);
  await shows(page.getByRole("alert"), "The token has changed");
  // The token that one tab is given serves the others too.
  await (await page.context().newPage()).goto(second.url);
  await shows(page.getByRole("region", { name: "Timeline" }), "the disk is full");
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("as static files, the page opens on Replay and offers nothing else", async () => {
  const page = await open(staticUrl);
  await shows(page.getByRole("banner"), "No server");
  expect(await page.getByRole("navigation").getByRole("link").allTextContents()).toEqual([
    "Replay",
  ]);
  await page.locator("input[type=file]").waitFor({ state: "attached" });
});

test("the JavaScript that the page opens with is under 25 kB gzipped", () => {
  const [, script] = readFileSync(join(UI, "index.html"), "utf8").match(/src="(.*?\.js)"/);
  expect(gzipSync(readFileSync(join(UI, script))).length).toBeLessThan(25_000);
});
