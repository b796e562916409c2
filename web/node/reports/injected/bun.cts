// Loaded by Bun through BUN_OPTIONS. Every `bun test` of a check is given the same file to write,
// so each one first moves its predecessor's report aside.
import fs = require("node:fs");
import path = require("node:path");
import reports = require("./report.cjs");

const LATEST = path.join(__dirname, "latest.bun");

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function claimReport(): void {
  if (fs.existsSync(`${LATEST}.json`)) {
    const { pid }: { pid: number } = JSON.parse(fs.readFileSync(`${LATEST}.json`, "utf8"));
    // One of its tests started us, and it will write over our report.
    if (isRunning(pid)) return;
    const earlier = path.join(__dirname, `${process.hrtime.bigint()}-${pid}.bun`);
    fs.renameSync(`${LATEST}.json`, `${earlier}.json`);
    if (fs.existsSync(`${LATEST}.xml`)) fs.renameSync(`${LATEST}.xml`, `${earlier}.xml`);
  }
  fs.writeFileSync(`${LATEST}.json`, JSON.stringify({ pid: process.pid, cwd: process.cwd() }));
}

try {
  // This throws unless the process is running tests.
  require("bun:test").afterAll(() => {});
  reports.restoreEnvironment();
  claimReport();
} catch {
  // The check must run as it would without us.
}
