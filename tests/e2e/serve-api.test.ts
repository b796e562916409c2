// The routes and a worker in this process, on a clock that the tests move.
import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { memoryStore } from "../../web/host/stores/memory.ts";
import { replay } from "../../web/node/entry.ts";
import { listen } from "../../web/node/server/app.ts";
import { shareOf } from "../../web/node/server/share.ts";
import { startWork } from "../../web/node/server/work.ts";
import { client, TOKEN } from "./serve-support.ts";
import { eventually } from "./support.ts";

const open = (title) => [{ id: 1, title, status: "pending" }];

async function server(policy = {}) {
  let now = Date.now();
  const context = { store: memoryStore(), dir: "/nowhere", policy, clock: { now: () => now } };
  // The second of two has no board. Its twin's share is its own too, once that is overdue.
  const work = await startWork(context, { index: 1, count: 2 });
  const http = await listen(context, { port: 0, token: TOKEN, notifyWorkers: () => {} });
  onTestFinished(() => http.close().then(work.close));
  const api = client(http.origin);
  async function skip(ms) {
    now += ms;
    await work.look();
  }
  const until = (probe) => eventually(() => skip(500).then(probe));
  return {
    ...api,
    ...context,
    skip,
    until,
    wake: (id) => until(async () => (await api.read(id)).wake),
  };
}

async function raw(origin, path, headers, chunks = []) {
  const sent = request(origin + path, { method: chunks.length ? "POST" : "GET", headers });
  sent.on("error", () => {});
  for (const chunk of chunks) sent.write(chunk);
  const [response] = await once(sent.end(), "response");
  const body = JSON.parse(Buffer.concat(await response.toArray()).toString());
  return [response.statusCode, body.error?.path];
}

const BEARER = { Authorization: `Bearer ${TOKEN}` };

test("everything under /api/ needs the token", async () => {
  const { origin } = await server();
  for (const path of ["/api/wakes", "/api/page/overview", "/api/none", "/%61pi/page/overview"]) {
    for (const headers of [{}, { Authorization: "Bearer wrong" }]) {
      expect(await raw(origin, `${path}?token=${TOKEN}`, headers)).toEqual([401, "Authorization"]);
    }
  }
  expect(await raw(origin, "/api/page/cards", {}, ["{}"])).toEqual([401, "Authorization"]);
});

test("a foreign Host or Origin is refused, even with the token", async () => {
  const { origin } = await server();
  const asking = (headers, path = "/api/page/overview") =>
    raw(origin, path, { ...BEARER, ...headers });
  expect(await asking({ Host: "localhost.example.invalid" })).toEqual([403, "Host"]);
  expect(await asking({ Host: "example.invalid" }, "/")).toEqual([403, "Host"]);
  for (const Origin of ["http://example.invalid", "null", "http://127.0.0.1:1"]) {
    expect(await asking({ Origin })).toEqual([403, "Origin"]);
  }
  expect((await asking({ Origin: origin }))[0]).toBe(200);
  expect((await asking({ Host: "localhost:9", Origin: "http://localhost:9" }))[0]).toBe(200);
});

test("a large body gets 413, whether or not it states its length", async () => {
  const { origin } = await server();
  const body = "x".repeat((1 << 20) + 1);
  for (const headers of [BEARER, { ...BEARER, "Content-Length": body.length }]) {
    expect(await raw(origin, "/api/workstreams/a/events", headers, [body])).toEqual([413, "body"]);
  }
});

test("a malformed request gets a 400 that names the field, and stores nothing", async () => {
  const { api, origin, store } = await server();
  const event = { type: "human_message", text: "Go" };
  const events = "/workstreams/a/events";
  const choice = { request_id: "r", decision_id: "model_wait:a:1", revision: 1, action: "retry" };
  for (const [field, path, body] of [
    ["body", events, []],
    ["event", events, {}],
    ["event.type", events, { event: { type: "dance" } }],
    ["event.text", events, { event: { ...event, text: 7 } }],
    ["tasks[0].status", events, { event, tasks: [{ status: "maybe" }] }],
    ["children[0].ws_id", events, { event, children: [{ state: "running" }] }],
    ["id", "/workstreams/a%00/events", { event }],
    ["event.turn", events, { event: { type: "turn_acknowledged", turn: "1" } }],
    ["revision", "/post-tasks/a/decisions", { ...choice, revision: 0 }],
    ["model", "/post-tasks/a/decisions", { ...choice, action: "switch" }],
    ["limit", "/page/overview?limit=many"],
    ["title", "/page/cards", { title: " " }],
    // No request can supply a command line.
    ["checks", events, { event, checks: ["true"] }],
    ["gate", events, { event, gate: { checks: ["true"] } }],
    ["event.checks", events, { event: { ...event, checks: ["true"] } }],
    ["command", "/page/cards", { title: "Go", command: "true" }],
    ["command", "/page/workstreams/a/steer", { action: "resume", command: "true" }],
  ]) {
    expect(await api(path, body)).toMatchObject({ status: 400, body: { error: { path: field } } });
  }
  expect(await raw(origin, `/api${events}`, BEARER, ["{"])).toEqual([400, "body"]);
  const resuming = { ...BEARER, "Last-Event-ID": "7" };
  expect(await raw(origin, "/api/wakes", resuming)).toEqual([400, "Last-Event-ID"]);
  expect((await api("/post-tasks/a/decisions", choice)).status).toBe(404);
  expect((await store.list({ limit: 9 })).items).toEqual([]);
});

