// What a person does to work that is under way, and what goes wrong around it.
import { afterAll, expect, test } from "vitest";
import { conversation } from "../e2e/hook-support.ts";
import { serve } from "../e2e/serve-support.ts";
import { eventually, project } from "../e2e/support.ts";
import { manual } from "../host/support.ts";
import { follow, harness, press, region, rowOf, shows } from "./page-support.ts";
import { useBrowser } from "./support.ts";

const open = useBrowser();
const here = project({ "afterturn.yaml": "checks: ['true']" }, { atEnd: afterAll });
const { url } = await serve(here);

const box = (page) => page.getByLabel("Message for the agent");

/** A workstream in its first turn, whose id is its title. */
async function working(title, options = {}) {
  const turn = manual();
  const host = await harness(here, title, { turn, ...options });
  await host.begin(title, title);
  await eventually(() => turn.calls[0]);
  const page = await open(url);
  return { turn, host, page, row: rowOf(page, title) };
}

test("a long interjection during a pause waits for Resume, and arrives whole", async () => {
  const { turn, host, page, row } = await working("Index the orders");
  await press(row, "Pause");
  await shows(region(page, "Paused"), "Index the orders");
  turn.calls[0].answer({ text: "Indexed." });
  const long = `${"Mind the old rows. ".repeat(300)}The end.`;
  await press(row, "Interject…");
  await box(page).fill(long);
  await press(page, "Send");
  await shows(page.locator(".toast"), "once you resume");
  expect(await host.settled("Index the orders")).toMatchObject({ status: "paused", turns: 1 });
  await press(row, "Resume");
  expect((await eventually(() => turn.calls[1])).message).toContain(long);
});

test("a question that arrives during a pause is shown, and is answered with all of it in view", async () => {
  const { turn, page, row } = await working("Choose a queue");
  await press(row, "Pause");
  await shows(region(page, "Paused"), "Choose a queue");
  const options = Array.from({ length: 30 }, (_, n) => `${n + 1}. ${"A long option. ".repeat(6)}`);
  turn.calls[0].answer({
    text: `I compared them.\n\nWhich should I use?\n\n${options.join("\n")}`,
  });
  await shows(row, "Which should I use?");
  await press(row, "Resume");
  await press(row, "Answer…");
  await shows(page.getByRole("dialog"), /I compared them.*Which should I use.*30\. A long option/s);
  expect(turn.calls).toHaveLength(1);
  await box(page).fill("The third.");
  await press(page.getByRole("dialog"), "Answer");
  expect((await eventually(() => turn.calls[1])).message).toContain("The third.");
});

test("a message that comes too late is not sent, and can become a follow-up", async () => {
  const { turn, host, page, row } = await working("Rename the flag");
  await press(row, "Interject…");
  await box(page).fill("And its docs.");
  turn.calls[0].answer({ text: "Renamed." });
  await host.settled("Rename the flag");
  await press(page, "Send");
  await shows(page.getByRole("alert"), "The task has ended");
  await press(page, "Send as a follow-up");
  expect((await eventually(() => turn.calls[1])).message).toMatch(/Rename the flag.*And its docs/s);
  await shows(region(page, "In progress"), "Rename the flag");
});

test("Esc keeps what was typed, until it is sent", async () => {
  const { page, row } = await working("Trim the logs");
  await press(row, "Interject…");
  await page.keyboard.type("Keep a week.");
  await page.keyboard.press("Escape");
  await press(row, "Interject…");
  expect(await box(page).inputValue()).toBe("Keep a week.");
  await press(page, "Send");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await press(row, "Interject…");
  expect(await box(page).inputValue()).toBe("");
});

test("the second click of a double click leaves the next row alone", async () => {
  const { host, page, row } = await working("Slide one");
  await host.begin("Slide two", "Slide two");
  await shows(region(page, "In progress"), "Slide two");
  await press(row, "Pause");
  await shows(region(page, "Paused"), "Slide one");
  const next = rowOf(page, "Slide two");
  const sent = [];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.url()));
  await next.getByRole("button", { name: "Pause" }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await press(row, "Resume");
  await shows(region(page, "In progress"), "Slide one");
  expect(sent).toEqual([expect.stringContaining("Slide%20one")]);
});

test("cancelling ends the turn, and takes held work out of the attention list", async () => {
  const { turn, host, page, row } = await working("Port the parser");
  turn.calls[0].answer({ text: "BLOCKED: no grammar" });
  await shows(region(page, "Needs attention"), "Port the parser");
  await press(row, "Cancel…");
  await press(page, "Cancel the work");
  await shows(region(page, "Cancelled"), "Port the parser");

  await host.begin("lexer", "Port the lexer");
  await follow(page, "Port the lexer");
  await press(page, "Cancel…");
  await press(page, "Cancel the work");
  await eventually(() => turn.calls[1].signal.aborted);
  await page.getByRole("button", { name: "Follow up…" }).waitFor();
});

test("a hooked conversation offers no way to write to its agent", async () => {
  const chat = conversation(here);
  await chat.prompt({ prompt: "Sort the imports" });
  const page = await open(url);
  const row = rowOf(page, "Sort the imports");
  await shows(row, "working");
  expect(await row.getByRole("button").allTextContents()).toEqual(["Pause"]);
  await chat.stop({ last_assistant_message: "BLOCKED: which order?" });
  await press(row, "Resume…");
  await shows(page.getByRole("dialog"), "which order?", "type in its own client");
  expect(await box(page).count()).toBe(0);
  await press(page, "Close");
  await row.getByRole("link").click();
  await shows(region(page, "Timeline"), "which order?");
  await region(page, "Receipt").waitFor();
  expect(await page.getByRole("main").textContent()).not.toMatch(/caller:|allowance|[a-z]_[a-z]/);
});

test("two folders of one name are told apart", async () => {
  await working("Web work", { agent: { cwd: "/srv/web/app" } });
  const { page } = await working("Shop work", { agent: { cwd: "/srv/shop/app" } });
  await shows(rowOf(page, "Web work"), "web/app");
  await shows(rowOf(page, "Shop work"), "shop/app");
});

test("the page raises one browser notification for a new hold, when asked to", async () => {
  const { turn, host, page } = await working("Sign the build");
  await page.context().grantPermissions(["notifications"]);
  await page.addInitScript(() => {
    globalThis.raised = [];
    globalThis.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title, { body }) {
        globalThis.raised.push(`${title}. ${body}`);
      }
    };
  });
  await page.reload();
  const looked = page.waitForResponse(/page\/overview/);
  await page.getByLabel("Notify me").check();
  await looked;
  turn.calls[0].answer({ text: "BLOCKED: no certificate" });
  await page.waitForFunction(() => globalThis.raised.length > 0);
  await host.begin("other", "Something else");
  await shows(region(page, "In progress"), "Something else");
  expect(await page.evaluate(() => globalThis.raised)).toEqual([
    expect.stringMatching(/^Sign the build: needs you.*no certificate/),
  ]);
});
