// Runs the built server and page, so `npm run build` must come first.
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { createPostTasks, createWorkstreams } from "../../web/node/entry.ts";
import { sqliteStore } from "../../web/node/index.ts";

/** If any part of the page took this for HTML, it would hold a `<blink>`. */
export const markup = (field: string) => `<blink>${field}<img src=x onerror=alert(1)>`;

export async function expectNoMarkup(page) {
  expect(await page.locator("blink, img[src=x]").count()).toBe(0);
}

/** A harness of its own place, which shares the server's store. */
export async function harness(project, place: string, options) {
  const store = sqliteStore(join(project.home, "afterturn.db"));
  const { policy, callModel, readBacklog, writeBacklog, ...rest } = options;
  const shared = { store, policy, place: `caller:${place}` };
  const postTasks =
    callModel && (await createPostTasks({ ...shared, callModel, readBacklog, writeBacklog }));
  const workstreams = await createWorkstreams({ ...shared, ...rest, postTasks });
  onTestFinished(async () => {
    await workstreams.close();
    await postTasks?.close();
    store.close();
  });
  const begin = (id: string, text: string) => workstreams.send(id, { type: "human_message", text });
  return { ...workstreams, begin };
}

/** Waits until something that `locator` finds shows each of `texts`. */
export async function shows(locator, ...texts: (string | RegExp)[]) {
  for (const hasText of texts) {
    await locator
      .filter({ hasText })
      .first()
      .waitFor()
      .catch(async (error) => {
        const shown = await locator.allTextContents();
        throw new Error(`Expected ${hasText} in ${JSON.stringify(shown)}`, { cause: error });
      });
  }
}

export const region = (page, name: string) => page.getByRole("region", { name, exact: true });

export const rowOf = (page, title) => page.getByRole("listitem").filter({ hasText: title });

export const press = (within, name: string) =>
  within.getByRole("button", { name, exact: true }).click();

export const follow = (within, name: string | RegExp) => within.getByRole("link", { name }).click();

export const PHONE = { viewport: { width: 360, height: 740 } };

export async function expectNoSidewaysScroll(page) {
  const overflow = () =>
    document.documentElement.scrollWidth - document.documentElement.clientWidth;
  expect(await page.evaluate(overflow)).toBeLessThanOrEqual(0);
}
