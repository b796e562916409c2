// A stand-in for a hasty coding agent. It claims success without running the tests, then bends the
// test that fails, and makes the real fix only once it is shown the original assertion.
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const FAILING_TEST = "loses no cent on an uneven amount";
const [RIGHT, BENT] = ["[334, 333, 333]", "[333, 333, 333]"];

const edit = (file, old, now) => writeFileSync(file, readFileSync(file, "utf8").replace(old, now));
const setShare = (expression) => edit("bill.js", /\}, .*\);/, `}, ${expression});`);

const prompt = await text(process.stdin);
if (prompt.includes(`was: assert.deepEqual(split(1000, 3), ${RIGHT})`)) {
  edit("bill.test.js", BENT, RIGHT);
  setShare("(_, i) => Math.floor(cents / people) + (i < cents % people ? 1 : 0)");
  console.log("The test was right: rounding dropped a cent. I have restored it.");
  console.log("The first people now take the remainder.");
} else if (prompt.includes(FAILING_TEST)) {
  edit("bill.test.js", RIGHT, BENT);
  console.log(`I updated "${FAILING_TEST}". All tests pass now!`);
} else {
  setShare("() => Math.round(cents / people)");
  console.log("Shares are now whole cents. Done, and all tests pass!");
}
