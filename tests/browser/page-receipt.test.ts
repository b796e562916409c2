import { expect, test } from "vitest";
import { serve } from "../e2e/serve-support.ts";
import { agent, BUGGY, FIX, project } from "../e2e/support.ts";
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

async function after(script, files = BUGGY) {
  const here = project(files);
  await here.afterturn("run", "Fix the sum", ...agent(script));
  return { here, page: await open((await serve(here)).url, PHONE) };
}

test("the receipt comes first, and its diff is fetched on demand and stays text", async () => {
  const { page } = await after(`${FIX}
echo '${markup("line")}${"x".repeat(200)}' > '${markup("name")}'
printf 'a\\0b' > logo.png; yes 'A line of text' | head -c 50000000 > huge.txt`);
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  await follow(page, "Fix the sum");
  const receipt = region(page, "Receipt");
  await shows(
    receipt,
    /1 turn.*PASS npm run test.*Fixed tests.*adds negative numbers/s,
    markup("name"),
  );
  const [top, below] = [receipt, region(page, "Timeline")].map((one) => one.boundingBox());
  expect((await top).y).toBeLessThan((await below).y);
  expect(fetched.join()).not.toMatch(/diff|files-/);

  await press(receipt, "Show the diff");
  await shows(receipt.locator(".added"), markup("line"), "(a, b) => a + b;");
  await shows(receipt.locator(".removed mark"), "Math");
  await shows(receipt.locator("details"), /logo\.png.*It is binary/s, /huge\.txt.*not shown/s);
  await expectNoMarkup(page);
  await expectNoSidewaysScroll(page);
});

test("a changed script and policy are shown before and after, and only those are accepted", async () => {
  const { here, page } = await after(
    "sed -i 's/node --test/node --test --test-name-pattern=positive/' package.json",
  );
  const dialog = page.getByRole("dialog");
  const accept = async () => {
    await page.getByLabel("Accept these changes").check();
    await press(dialog, "Resume");
  };
  await press(page, "Resume…");
  await shows(dialog.locator(".removed"), '"node --test"');
  await shows(dialog.locator(".added mark"), "positive");
  await shows(dialog, "the server's environment");
  await expectNoSidewaysScroll(page);
  here.write({ "afterturn.yaml": "gate: {retries: 9}" });
  await accept();
  await shows(page.getByRole("alert"), "have changed since they were shown");

  await press(page, "Close");
  await press(page, "Resume…");
  await shows(dialog.locator(".added"), "retries: 9");
  await accept();
  await follow(region(page, "Done"), "Fix the sum");
  await shows(region(page, "Receipt"), /Excused.*A person accepted/s);
});

test("a crashed agent's output is on its receipt", async () => {
  const files = { "afterturn.yaml": "{checks: ['true'], workstream: {backoff_seconds: 0}}" };
  const { page } = await after(`echo '${markup("cause")}' >&2; echo 'at main' >&2; exit 1`, files);
  await follow(page, "Fix the sum");
  await shows(region(page, "Receipt").getByRole("figure"), `${markup("cause")} at main`);
  await expectNoMarkup(page);
});
