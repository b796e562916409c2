// Runs in Node and in a browser alike.
import { createWorkstreams, exportJournal, memoryStore } from "../../web/host/entry.ts";

/** The journal of an agent that says `text` at each turn, and passes its check at the third. */
export async function recordRepair(
  store = memoryStore(),
  text = "Fix the total 😀",
  check = "pytest",
) {
  let turns = 0;
  const workstreams = await createWorkstreams({
    store,
    policy: { checks: [check], gate: { baseline: false } },
    turn() {
      turns += 1;
      return { text };
    },
    fingerprint: () => `tree-${turns}`,
    changes: () => [{ path: "bill.py", change: "modified", tracked: true }],
    runCheck: () =>
      turns < 3
        ? {
            exit_code: 1,
            stdout: `FAILED test_bill.py::test_${turns} - ${text}\n1 failed in 0.01s\n`,
          }
        : { exit_code: 0, stdout: "3 passed in 0.01s\n" },
  });
  await workstreams.send("bill", { type: "human_message", text });
  await workstreams.settled("bill");
  await workstreams.idle();
  await workstreams.close();

  const lines: string[] = [];
  for await (const line of exportJournal(store, "workstream/bill")) lines.push(line);
  return lines;
}
