// Serves the built page as plain files, so `npm run build` must come first.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createGate, exportJournal, memoryStore } from "../../web/node/entry.ts";
import { expectNoSidewaysScroll, PHONE, region, shows } from "./page-support.ts";
import { recordRepair } from "./recording.ts";
import { serveFolder, useBrowser } from "./support.ts";

const open = useBrowser();
const url = `${await serveFolder(fileURLToPath(new URL("../../dist", import.meta.url)))}ui/#/replay`;
const lines = await recordRepair();
const ALL = `Replayed ${lines.length} of ${lines.length} decisions`;

const pick = (page, content, name = "bill.jsonl") =>
  page
    .locator("input[type=file]")
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

const finding = (page, text) => shows(page.getByRole("status"), text);
const problem = (page, text) => shows(page.getByRole("alert"), text);
const isAt = (page, seq) =>
  page.getByRole("heading", { name: `Decision ${seq}`, exact: true }).waitFor();
const press = (page, name) => page.getByRole("button", { name }).click();

async function opened(journal = lines, options?) {
  const page = await open(url, options);
  await pick(page, journal.join("\n"));
  await finding(page, "Replayed");
  return page;
}

test("a journal is stepped through by button, key and click", async () => {
  const page = await opened();
  await finding(page, `${ALL} under the recorded policy: none came out differently.`);
  await page.keyboard.press("ArrowLeft");
  await press(page, "Next →");
  await isAt(page, 2);
  await page.keyboard.press("ArrowRight");
  await isAt(page, 3);
  await press(page, "← Back");
  await isAt(page, 2);

  await page.getByRole("option", { name: "1 check failed" }).first().click();
  await shows(region(page, "Recorded"), "FAILED test_bill.py::test_1");
  await page.keyboard.press("End");
  await isAt(page, lines.length);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowUp");
  await isAt(page, lines.length - 1);

  await page.getByLabel("gate.retries").press("ArrowLeft");
  expect(await page.getByRole("heading", { level: 2 }).innerText()).toBe(
    `Decision ${lines.length - 1}`,
  );
});

test("another policy shows what changes, and where the facts stop being enough", async () => {
  const page = await opened();
  expect(await page.getByLabel("gate.retries").getAttribute("placeholder")).toBe("default: 3");
  await page.getByLabel("gate.retries").fill("1");
  await finding(page, "1 came out differently. 2 would only be worded otherwise.");
  await finding(page, "The outcome would differ: “failed”, at decision 9, and not “done”.");
  await isAt(page, 9);
  await shows(region(page, "Recorded"), "Sent back");
  await shows(region(page, "Replayed"), "Not accepted");
  await shows(region(page, "Decision"), "stop being enough here: it would have started no work");

  await press(page, "Next →");
  await shows(region(page, "Decision"), "The replay ended before this decision.");
  await press(page, "Next change");
  await isAt(page, 9);
  await page.getByRole("option").filter({ hasText: "reworded" }).first().click();
  await isAt(page, 5);
  expect(await page.locator("mark").allInnerTexts()).toEqual(["3.", "1."]);

  await press(page, "Reset policy");
  await finding(page, `${ALL} under the recorded policy: none`);
  expect(await page.getByLabel("gate.retries").inputValue()).toBe("");
});

test("the YAML and the fields are one policy, and a fault in it is named", async () => {
  const page = await opened();
  await page.getByText("Every key, as YAML").click();
  const yaml = page.getByLabel("Policy as YAML");
  await page.getByLabel("nudge.enabled").selectOption("false");
  await finding(page, `${ALL} under this policy: none`);
  expect(parse(await yaml.inputValue())).toEqual({
    checks: ["pytest"],
    gate: { baseline: false },
    nudge: { enabled: false },
  });

  for (const [text, cause] of [
    ["gate:\n  retrys: 1", "retrys"],
    ["checks:\n  - ! grep TODO", "line 2 starts with"],
    ["gate: [", "at line 1"],
    ["retries", "expected"],
  ]) {
    await yaml.fill(text);
    await problem(page, cause);
  }

  // A section that is taken out goes back to its defaults.
  for (const [text, seq] of [
    ["checks: [pytest]", 1],
    ["gate: {baseline: false}", 3],
  ]) {
    await press(page, "Reset policy");
    await finding(page, ALL);
    await yaml.fill(text);
    await finding(page, `stop being enough at decision ${seq}.`);
  }
});

