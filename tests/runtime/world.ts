// Real hosts over the built module, among agents, people and a store that misbehave to a plan.
import {
  createPostTasks,
  createWorkstreams,
  exportJournal,
  memoryStore,
  replay,
} from "../../web/node/entry.ts";
import { FAIL, PASS } from "../host/support.ts";
import { STORM_MS } from "./plan.ts";
import { Process, Timeline } from "./timeline.ts";

const POLICY = {
  checks: ["pytest"],
  notify: [{ url: "https://person.example/" }],
  post_task: { model: "m" },
};
/** As a command's, whose work reads as abandoned once it is overdue. */
const PLACE = "caller:run-1";
const CALM_MS = 30 * 60_000;
/** The faults that the plan causes, as hosts report them. */
const EXPECTED_ERRORS = ["store_failed", "read_failed"];

/** The world's own account of one workstream. */
class Job {
  tree = 0;
  isBroken = true;
  passedTrees = new Set();
  /** Messages that were stored, until the agent has finished a turn with them. */
  unheard = new Set();
  finishedTurn;
  statuses = new Set();
  latestTurn = 0;

  constructor(id) {
    this.id = id;
  }
}

export class World {
  timeline = new Timeline();
  store = memoryStore();
  hosts = [];
  jobs = new Map();
  /** Broken promises. Throwing one would only look like a fault to the host. */
  broken = [];
  trace = [];
  billed = new Set();
  told = new Set();
  outageEndsAt = 0;
  errands = 0;
  messages = 0;
  sends = 0;

  constructor(plan, tally) {
    this.plan = structuredClone(plan);
    this.tally = tally;
    this.calmAt = this.timeline.now + STORM_MS;
    // Alone and never ended, a host has no excuse for losing work.
    this.keepsItsWork =
      plan.hosts === 1 && !plan.incidents.some(({ kind }) => ["kill", "close"].includes(kind));
  }

  async run() {
    const { timeline, plan } = this;
    for (let slot = 0; slot < plan.hosts; slot++) await this.start(slot);
    for (let index = 0; index < plan.workstreams; index++) {
      this.jobs.set(`job-${index}`, new Job(`job-${index}`));
      this.write(`job-${index}`);
    }
    for (const incident of plan.incidents) timeline.after(incident.at, () => this.befall(incident));
    const lastIncident = Math.max(0, ...plan.incidents.map(({ at, ms }) => at + ms));
    await timeline.runUntil(timeline.now + lastIncident);
    await timeline.runUntil(this.calmAt + CALM_MS, () => this.isAtRest() && this.listenersAgree());

    this.expect(this.isAtRest(), "EverythingSettles");
    this.expect(this.listenersAgree(), "ListenersCatchUp");
    for (const { key } of this.records()) {
      for await (const { differs } of replay(exportJournal(this.store, key)))
        this.expect(!differs, `JournalsReplay: ${key}`);
    }
    if (this.broken.length > 0) throw new Error([...this.broken, ...this.trace].join("\n"));
  }

  expect(holds, promise) {
    if (holds) return;
    this.broken.push(promise);
    this.log(`BROKEN ${promise}`);
  }

  log(line) {
    this.trace.push(`${this.timeline.now - this.calmAt + STORM_MS} ms: ${line}`);
  }

  count(what) {
    this.log(what);
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }

  /** The plan's next fault of a kind, while there are faults. */
  next(kind) {
    return this.timeline.now < this.calmAt ? this.plan[kind].shift() : undefined;
  }

  records = (prefix = "") => this.store.list({ prefix, limit: 1000 }).items;

  isAtRest() {
    const places = [PLACE, `${PLACE}:notify`, `${PLACE}:post_task`];
    return (
      this.errands === 0 &&
      this.store.due(places, Infinity, 1).length === 0 &&
      this.records("workstream/").every(({ status }) => status === "done")
    );
  }

  listenersAgree = () =>
    this.hosts.every(({ seen }) => [...this.jobs.keys()].every((id) => seen.get(id) === "done"));

  async start(slot) {
    const process = new Process(this.timeline);
    const shared = {
      policy: POLICY,
      place: PLACE,
      clock: process,
      store: this.connect(process),
      onError: (error) => this.expect(EXPECTED_ERRORS.includes(error.code), `NoSurprise: ${error}`),
    };
    const callModel = (call) => this.callModel(process, call);
    const postTasks = await createPostTasks({ ...shared, callModel });
    const workstreams = await createWorkstreams({
      ...shared,
      postTasks,
      turn: (turn) => this.turn(process, turn),
      runCheck: (run) => this.runCheck(process, run),
      fingerprint: async ({ id }) => {
        await process.sleep(this.next("reads") ?? 0);
        return `tree-${this.jobs.get(id).tree}`;
      },
      notify: ({ notification }) => this.tell(notification),
    });
    const seen = new Map();
    workstreams.subscribe(({ id, status }) => seen.set(id, status));
    this.hosts[slot] = { process, workstreams, postTasks, seen };
  }

  befall({ kind, target, ms }) {
    const slot = target % this.hosts.length;
    const { process, workstreams, postTasks } = this.hosts[slot];
    const id = `job-${target % this.jobs.size}`;
    const restart = () => {
      if (process.isDead) return;
      process.isDead = true;
      this.errand(() => new Process(this.timeline).sleep(ms).then(() => this.start(slot)));
    };
    this.count(kind);
    if (kind === "message") this.write(id);
    if (kind === "sleep") for (const host of this.hosts) host.process.freeze(ms);
    if (kind === "freeze") process.freeze(ms);
    if (kind === "outage") this.outageEndsAt = this.timeline.now + ms;
    if (kind === "kill") restart();
    if (kind === "close") {
      process.schedule(
        () => Promise.all([workstreams.close(), postTasks.close()]).then(restart),
        0,
      );
    }
    if (kind === "pause") this.errand(() => this.send(id, { type: "pause" }));
  }