test("a repeated or refused event leaves newer lists alone, and the journal replays", async () => {
  const { begin, post, end, wake, origin } = await server();
  const id = "a/b c";
  await begin(id, { event_id: "first", tasks: open("Old") });
  await wake(id);
  await post(id, { type: "tasks_changed" }, { tasks: open("New") });
  const again = await begin(id, { event_id: "first", tasks: open("Old") });
  expect(again.body.reasons).toMatchObject([{ code: "repeated_event" }]);
  expect((await end(id, 9, { tasks: [] })).status).toBe(409);
  expect((await end(id, 1)).body.outcome).toBe("continue");
  expect((await wake(id)).message).toContain("New");

  const address = `${origin}/api/page/workstreams/${encodeURIComponent(id)}/export`;
  const lines = (await (await fetch(address, { headers: BEARER })).text()).trim().split("\n");
  const differs = [];
  for await (const replayed of replay(lines)) differs.push(replayed.differs);
  expect(differs).toEqual(lines.map(() => false));
});

test("a parent waits for its posted children, and is woken when they stop", async () => {
  const { begin, post, end, wake, ack, read, skip } = await server();
  const children = (state) => ({ children: [{ ws_id: "kid", state }] });
  await begin("a");
  await end("a", (await wake("a")).turn, children("running"));
  const { turn } = await wake("a");
  await ack("a", turn);
  expect((await end("a", turn)).body.outcome).toBe("wait");
  await skip(40_000);
  expect((await read("a")).status).toBe("waiting");
  await post("a", { type: "tasks_changed" }, children("idle"));
  expect((await wake("a")).message).toContain("kid has stopped");
});

test("wakes resume by id, and one that is acknowledged or superseded is not offered", async () => {
  const { begin, post, wake, ack, listen } = await server();
  const woken = (id) => begin(id).then(() => wake(id));
  const names = async (events) => {
    await eventually(() => events.at(-1)?.data.workstream === "z");
    return events.map(({ data }) => data.workstream);
  };
  const first = await listen("/wakes");
  await woken("a");
  const { id } = await eventually(() => first[0]);
  for (const name of ["b", "c", "d", "z"]) await woken(name);
  await ack("b", 1);
  await post("c", { type: "interrupt" });
  expect((await ack("c", 1)).status).toBe(409);
  expect((await ack("d", 2)).status).toBe(409);

  expect(await names(await listen("/wakes", { "Last-Event-ID": id }))).toEqual(["d", "z"]);
  expect(await names(await listen("/wakes"))).toEqual(["a", "d", "z"]);
  expect(await names(await listen("/wakes?prefix=z"))).toEqual(["z"]);
});

test("of two harnesses one takes the turn, and it can ask again if the answer is lost", async () => {
  const { begin, wake, ack } = await server();
  await begin("a").then(() => wake("a"));
  const both = () =>
    Promise.all(["one", "two"].map(async (harness) => (await ack("a", 1, harness)).status));
  const answers = await both();
  expect(answers.toSorted()).toEqual([200, 409]);
  expect(await both()).toEqual(answers);
});

test("a pause from the page withdraws a wake, and a resume offers its message again", async () => {
  const { begin, end, wake, ack, read, steer } = await server();
  await begin("a", { tasks: open("Read the rows") }).then(() => wake("a"));
  await end("a", 1).then(() => wake("a"));
  expect((await steer("a", { action: "pause" })).body.status).toBe("paused");
  expect((await read("a")).wake).toBeNull();
  expect((await ack("a", 2)).status).toBe(409);
  await steer("a", { action: "resume" });
  expect((await wake("a")).message).toContain("Read the rows");
});

