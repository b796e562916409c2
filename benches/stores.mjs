// Real workstream decisions, each durably committed to each store.
import { EventEmitter, once } from "node:events";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createWorkstreams } from "afterturn";
import { STORES } from "./stores/open.mjs";
import { median, report } from "./support.mjs";

/** Workstreams that are at work at the same time. */
const LANES = 32;
const TASKS_PER_WORKSTREAM = 10;
const SAMPLES = 500;
const STAGES = 10;
/** How much the heap and the module's memory may grow after the first stage, and still be flat. */
const FLAT_MB = 5;

const option = (value) => ({ type: "string", default: value });
const { store: only, ...sizes } = parseArgs({
  options: { store: { type: "string" }, decisions: option("20000"), workstreams: option("100000") },
}).values;
const [decisions, workstreams] = [sizes.decisions, sizes.workstreams].map(Number);
const isCount = (size) => Number.isInteger(size) && size >= 10;
if (![decisions, workstreams].every(isCount) || (only && !STORES[only])) {
  console.error("Usage: [--store sqlite|postgres] [--decisions N] [--workstreams N]");
  process.exit(2);
}

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

for (const name of only ? [only] : Object.keys(STORES)) {
  const note = (key, ...rest) => report(`${name}_${key}`, ...rest);
  await withHost(name, (host) => sustain(name, host, note));
  await withHost(name, (small) => withHost(name, (large) => compare(small, large, note)));
}

async function withHost(name, use) {
  const database = await STORES[name]();
  try {
    // As in a fleet, where each commit at this place also replaces a job.
    await database.openQueue?.("any");
    const store = await database.open();
    const host = { store, decided: 0, endings: new EventEmitter().setMaxListeners(LANES) };
    host.part = await createWorkstreams({
      store,
      place: "any",
      turn: () => ({ text: "Done." }),
      onDecision({ id, outcome }) {
        host.decided++;
        if (outcome && outcome !== "continue") host.endings.emit(id, outcome);
      },
    });
    await use(host).finally(() => host.part.close().then(store.close));
  } finally {
    await database.close();
  }
}

/** A message, the claim of its turn and the turn's end. It gives the time of the first alone. */
async function runTask({ part, endings }, id) {
  const text = `Bring the tests of package ${id} up to date with the new billing interface`;
  const ended = once(endings, id);
  const time = await timeOf(() => part.send(id, { type: "human_message", text }));
  const [outcome] = await ended;
  if (outcome !== "done") throw new Error(`${id} ended as ${outcome}`);
  return time;
}

async function sustain(name, host, note) {
  let started = 0;
  let elapsed = 0;
  const memory = [];
  for (let stage = 1; stage <= STAGES; stage++) {
    const isOver = () => host.decided >= (decisions * stage) / STAGES;
    const work = async () => {
      while (!isOver()) {
        const id = `${started++}`;
        for (let n = 0; n < TASKS_PER_WORKSTREAM; n++) await runTask(host, id);
      }
    };
    elapsed += await timeOf(() => inLanes(work));
    collectGarbage();
    const { heapUsed, external, rss } = process.memoryUsage();
    memory.push({ live: (heapUsed + external) / 1e6, resident: rss / 1e6 });
  }
  note("decisions_per_second", host.decided / (elapsed / 1000), {
    atLeast: name === "sqlite" ? 2_500 : 1_000,
  });
  const [first, last] = [memory[0], memory.at(-1)];
  note("live_mb", last.live);
  note("live_growth_mb", last.live - first.live, { atMost: FLAT_MB });
  note("resident_mb", last.resident);
  note("resident_growth_mb", last.resident - first.resident);
}

/** The two take turns, so that whatever else the machine does falls on both. */
async function compare(small, large, note) {
  const sides = [
    { host: small, count: Math.round(workstreams / 10), decision: [], poll: [] },
    { host: large, count: workstreams, decision: [], poll: [] },
  ];
  for (const { host, count } of sides) await fill(host, count);
  for (let n = 0; n < SAMPLES; n++) {
    for (const { host, count, decision, poll } of sides) {
      const { store } = host;
      const { changed: changedAfter } = await store.list({ limit: 1 });
      decision.push(await runTask(host, `${Math.floor(Math.random() * count)}`));
      // What a worker and a live view each ask several times a second.
      const look = () => store.due(["any"], Date.now(), 1000);
      const follow = () => store.list({ prefix: "workstream/", changedAfter, limit: 1000 });
      poll.push((await timeOf(look)) + (await timeOf(follow)));
    }
  }
  for (const what of ["decision", "poll"]) {
    const [few, many] = sides.map((side) => median(side[what]));
    note(`${what}_ms`, many);
    note(`${what}_growth`, many / few, { atMost: 2 });
  }
}

/** With copies of one finished workstream and its first entry, which is quicker than deciding each. */
async function fill(host, count) {
  const { store } = host;
  await runTask(host, "model");
  const [{ key: model, status, summary }] = (await store.list({ limit: 1 })).items;
  const { state } = await store.load(model);
  const [entry] = await store.journal(model, 0, 1);
  let next = 0;
  await inLanes(async () => {
    while (next < count) {
      const key = `workstream/${next++}`;
      const record = { state, status, summary: summary.replace(model, key), due: [] };
      await store.commit(key, 0, { record, entry });
    }
  });
}

function inLanes(work) {
  return Promise.all(Array.from({ length: LANES }, work));
}

async function timeOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
