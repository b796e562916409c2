// Time and memory that `planBoard` takes on a large board.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Decider } from "../dist/host/decider.js";
import { Records } from "../dist/host/records.js";
import { planWithLedger } from "../dist/host/supervisor/plan.js";
import { memoryStore } from "../dist/node/entry.js";
import { median, report } from "./support.mjs";

const [SMALL, LARGE] = [10_000, 100_000];
const RUNS = 5;
const NOW = 1_800_000_000;
const OPTIONS = { now: NOW * 1000, kanban: { supervise_since: 1 } };

const hex = (text) => createHash("sha1").update(text).digest("hex");

/** One chain's cards, up to the given step of implement, BLOCK, repair, SHIP. */
function chain(n) {
  const [root, review, repair, approval] = [0, 1, 2, 3].map(
    (step) => `t_${hex(`card ${n} ${step}`).slice(0, 12)}`,
  );
  const [first, second] = [hex(`first ${n}`), hex(`second ${n}`)];
  const changed_files = [`src/orders/total_${n}.py`, `tests/test_total_${n}.py`];
  const finished = { status: "done", created_at: NOW - 900, completed_at: NOW - (n % 600) };
  const spawned = (id, parent, kind, commit, cycle) => ({
    ...finished,
    id,
    parent,
    title: `${kind} ${root} at ${commit.slice(0, 7)} (cycle ${cycle})`,
    assignee: kind === "review" ? "reviewer" : "coder",
    created_by: "supervisor",
    key: `supervisor:${kind}:${root}:${commit}:${cycle}`,
  });
  const pull_request = `https://example.com/shop/pull/${n}`;
  const findings = ["The discount is applied twice.", "No test covers an empty order."];
  const cards = [
    {
      ...finished,
      id: root,
      title: `Round the total of order type ${n}`,
      assignee: "coder",
      created_by: "user",
      workspace_kind: "worktree",
      workspace_path: `/srv/shop/${root}`,
      metadata: JSON.stringify({ changed_files, head_commit: first, pull_request }),
      summary: "Totals are now rounded once, after the discount.",
    },
    {
      ...spawned(review, root, "review", first, 1),
      result: `Two problems.\n\`\`\`json\n${JSON.stringify({ verdict: "BLOCK", findings })}\n\`\`\``,
    },
    {
      ...spawned(repair, review, "repair", first, 1),
      result: JSON.stringify({ changed_files, head_commit: second }),
    },
    { ...spawned(approval, repair, "review", second, 2), summary: "Both fixed.\nVerdict: SHIP" },
  ].slice(0, 1 + (n % 4));

  const comment = (card, text, key) => {
    const body = `${text}\n\nsupervisor-key: ${key}`;
    card.comments = [...(card.comments ?? []), { author: "supervisor", body }];
  };
  for (const [step, card] of cards.slice(1).entries()) {
    comment(cards[step], `supervisor: asked for a ${card.title}.`, card.key);
  }
  // Of 25 chains at each step, one has just got there and five are still at work.
  const age = Math.floor(n / 4) % 25;
  if (age >= 1 && age <= 5) {
    const unfinished = { completed_at: null, result: null, metadata: null, summary: null };
    Object.assign(cards.at(-1), unfinished, { status: age % 2 ? "running" : "ready" });
  } else if (age > 5 && cards.length === 4) {
    comment(cards[0], "READY FOR HUMAN MERGE", `ship:${root}:${second}`);
  } else if (age > 5 && cards.length > 1) {
    cards.at(-1).status = "archived";
  }
  return cards;
}

function board(size) {
  const cards = [];
  // Through JSON, so that no two cards share a string, as when they are read from a database.
  for (let n = 0; cards.length < size; n++) cards.push(...JSON.parse(JSON.stringify(chain(n))));
  return cards;
}

/** The ledger as it is stored after a first tick. */
async function ledgerOf(size) {
  const { found } = await planWithLedger(board(size), OPTIONS);
  const decider = await Decider.create({ kind: "ledger", callbacks: {} }, {});
  const records = new Records(memoryStore(), decider);
  return (await records.submit("shop", { type: "event", event: { found } })).state;
}

/** One plan in this process, which holds the whole board as the supervisor does. */
async function measure(size) {
  const ledger = readFileSync(0, "utf8") || undefined;
  const cards = board(size);
  await planWithLedger([]);
  const started = performance.now();
  const plan = await planWithLedger(cards, { ...OPTIONS, ledger });
  const ms = performance.now() - started;
  // Of each 250 cards, one chain needs a repair, one a second review and one a person's merge.
  const isRight = plan.actions.length === (size / 250) * 3 && plan.warnings.length === 0;
  if (!isRight || (plan.found.length === 0) !== Boolean(ledger)) throw new Error("A wrong plan.");
  const megabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
  return { ms, megabytes };
}

function inFreshProcess(size, input) {
  const args = [fileURLToPath(import.meta.url), String(size)];
  return JSON.parse(execFileSync(process.execPath, args, { input }));
}

function compare(key, ledgers) {
  const runs = Array.from({ length: RUNS }, () => ({
    small: inFreshProcess(SMALL, ledgers[0]),
    large: inFreshProcess(LARGE, ledgers[1]),
  }));
  const ms = (size) => median(runs.map((run) => run[size].ms));
  report(`${key}_ms`, ms("large"));
  report(`${key}_mb`, Math.max(...runs.map(({ large }) => large.megabytes)));
  report(`${key}_growth`, ms("large") / ms("small"), { atMost: 13 });
}

if (process.argv[2]) {
  console.log(JSON.stringify(await measure(Number(process.argv[2]))));
} else {
  compare("supervisor", ["", ""]);
  compare("supervisor_with_ledger", [await ledgerOf(SMALL), await ledgerOf(LARGE)]);
}
