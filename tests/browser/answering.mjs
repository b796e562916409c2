// Answers the one question on the page, and prints what it saw. The server, its agent and the
// browser must share a network namespace, so this starts them from inside it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { FLAGS } from "../../scripts/browser.mjs";

const [executablePath, answer] = process.argv.slice(2);
const main = fileURLToPath(new URL("../../dist/node/cli/main.js", import.meta.url));
const server = spawn(process.execPath, [main, "serve", "--port", "0", "--json"], {
  stdio: ["ignore", "pipe", "inherit"],
});
const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
const browser = await chromium.launch({ executablePath, args: FLAGS });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  await page.getByRole("button", { name: "Answer…" }).click();
  const asked = await page.getByRole("figure").locator("pre").textContent();
  await page.getByLabel("Message for the agent").fill(answer);
  await page.keyboard.press("Control+Enter");
  await page.getByRole("region", { name: "Done" }).getByRole("link").click();
  const receipt = await page.getByRole("region", { name: "Receipt" }).textContent();
  console.log(JSON.stringify({ asked, receipt }));
} finally {
  await browser.close();
  server.kill();
}
