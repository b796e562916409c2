// One cycle of nudges, in turns with turnstone's observer on the same data.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createNudges, memoryStore } from "afterturn";
import { fail, root } from "../scripts/shell.mjs";
import { turnstoneBin } from "../scripts/toolchain.mjs";
import { median, report } from "./support.mjs";

const ROUNDS = 41;
const WARM_UP_ROUNDS = 10;
const SIZES = {
  small: { children: 3, tasks: 5, cycles: 1_000 },
  large: { children: 50, tasks: 200, cycles: 100 },
};

const hex = (text, length) => createHash("sha1").update(text).digest("hex").slice(0, length);

/** Rows as turnstone stores them. Each side parses a list twice a cycle: to plan, and to deliver. */
function dataOf(size) {
  const task = (list, n) => ({
    id: `tsk_${hex(`task ${list} ${n}`, 12)}`,
    title: `Bring package ${n} up to date with the new billing interface`,
    status: ["in_progress", "pending", "pending", "done", "pending"][n % 5],
    child_ws_id: "",
    created: "2026-01-05T09:00:00",
    updated: "2026-01-05T09:30:00",
  });
  const child = (_, n) => ({ ws_id: hex(`child ${n}`, 32), state: "running", kind: "interactive" });
  return {
    lists: [0, 1].map((list) => {
      const tasks = Array.from({ length: size.tasks }, (_, n) => task(list, n));
      return JSON.stringify({ version: 1, tasks });
    }),
    children: Array.from({ length: size.children }, child),
    counts: { running: size.children },
    messages: [
      { role: "user", text: "Move every package to the new billing interface." },
      { role: "assistant", text: "I have handed the packages out." },
    ],
  };
}

async function ours({ children, counts, messages }, lists, store) {
  let list;
  const nudges = await createNudges({
    policy: { nudge: { cooldown_seconds: 0 } },
    store,
    tasks: () => list,
    children: () => children,
    childCounts: () => counts,
  });
  await nudges.send("lead", { type: "attached", user: "user" });
  return async (cycles) => {
    const started = performance.now();
    for (let n = 0; n < cycles; n++) {
      list = lists[n % 2];
      await nudges.send("lead", { type: "idle", messages });
      const { delivery } = await nudges.send("lead", { type: "drain", seam: "wake" });
      if (delivery.entries.length !== 2) throw new Error("Afterturn did not deliver both nudges");
      await nudges.send("lead", { type: "left_idle", by: "send" });
      await nudges.send("lead", { type: "send_ended" });
    }
    return ((performance.now() - started) * 1000) / cycles;
  };
}

function peer(data) {
  const bin = turnstoneBin() ?? fail("turnstone could not be installed. It needs Python 3.11.");
  const python = spawn(join(bin, "python3"), [join(root, "benches/nudge-peer.py")], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  python.stdin.write(`${JSON.stringify(data)}\n`);
  async function time(cycles) {
    python.stdin.write(`${cycles}\n`);
    return Number((await lines.next()).value ?? fail("turnstone's process ended early."));
  }
  return { time, end: () => python.stdin.end() };
}

for (const [name, size] of Object.entries(SIZES)) {
  const data = dataOf(size);
  const rows = data.lists.map((list) => JSON.parse(list).tasks);
  const turnstone = peer(data);
  const journalled = await ours(data, data.lists, memoryStore());
  const sides = [
    turnstone.time,
    await ours(data, data.lists),
    await ours(data, rows),
    // It is several times slower, and needs fewer cycles for a steady figure.
    (cycles) => journalled(cycles / 10),
  ];
  const times = sides.map(() => []);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [index, time] of sides.entries()) {
      const microseconds = await time(size.cycles);
      if (round >= 0) times[index].push(microseconds);
    }
  }
  turnstone.end();
  const [theirs, fromText, fromRows, withJournal] = times.map(median);
  report(`nudge_${name}_turnstone_us`, theirs);
  report(`nudge_${name}_us`, fromText);
  const ratios = times[0].map((time, round) => time / times[1][round]);
  report(`nudge_${name}_speedup`, median(ratios), { atLeast: 1 });
  report(`nudge_${name}_from_rows_us`, fromRows);
  report(`nudge_${name}_journalled_us`, withJournal);
}