test("a damaged record needs a person, and hides no other row or wake", async () => {
  const { begin, wake, api, listen, store } = await server();
  const record = { state: "{", status: "working", summary: "{", due: [] };
  await store.commit("workstream/broken", 0, { record });
  await begin("sound").then(() => wake("sound"));
  expect((await api("/page/overview")).body.rows).toMatchObject([
    { id: "broken", status: "needs_human", reasons: [{ code: "read_failed" }] },
    { id: "sound" },
  ]);
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const wakes = await listen("/wakes");
  expect((await eventually(() => wakes[0])).data.workstream).toBe("sound");
  expect(logged).toHaveBeenCalledWith(expect.stringContaining("workstream/broken"));
});

test("a wake that nobody takes is offered again, and then calls a person", async () => {
  const { begin, wake, ack, read, skip, until } = await server({ workstream: { max_failures: 2 } });
  for (const id of ["taken", "left"]) await begin(id).then(() => wake(id));
  await ack("taken", 1);
  await skip(65_000);
  expect((await ack("left", 1)).status).toBe(409);
  const again = await wake("left");
  expect(again).toMatchObject({ turn: 2, message: expect.stringContaining("Work on left") });
  await skip(65_000);
  await until(async () => (await read("left")).status === "needs_human");
  expect((await read("left")).reasons.at(-1).message).toContain("no harness acknowledged");
  expect(await read("taken")).toMatchObject({ status: "working", turns: 1 });
});

test("the overview is bounded, filtered and live, with those that need a person first", async () => {
  const { begin, post, wake, api, listen, steer } = await server();
  const live = await listen("/page/live?limit=2");
  const shown = () => live.findLast(({ event }) => event === "overview")?.data;
  await eventually(shown);
  await begin("asks").then(() => wake("asks"));
  await post("asks", { type: "turn_ended", text: "BLOCKED: no password" });
  for (const id of ["one", "two"]) await begin(id);
  await eventually(() => shown().matching === 3);
  expect(shown().rows.map(({ status }) => status)).toEqual(["needs_human", "working"]);
  expect(shown().counts).toMatchObject({ needs_human: 1, working: 2, done: 0 });
  await eventually(() => live.some(({ data }) => data.keys?.includes("workstream/two")));
  expect((await api("/page/overview?q=PASSWORD")).body.rows).toMatchObject([{ id: "asks" }]);

  await steer("asks", { action: "interject", text: "It is in the safe" });
  expect((await wake("asks")).message).toContain("It is in the safe");
  const journal = async (query) => (await api(`/page/workstreams/asks/journal?${query}`)).body;
  const { seq } = (await api("/page/workstreams/asks")).body;
  expect(await journal("limit=1")).toMatchObject({ entries: [{ seq: 1 }], more: true });
  expect(await journal(`after=${seq - 1}`)).toMatchObject({ entries: [{ seq }], more: false });
});

test("workers split what is due, and an idle one takes what is long overdue", async () => {
  const store = memoryStore();
  const record = { state: "", status: "", summary: "", due: [{ place: "any", at: 5, since: 0 }] };
  const due = (index, now) => shareOf(store, { index, count: 3 }, ["any"]).due(["any"], now, 99);
  const counts = async (now) => Promise.all([0, 1, 2].map(async (n) => (await due(n, now)).length));
  await store.commit("0", 0, { record });
  expect((await counts(5)).sort()).toEqual([0, 0, 1]);
  expect(await counts(9_000)).toEqual([1, 1, 1]);
  for (let key = 1; key < 30; key++) await store.commit(`${key}`, 0, { record });
  const shares = await counts(9_000);
  expect(shares).not.toContain(0);
  expect(shares[0] + shares[1] + shares[2]).toBe(30);
});

test("a secret is stored from none of a harness's events or task titles", async () => {
  const secret = "made-up-token-1";
  vi.stubEnv("DEPLOY_TOKEN", secret);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { post, store } = await server();
  for (const event of [
    { type: "human_message", text: secret },
    { type: "news", kind: "ci", text: secret },
    { type: "tool_used", kind: "edit", command: secret },
    { type: "child_started", child: "b" },
    { type: "child_ended", child: "b", result: secret },
  ]) {
    expect((await post("a", event, { tasks: open(secret) })).status).toBe(200);
  }
  const stored = JSON.stringify([store.load("workstream/a"), store.journal("workstream/a", 0, 99)]);
  expect(stored).toContain("[key]");
  expect(stored).not.toContain(secret);
});

test("the echo of a wake that holds a secret's value is not a person's message", async () => {
  const { begin, wake, ack, end, post } = await server();
  await begin("a", { tasks: open("Add unit-tests") });
  await ack("a", (await wake("a")).turn);
  await end("a", 1);
  const { message } = await wake("a");
  expect(message).toContain("unit-tests");
  vi.stubEnv("CACHE_KEY", "unit-tests");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { body } = await post("a", { type: "human_message", text: message, delivered: true });
  expect(body.reasons[0].code).toBe("nothing_to_do");
});