test("a dropped journal is kept once, across reloads, until it is removed", async () => {
  const page = await open(url);
  const saved = `\ufeff\r\n${lines.join("\r\n\r\n")}\r\n`;
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "saved.txt"));
    return transfer;
  }, saved);
  await page.getByText("Drop a journal here").dispatchEvent("drop", { dataTransfer });
  await finding(page, ALL);
  await page.reload();
  await finding(page, ALL);

  await page.getByRole("link", { name: "All journals" }).click();
  await page.getByRole("link", { name: "saved.txt" }).waitFor();
  await pick(page, lines.join("\n"));
  await finding(page, ALL);
  const address = page.url();
  await pick(page, lines.slice(0, 3).join("\n"), "start.jsonl");
  await finding(page, "Replayed 3 of 3");

  const kept = page.getByRole("list", { name: "Journals in this browser" }).getByRole("link");
  await page.getByRole("link", { name: "All journals" }).click();
  await kept.first().waitFor();
  expect((await kept.allInnerTexts()).sort()).toEqual(["bill.jsonl", "start.jsonl"]);
  await press(page, "Remove bill.jsonl");
  await page.getByRole("link", { name: "bill.jsonl" }).waitFor({ state: "detached" });
  await page.goto(address);
  await page.reload();
  await problem(page, "does not hold that journal");
  await kept.first().waitFor();
  expect(await kept.allInnerTexts()).toEqual(["start.jsonl"]);
});

test("a wrong file gets a message that names the cause, and is not kept", async () => {
  const page = await open(url);
  const newer = JSON.stringify({ ...JSON.parse(lines[0]), format: 99 });
  for (const [content, cause] of [
    ["\n \n", "bill.jsonl holds no journal entries"],
    ["gate:\n  retries: 1\n", "line 1: this is not an entry of an exported journal"],
    [`${lines[0]}\n\n${lines[1].slice(0, 50)}`, "line 3: this is not an entry"],
    [`${lines[0]}\n${lines[2]}`, "line 2: entry 3 follows entry 1"],
    [lines.slice(1).join("\n"), "the journal's first entry is missing"],
    [newer, /line 1: .*99/],
    [Buffer.from(`\ufeff${lines[0]}`, "utf16le"), "bill.jsonl is not UTF-8 text"],
  ]) {
    await pick(page, content);
    await problem(page, cause);
  }
  await pick(page, lines.join("\n"), "good.jsonl");
  await page.getByRole("link", { name: "All journals" }).click();
  await page.getByRole("link", { name: "good.jsonl" }).waitFor();
  expect(await page.getByRole("button", { name: "Remove" }).count()).toBe(1);
});

test("a browser that will not keep a journal still replays it", async () => {
  const page = await open(url);
  await page.evaluate(() => {
    indexedDB.open = () => {
      throw new DOMException("Storage is blocked", "SecurityError");
    };
  });
  await pick(page, lines.join("\n"));
  await problem(page, "could not keep bill.jsonl: Storage is blocked");
  await finding(page, ALL);
});

test("markup in a journal's fields stays text, and fits a phone", async () => {
  const markup = `<img data-planted src=x onerror="throw 1">${"wide".repeat(40)}`;
  const journal = await recordRepair(memoryStore(), markup, "<i data-planted>pytest</i>");
  const page = await open(url, PHONE);
  const expectOnlyText = async () => {
    expect(await page.locator("[data-planted]").count()).toBe(0);
    await expectNoSidewaysScroll(page);
  };
  await pick(page, journal.join("\n"), markup);
  await finding(page, ALL);
  await page.getByText("Policy", { exact: true }).click();
  await page.getByLabel("gate.retries").fill("1");
  await isAt(page, 9);
  await page.getByRole("listbox").press("Home");

  let seen = "";
  for (let seq = 1; seq <= journal.length; seq++) {
    await isAt(page, seq);
    seen += await region(page, "Decision").innerText();
    await expectOnlyText();
    await page.keyboard.press("ArrowRight");
  }
  for (const before of ["The agent answered\n", "The agent was told\n", "test_1 - "]) {
    expect(seen).toContain(before + markup);
  }
  expect(seen).toContain("1 check failed: <i data-planted>pytest</i>");

  await page.getByRole("link", { name: "All journals" }).click();
  await page.getByRole("link", { name: markup }).waitFor();
  await expectOnlyText();
});

test("an entry whose verdict was damaged spoils only itself", async () => {
  const entry = JSON.parse(lines[4]);
  entry.decision.output.verdict.evidence = null;
  const page = await opened(lines.with(4, JSON.stringify(entry)));
  await finding(page, `${ALL} under the recorded policy: 1 came out differently.`);
  await shows(region(page, "Recorded"), "This decision is damaged.");
  await shows(region(page, "Replayed"), "Sent back");
  await page.keyboard.press("ArrowRight");
  await shows(region(page, "Recorded"), "Turn 2 has started.");
});

test("a long journal is drawn a part at a time, and every entry can be reached", async () => {
  const store = memoryStore();
  const gate = await createGate({ store });
  await gate.send("long", { type: "task_started", task: "Read everything" });
  for (let count = 1; count < 250; count++) {
    await gate.send("long", { type: "tool_used", kind: "edit", paths: [`${count % 5}.py`] });
  }
  await gate.close();
  const journal = [];
  for await (const line of exportJournal(store, "gate/long")) journal.push(line);

  const page = await opened(journal);
  await finding(page, "Replayed 250 of 250");
  await press(page, "149 later");
  await isAt(page, 102);
  await page.keyboard.press("End");
  await isAt(page, 250);
  expect(await page.getByRole("listbox").getByRole("option").count()).toBe(101);
});
