import fc from "fast-check";
import { expect, test } from "vitest";
import { plans } from "./plan.ts";
import { World } from "./world.ts";

const { RUNTIME_RUNS = "100", RUNTIME_SEED } = process.env;

test("real hosts keep their promises through every fault", { timeout: 0 }, async () => {
  const tally = {};
  const run = fc.asyncProperty(plans, (plan) => new World(plan, tally).run());
  await fc.assert(run, {
    numRuns: Number(RUNTIME_RUNS),
    seed: RUNTIME_SEED && Number(RUNTIME_SEED),
    unbiased: true,
    // The trace tells more than a smaller plan would, and shrinking takes minutes.
    endOnFailure: true,
  });
  console.log(tally);
  expect(tally.turn).toBeGreaterThanOrEqual(Number(RUNTIME_RUNS));
});
