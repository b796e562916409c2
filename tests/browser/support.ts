import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { FLAGS, findChromium } from "../../scripts/browser.mjs";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Keeps one Chromium for a test file. The function that it gives opens a page in a fresh profile,
 * where an uncaught error fails the test. `page.context().newPage()` is a second tab.
 */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const executablePath = findChromium();
    if (!executablePath) throw new Error("These tests need Chromium on PATH");
    browser = await chromium.launch({ executablePath, args: FLAGS });
    return () => browser.close();
  });

  return async (url: string, options?: BrowserContextOptions): Promise<Page> => {
    const context = await browser.newContext(options);
    const uncaught: string[] = [];
    context.on("weberror", (event) => uncaught.push(event.error().message));
    onTestFinished(async () => {
      await context.close();
      expect(uncaught).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

/** Serves a folder on loopback for a test file, as any host of static files would. */
export async function serveFolder(folder: string): Promise<string> {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const body = await readFile(join(folder, path)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** Bundles the `index.html` in `root`, as a user's own build would, and serves it. */
export async function serveBundle(root: URL): Promise<string> {
  const outDir = mkdtempSync(join(tmpdir(), "afterturn-bundle-"));
  afterAll(() => rmSync(outDir, { recursive: true, force: true }));
  await build({
    root: fileURLToPath(root),
    logLevel: "error",
    build: { outDir },
  });
  return serveFolder(outDir);
}
