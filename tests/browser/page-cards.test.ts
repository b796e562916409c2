// Each thing that a person can do to a card.
import { expect, test } from "vitest";
import { proposeCard } from "../../web/node/runtime/board/proposal.ts";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import { board, policyFile, SHIP } from "../e2e/board-support.ts";
import { serve } from "../e2e/serve-support.ts";
import {
  expectNoMarkup,
  expectNoSidewaysScroll,
  follow,
  markup,
  PHONE,
  press,
  region,
  shows,
} from "./page-support.ts";
import { useBrowser } from "./support.ts";

const open = useBrowser();
const chainOf = (page, title) =>
  page.locator(".chain").filter({ has: page.getByRole("heading", { name: title }) });
const isNow = (chain, status) => shows(chain.locator("h2 .badge"), status);

async function confirm(chain, button, verb) {
  await press(chain, button);
  await press(chain.page().getByRole("dialog"), verb);
}

test("an escalated chain needs you, and gets another round, is accepted and lands", async () => {
  const here = board({
    coder: `echo '${markup("line")}' >> '${markup("file")}'`,
    reviewer: `echo '{"verdict": "BLOCK", "findings": ["${markup("first")}", "Second."]}'`,
    kanban: { supervise_max_cycles: 1 },
  });
  await here.add("Quote the fields");
  const page = await open((await serve(here)).url, PHONE);
  await shows(region(page, "Needs attention"), /escalated.*Quote the fields/s);
  await shows(page.getByRole("button"), /needs you 1/);
  await expect.poll(() => page.title()).toBe("(1) Afterturn");
  await follow(page, "Open the board");
  const chain = chainOf(page, "Quote the fields");
  const findings = chain.getByRole("list", { name: "Open findings" }).getByRole("listitem");
  await shows(findings, "Second.");
  expect(await findings.allTextContents()).toEqual([markup("first"), "Second."]);

  await press(chain, "Another round…");
  await page.getByLabel("Message for the agent").fill("Only the first matters.");
  await press(page, "Start the round");
  await shows(chain, /review 2not approved/);
  expect(here.note("prompt-repair1")).toContain("Only the first matters.");
  await chain.getByText("Receipt and diff").click();
  await shows(chain.locator(".receipt"), /4 turns.*PASS true/s, markup("file"));
  await press(chain, "Show the diff");
  await shows(chain.locator(".added").nth(1), markup("line"));
  await expectNoMarkup(page);
  await expectNoSidewaysScroll(page);

  await confirm(chain, "Accept…", "Accept as it is");
  await expect.poll(() => page.title(), { timeout: 30_000 }).toBe("Afterturn");
  await confirm(chain, "Land…", "Land");
  await isNow(chain, "landed");
  expect(here.read(markup("file"))).toContain(markup("line"));
});

test("a proposal looks like one, can be followed, edited and started, and another is cancelled", async () => {
  const here = board();
  const store = sqliteStore(`${here.home}/afterturn.db`);
  const { url } = await serve(here);
  await here.chains();
  for (const objective of ["Cache teh index", "Rewrite it all"]) {
    await proposeCard(store, here.root, {}, { objective, origin_task_id: objective });
  }
  store.close();
  const page = await open(url);
  await expect.poll(() => page.title(), { timeout: 30_000 }).toBe("(2) Afterturn");
  await follow(page, "Cards: 2 proposed");
  await confirm(chainOf(page, "Rewrite it all"), "Cancel…", "Cancel the card");
  await isNow(chainOf(page, "Rewrite it all"), "cancelled");

  await press(page, "Add a card");
  await page.getByLabel("Title").fill("Warm the cache");
  await page.getByText("Start after other cards").click();
  await page.getByRole("dialog").getByLabel("Cache teh index").check();
  await press(page, "Add card");
  await isNow(chainOf(page, "Warm the cache"), "pending");

  await press(chainOf(page, "Cache teh index"), "Edit…");
  await page.getByLabel("Title").fill("Cache the index");
  await press(page, "Save");
  const chain = chainOf(page, "Cache the index");
  await isNow(chain, "proposed");
  expect(await chain.textContent()).not.toContain("blocked");
  await press(chain, "Start");
  await isNow(chainOf(page, "Warm the cache"), "ready");
});

test("adding a card checks the agents first, and a lost reply makes no second card", async () => {
  const here = board({ agents: { coder: ["no-such-agent"], reviewer: SHIP } });
  const page = await open((await serve(here)).url);
  await press(page, "Add a card");
  await shows(page.getByRole("dialog").getByRole("alert"), /coder cannot start.*no-such-agent/);
  await page.getByLabel("Title").fill("Only once");
  const refused = page.waitForResponse(/page\/cards/);
  await press(page, "Add card");
  expect((await refused).status()).toBe(409);

  here.write(policyFile({ board: { setup: "false" } }));
  const loseReply = async (route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route(/page\/cards/, loseReply, { times: 1 });
  await press(page, "Add card");
  await shows(page.getByRole("alert"), "did not answer");
  await press(page, "Add card");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await here.chains()).toHaveLength(1);

  // Its setup has failed, so it has no workstream to link to.
  await follow(page, "Board");
  await isNow(chainOf(page, "Only once"), "blocked");
  expect(await chainOf(page, "Only once").getByRole("link").count()).toBe(0);
});
