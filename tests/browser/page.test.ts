import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { backlogFile } from "../../web/node/index.ts";
import { serve } from "../e2e/serve-support.ts";
import { agent, eventually, project } from "../e2e/support.ts";
import { FAIL, manual, PASS } from "../host/support.ts";
import {
  expectNoMarkup,
  expectNoSidewaysScroll,
  follow,
  harness,
  markup,
  PHONE,
  press,
  region,
  rowOf,
  shows,
} from "./page-support.ts";
import { useBrowser } from "./support.ts";

const open = useBrowser();
const here = project({}, { atEnd: afterAll });
const { url } = await serve(here);

const titles = (page) => page.locator("[data-row]").allTextContents();

/** Its one check fails after the first turn, and passes after the second. */
function repairing({ answer = "Fixed.", failure = FAIL, check = "pytest", policy = {} } = {}) {
  let turns = 0;
  return {
    policy: { checks: [check], gate: { baseline: false }, ...policy },
    turn: () => ({ text: `${answer} (${++turns})` }),
    fingerprint: () => `tree ${turns}`,
    runCheck: () => (turns < 2 ? failure : PASS),
  };
}

test("empty views say how to fill them, and the token leaves the address", async () => {
  const page = await open(url);
  await shows(page.getByRole("main"), "No workstreams yet");
  expect(page.url()).not.toContain("token");
  await follow(page, "Board");
  await shows(page.getByRole("main"), "No cards yet");
  await follow(page, "Backlog");
  await shows(page.getByRole("main"), "Nothing in the backlog");

  const tab = await page.context().newPage();
  await tab.goto(new URL("#/workstream?id=nobody", url).href);
  await shows(tab.getByRole("main"), "This workstream cannot be shown");
});

test("one that comes to need a person rises to the top with why, and takes an answer", async () => {
  const turn = manual();
  const host = await harness(here, "asking", { turn });
  const page = await open(url);
  await host.begin("older", "Migrate the sessions");
  await host.begin("newer", "Group the imports");
  await shows(region(page, "In progress"), "Migrate the sessions", "Group the imports");

  (await eventually(() => turn.calls[0])).answer({ text: "BLOCKED: which database?" });
  await shows(region(page, "Needs attention"), "which database?");
  expect(await titles(page)).toEqual(["Migrate the sessions", "Group the imports"]);
  await expect.poll(() => page.title()).toBe("(1) Afterturn");

  await press(rowOf(page, "Migrate"), "Resume…");
  await page.keyboard.type("PostgreSQL");
  await page.keyboard.press("Control+Enter");
  expect((await eventually(() => turn.calls[2])).message).toContain("PostgreSQL");
  await shows(region(page, "In progress"), "Migrate the sessions");
});

test("pause holds a workstream, and after resume the agent hears an interjection", async () => {
  const turn = manual();
  const host = await harness(here, "pausing", { turn });
  await host.begin("cache", "Cache the search");
  const page = await open(url);
  const row = rowOf(page, "Cache the search");
  await press(row, "Interject…");
  await page.getByLabel("Message for the agent").fill("Keep entries for an hour.");
  await press(page, "Send");
  await press(row, "Pause");
  await shows(region(page, "Paused"), "Cache the search");

  turn.calls[0].answer({ text: "Cached." });
  expect(await host.settled("cache")).toMatchObject({ status: "paused", turns: 1 });
  await press(row, "Resume");
  expect((await eventually(() => turn.calls[1])).message).toContain("Keep entries for an hour.");
});