  /** The store as one process sees it. A request that has left is served, even if its sender dies. */
  connect(process) {
    const remote = (name) => {
      return (...args) =>
        new Promise((resolve, reject) => {
          const { fate = "answers", latency = 0, stall } = this.next("storeCalls") ?? {};
          const lose = () => process.schedule(() => reject(new Error("connection lost")), latency);
          if (fate !== "answers") this.count(`store ${fate}`);
          this.timeline.after(fate === "stalls" ? stall : latency, () => {
            if (fate === "fails" || this.timeline.now < this.outageEndsAt) return lose();
            const answer = this.store[name](...args);
            if (name === "commit" && answer) this.witness(args[0], args[2]);
            if (fate === "loses_answer") lose();
            else process.schedule(() => resolve(answer), latency);
          });
        });
    };
    const names = ["load", "commit", "journal", "list", "due"];
    return Object.fromEntries(names.map((name) => [name, remote(name)]));
  }

  witness(key, { record, entry }) {
    const job = this.jobs.get(key.replace("workstream/", ""));
    if (!entry) return;
    const { input, decision } = JSON.parse(entry.text);
    const { event } = input;
    const codes = decision.reasons.map(({ code }) => code);
    this.log(`${key} ${event?.type ?? input.type} → ${record.status} ${codes}`);
    if (!job) return;
    job.statuses.add(record.status);
    if (event?.type === "human_message") job.unheard.add(event.text);
    if (event?.type === "pause") {
      const away = new Process(this.timeline).sleep(20_000);
      this.errand(() => away.then(() => this.send(job.id, { type: "resume" })));
    }
    if (record.status !== "done") return;
    this.expect(job.passedTrees.has(job.tree), "DoneHasEvidence");
    this.expect(job.unheard.size === 0, `NothingLost: ${[...job.unheard]}`);
  }

  async turn(process, { id, turn, message, retry, signal }) {
    const job = this.jobs.get(id);
    const { act, ms } = this.next("turns") ?? { act: "fixes", ms: 500 };
    const isRepeat = retry && job.finishedTurn === turn - 1;
    this.expect(!(this.keepsItsWork && isRepeat), "NoTurnTwice");
    this.count(isRepeat ? "turn repeated" : "turn");
    job.latestTurn = Math.max(job.latestTurn, turn);
    await process.sleep(ms, signal).finally(() => {
      this.expect(!(this.keepsItsWork && signal.aborted), "LiveHostKeepsItsWork");
    });
    if (act === "crashes") throw new Error("the agent crashed");
    job.finishedTurn = turn;
    for (const text of job.unheard) if (message.includes(text)) job.unheard.delete(text);
    if (act === "asks") return "Which currency should I use?";
    // A host ends what an earlier turn left running before it starts the next.
    if (act !== "does_nothing" && turn === job.latestTurn) {
      job.tree++;
      job.isBroken = act === "breaks";
    }
    if (job.tree === 0) job.tree++;
    return "Done.";
  }

  async runCheck(process, { id, signal }) {
    const job = this.jobs.get(id);
    const { tree, isBroken } = job;
    const { fate, ms } = this.next("checks") ?? { fate: "runs", ms: 500 };
    await process.sleep(ms, signal);
    this.count(`check ${fate}`);
    if (fate === "throws") throw new Error("the runner is down");
    if (!isBroken) job.passedTrees.add(tree);
    return isBroken ? FAIL : PASS;
  }

  async callModel(process, { id, signal, onProcess, ...request }) {
    const bill = `${id} ${JSON.stringify(request)}`;
    this.expect(!this.billed.has(bill), `NothingPaidTwice: ${id}`);
    this.billed.add(bill);
    this.count("model call");
    await process.sleep(this.next("modelCalls") ?? 500, signal);
    return { text: "Mind the currency." };
  }

  /** People act only when they are told, so a hold that goes untold never settles. */
  tell({ id, workstream }) {
    if (this.told.has(id)) return;
    this.told.add(id);
    this.count("notification");
    this.write(workstream);
  }

  write(id) {
    const text = `[message ${++this.messages}]`;
    this.errand(() => this.send(id, { type: "human_message", text }).then(() => this.watch(id)));
  }

  /** Waits for the outcome, as `run` does. */
  watch(id) {
    const { process, workstreams } = this.hosts[0];
    const { statuses } = this.jobs.get(id);
    process.schedule(async () => {
      const summary = await workstreams.settled(id).catch(() => undefined);
      this.expect(!summary || statuses.has(summary.status), "NoFalseEnd");
    }, 0);
  }

  /** Tries each host in turn until one answers, as a client behind a load balancer would. */
  async send(id, event) {
    const eventId = `send-${++this.sends}`;
    const person = new Process(this.timeline);
    for (let attempt = this.sends; ; attempt++) {
      const { process, workstreams } = this.hosts[attempt % this.hosts.length];
      const sent = process.sleep(0).then(() => workstreams.send(id, event, { eventId }));
      const isSettled = sent.then(
        () => true,
        // A pause may make no sense by now.
        ({ code }) => code === "refused" && event.type === "pause",
      );
      if (await Promise.race([isSettled, person.sleep(10_000)])) return;
      await person.sleep(1_000);
    }
  }

  errand(work) {
    this.errands++;
    work().then(() => this.errands--);
  }
}