test("search, the status filter and the keyboard lead to a workstream", async () => {
  const turn = ({ id }) => ({ text: id === "a/b?c" ? "BLOCKED: no key" : "Done." });
  const host = await harness(here, "finding", { turn });
  await host.begin("a/b?c", "Invoice by post");
  await host.begin("mail", "Invoice by mail");
  const page = await open(url);
  await shows(region(page, "Done"), "Invoice by mail");
  const listed = () => expect.poll(() => titles(page), { timeout: 30_000 });

  await page.keyboard.press("/");
  await page.keyboard.type("INVOICE");
  await listed().toEqual(["Invoice by post", "Invoice by mail"]);
  await page.getByRole("button", { name: /^done/i }).click();
  await listed().toEqual(["Invoice by mail"]);
  await page.getByRole("searchbox").fill("no key");
  await shows(page.getByRole("main"), "Nothing matches");
  await page.getByRole("searchbox").fill("invoice");
  await page.getByRole("button", { name: /^all/i }).click();
  await listed().toHaveLength(2);
  for (const key of ["/", "Enter", "j", "k", "j", "Enter"]) await page.keyboard.press(key);
  await shows(page.getByRole("heading", { level: 1 }), "Invoice by mail");

  await page.goBack();
  await listed().toHaveLength(2);
  await page.keyboard.press("j");
  expect(await page.locator(":focus").textContent()).toBe("Invoice by mail");
});

test("a run that was held for weakening its checks is accepted from the page", async () => {
  here.write({ Makefile: "test:\n\tfalse\n" });
  const weaken = agent("printf 'test:\\n\\ttrue\\n' > Makefile");
  expect((await here.afterturn("run", "Mend the build", ...weaken)).code).toBe(3);
  const page = await open(url);
  await shows(rowOf(page, "Mend the build"), "weakened");
  await press(rowOf(page, "Mend the build"), "Resume…");
  await page.getByLabel("Accept these changes to the checks").check();
  await press(page.getByRole("dialog"), "Resume");
  await shows(region(page, "Done"), "Mend the build");
  await follow(page, "Mend the build");
  await shows(region(page, "Verdict"), "passes only because of the change to Makefile");
});

test("a timeline shows the verdicts and the nudge, folds the routine, and leads to replay", async () => {
  const host = await harness(here, "repairing", repairing());
  await host.begin("total", "Fix the total");
  const page = await open(url);
  await follow(page, "Fix the total");
  await shows(
    region(page, "Verdict"),
    /Sent back.*failed.*pytest.*assert 1 == 2/s,
    /Accepted.*passed/s,
  );
  await shows(
    page.getByRole("figure"),
    /^Nudge.*test_total/s,
    /^The agent answered.*Fixed\. \(2\)/s,
  );
  expect(await page.getByTitle("work_claimed").count()).toBe(0);
  await page.getByLabel(/routine step/).check();
  await page.getByTitle("work_claimed").first().waitFor();

  await follow(page.getByRole("main"), "Replay");
  await shows(page.getByRole("main"), "none came out differently");
});

test("a long timeline opens at its end, grows live, and loads what came earlier", async () => {
  const host = await harness(here, "long", { turn: manual() });
  await host.begin("long", "Watch the queue");
  for (let n = 0; n < 210; n++)
    await host.send("long", { type: "tool_used", kind: "edit", paths: [`${n}`] });
  const page = await open(url);
  await follow(page, "Watch the queue");
  await region(page, "Timeline").waitFor();
  expect(await page.getByRole("figure").count()).toBe(0);
  await host.begin("long", "Mind the dead letters.");
  await shows(page.getByRole("figure"), /^A person wrote.*dead letters/s);
  await press(page, "Load earlier");
  await shows(page.getByRole("figure"), /^The agent was told.*Watch the queue/s);
});

test("a wait for a model is retried, then switched, and the spend and the backlog follow", async () => {
  const asked = [];
  const item = {
    summary: markup("summary"),
    evidence: markup("evidence"),
    proposed_next_step: markup("next"),
  };
  const text = `Learnt.\nBACKLOG_CANDIDATES_JSON: ${JSON.stringify([item])}`;
  const callModel = ({ route: { model } }) => {
    asked.push(model);
    if (model === "first") return { error: { status: 401, message: "No." } };
    return { text, input_tokens: 1000, output_tokens: 100 };
  };
  const post_task = { model: "first", prices: [{ model: "second", input: 1, output: 10 }] };
  const backlog = backlogFile(join(here.home, "improvement-backlog.md"));
  const host = await harness(here, "reflecting", {
    ...repairing({ policy: { post_task } }),
    ...backlog,
    callModel,
  });
  await host.begin("tax", `Round the tax ${markup("task")}`);
  const page = await open(url);
  const waiting = region(page, "Post-task work that needs attention");
  await shows(waiting, /Round the tax.*first refused the key/s);
  await expectNoMarkup(page);
  await press(waiting, "Retry");
  await shows(page.locator(".toast"), "This takes effect once a command runs in");
  await press(page, "Dismiss");
  await eventually(() => asked.length === 2);
  await follow(waiting, "Round the tax");
  const work = region(page, "Post-task work");
  await shows(work, /refused the key.*retry requested/s);
  await press(work, "Switch model…");
  await page.getByRole("textbox", { name: "Model" }).fill("second");
  // The model is tried again while the person types.
  const tab = await page.context().newPage();
  await tab.goto(url);
  await press(tab, "Retry");
  await eventually(() => asked.length === 3);
  await press(page, "Switch");
  await shows(work, /completed.*reflection succeeded.*second · 2 calls · cost 0\.004/s);
  expect(asked).toEqual(["first", "first", "first", "second", "second"]);
  await shows(work.getByRole("figure"), /reflection.*Learnt/s);

  await follow(page, "Overview");
  await region(page, "Done").waitFor();
  await waiting.waitFor({ state: "detached" });
  await follow(page, "Backlog");
  await shows(page.getByRole("listitem"), ...Object.values(item));
  await press(page, "Make a card…");
  expect(await page.getByLabel("Title").inputValue()).toBe(item.summary);
  expect(await page.getByLabel("Details").inputValue()).toContain(item.evidence);
  await expectNoMarkup(page);
});

test("markup stays text in every field of a workstream, and long words fit a phone", async () => {
  const long = "x".repeat(150);
  const failure = { exit_code: 1, stdout: `${markup("output")}${long}\n` };
  const policy = { post_task: { model: markup("model") } };
  const options = repairing({ answer: markup("answer"), check: markup("check"), failure, policy });
  const host = await harness(here, "marking", {
    ...options,
    agent: { cwd: markup("folder") },
    turn: ({ turn }) => (turn === 1 ? { text: `BLOCKED: ${markup("cause")}` } : options.turn()),
    callModel: () => ({ error: { status: 400, message: markup("error") } }),
  });
  await host.begin(markup("id"), markup("title") + long);
  const page = await open(url, PHONE);
  const row = rowOf(page, markup("title"));
  await shows(row, markup("cause"), markup("folder"));
  await expectNoSidewaysScroll(page);
  await press(row, "Resume…");
  await shows(page.getByRole("dialog"), markup("title"), markup("cause"));
  await expectNoMarkup(page);
  await page.getByLabel("Message for the agent").fill(markup("reply"));
  await press(page.getByRole("dialog"), "Resume");

  await row.getByRole("link").click();
  await shows(region(page, "Timeline"), ...["cause", "reply", "answer"].map(markup));
  await shows(region(page, "Verdict"), markup("check"), markup("output"));
  await shows(page.locator(".nudge"), markup("output"));
  await shows(region(page, "Post-task work"), markup("error"));
  await shows(page.getByRole("main"), markup("id"), markup("folder"));
  await expectNoMarkup(page);
  await expectNoSidewaysScroll(page);
});

test("more than a hundred workstreams are listed on request", async () => {
  const host = await harness(here, "many", { turn: () => ({ text: "Done." }) });
  for (let n = 0; n < 101; n++) await host.begin(`batch-${n}`, `Batch ${n}`);
  const page = await open(url);
  await page.getByRole("searchbox").fill("batch");
  await shows(page.getByRole("main"), "100 of 101 shown");
  await press(page, "Show more");
  await shows(page.getByRole("main"), "101 of 101 shown");
});
