import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import { policyFile } from "./board-support.ts";
import { KEY, modelServer, REFLECTION, refuses, says } from "./model-server.ts";
import { serve, TOKEN } from "./serve-support.ts";
import { agent, eventually, isAlive, project } from "./support.ts";

const HARNESS = fileURLToPath(new URL("../../examples/harness.py", import.meta.url));
const WITH_KEY = { OPENAI_API_KEY: KEY };

test("the Python harness is woken until its tasks are done, and the page needs no token", async () => {
  const here = project();
  const { url, origin, child, ended } = await serve(here, { AFTERTURN_TOKEN: "" });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  const { stdout } = await promisify(execFile)("python3", ["-S", HARNESS, url]);
  expect(stdout).toMatch(/Turn 1: Write the parser.*Turn 2: .*Read the rows.*done after 2 turns/s);

  const page = await fetch(origin);
  expect(await page.text()).toContain("<script");
  const policy = page.headers.get("Content-Security-Policy");
  expect(policy).toContain("default-src 'none'");
  expect(policy.match(/'[\w-]*unsafe[\w-]*'/g)).toEqual(["'wasm-unsafe-eval'"]);
  expect((await fetch(`${origin}/..%2f..%2fpackage.json`)).status).toBe(404);

  const second = await here.afterturn("serve", "--port", new URL(origin).port);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining("--port") });
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

test("bad options are refused by name", async () => {
  const here = project();
  expect((await here.afterturn("serve", "--workers", "-1")).stderr).toContain("--workers");
  const weak = await here.start(["serve", "--port", "0"], { AFTERTURN_TOKEN: "short" }).ended;
  expect(weak).toMatchObject({ code: 2, stderr: expect.stringContaining("AFTERTURN_TOKEN") });
  here.write({ "afterturn.yaml": "workstream: {max_wake: 3}" });
  const misspelt = await here.afterturn("serve", "--port", "0");
  expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining("max_wake") });
});

test("a wake survives kill -9, and this folder's checks hold until a repin, and see no token", async () => {
  const checks = ['env > "$NOTES/env"; test -f made'];
  const here = project({ "afterturn.yaml": JSON.stringify({ checks }) });
  const first = await serve(here);
  await first.begin("a", { gate: true });
  const wake = await first.wake("a");
  const before = await first.listen("/wakes");
  const { id } = await eventually(() => before[0]);
  await first.begin("b").then(() => first.wake("b"));
  first.child.kill("SIGKILL");
  await first.ended;

  here.write({ "afterturn.yaml": JSON.stringify({ checks: ["true"] }) });
  const server = await serve(here);
  const resumed = await server.listen("/wakes", { "Last-Event-ID": id });
  expect((await eventually(() => resumed[0])).data.workstream).toBe("b");
  const wakes = await server.listen("/wakes");
  expect((await eventually(() => wakes[0])).data).toEqual(wake);
  expect((await server.ack("a", 1)).status).toBe(200);
  expect((await server.end("a", 1, { gate: false })).body.error.path).toBe("gate");
  here.write({ other: "" });
  await server.end("a", 1);
  expect((await server.wake("a")).message).toContain("test -f made");
  await server.steer("a", { action: "resume", repin: true });
  await server.end("a", 2);
  await server.reaches("a", "done");
  expect(here.note("env")).toContain("AFTERTURN_HOME");
  expect(here.note("env")).not.toContain(TOKEN);
});

test("a worker that dies during a check is replaced, and the check is ended and rerun", async () => {
  const hangsOnce = 'test -f "$NOTES/pid" || { echo $$ > "$NOTES/pid"; exec sleep 600; }';
  const policy = { checks: [hangsOnce], gate: { baseline: false } };
  const here = project({ "afterturn.yaml": JSON.stringify(policy) });
  const fault = join(here.notes, "fault.cjs");
  writeFileSync(
    fault,
    `const { rmSync, existsSync } = require("node:fs");
    const order = process.env.NOTES + "/die";
    // The replacement lives a minute ahead, so the dead worker's lease has run out.
    const { now } = Date;
    if (existsSync(process.env.NOTES + "/pid")) Date.now = () => now() + 60_000;
    if (!require("node:worker_threads").isMainThread) setInterval(() => {
      if (!existsSync(order)) return;
      rmSync(order);
      throw new Error("a made-up fault");
    }, 20);`,
  );
  const server = await serve(here, { NODE_OPTIONS: `--require=${fault}` }, ["--workers", "1"]);
  await server.begin("a", { gate: true }).then(() => server.wake("a"));
  here.write({ made: "" });
  await server.end("a", 1);
  const pid = await here.noted("pid");
  const store = sqliteStore(join(here.home, "afterturn.db"));
  onTestFinished(() => store.close());
  await eventually(async () => (await store.load("workstream/a")).state.includes(`"pid":${pid}`));
  writeFileSync(join(here.notes, "die"), "");
  await server.reaches("a", "done");
  expect(server.printed.stderr).toContain("worker 1 has died");
  expect(isAlive(pid)).toBe(false);
});

test("a worker adopts another folder's exited run, with its pinned checks, and SIGTERM drains", async () => {
  const here = project({ "afterturn.yaml": "checks: [test -f made]" });
  const script = `case $AFTERTURN_TURN in
    1) echo 'checks: ["true"]' > afterturn.yaml; echo 'BLOCKED: which name?';;
    2) touch wrong;;
    *) echo started > "$NOTES/last"; until test -f "$NOTES/go"; do sleep 0.05; done; touch made;;
  esac`;
  const elsewhere = project();
  const server = await serve(elsewhere, { AFTERTURN_HOME: here.home, NOTES: here.notes });
  const live = await server.listen("/page/live");
  const { workstream: id } = (
    await here.afterturn("run", "Make", "--json", ...agent(script))
  ).last();
  await eventually(() => live.some(({ data }) => data.rows?.[0]?.status === "needs_human"));
  expect((await server.begin(id)).status).toBe(409);

  const { body } = await server.steer(id, { action: "resume", text: "Call it made" });
  expect(body.note).toContain("repin");
  await here.noted("last");
  expect(here.note("prompt-2")).toContain("Call it made");
  expect(here.note("prompt-3")).toContain("test -f made");

  server.child.kill("SIGTERM");
  await eventually(() => server.read(id).then(() => false, Boolean));
  writeFileSync(join(here.notes, "go"), "");
  expect(await server.ended).toMatchObject({ code: 0, stderr: "" });
  expect(here.read("made")).toBe("");
});

test("a run whose agent the server cannot find is refused, with what to type", async () => {
  const here = project({ "agent.sh": "#!/bin/sh\necho 'BLOCKED: why?'" });
  await promisify(execFile)("chmod", ["+x", join(here.root, "agent.sh")]);
  const env = { PATH: `${here.root}:${process.env.PATH}` };
  const run = here.start(["run", "Go", "--check", "true", "--json", "--", "agent.sh"], env);
  const { workstream: id } = (await run.ended).last();
  const server = await serve(here);
  const { status, body } = await server.steer(id, { action: "resume" });
  expect(status).toBe(409);
  expect(body.error.message).toContain(`afterturn resume ${id}`);
  expect((await server.read(id)).status).toBe("needs_human");
});

test("the model wait of an exited run is decided over HTTP, and goes on in its folder", async () => {
  const { base_url, requests } = await modelServer(
    [refuses(401), says(REFLECTION)],
    onTestFinished,
  );
  const here = project({
    "afterturn.yaml": JSON.stringify({ post_task: { model: "m", base_url } }),
  });
  const run = ["run", "Make", "--check", "test -f made", "--json", ...agent("touch made")];
  const { workstream } = (await here.start(run, WITH_KEY).ended).last();
  const { api } = await serve(project(), { AFTERTURN_HOME: here.home });
  const work = async () => (await api(`/page/workstreams/${workstream}`)).body.post_tasks[0];
  const { id, waits } = await work();
  const { decision_id, revision } = waits[0];
  async function decide(more) {
    const choice = { request_id: "r", decision_id, revision, action: "switch", model: "other" };
    const { status, body } = await api(`/post-tasks/${id}/decisions`, { ...choice, ...more });
    return [status, body.note ?? body.reason];
  }
  expect(await decide({ decision_id: "model_wait:x" })).toEqual([404, "model_wait_not_found"]);
  expect(await decide({ revision: revision + 1 })).toEqual([409, "stale_model_wait"]);
  expect(await decide({})).toEqual([202, expect.stringContaining(`runs in ${here.root}`)]);
  expect(await decide({})).toEqual([200, null]);
  expect(await decide({ model: "third" })).toEqual([409, "request_id_conflict"]);
  expect(await decide({ request_id: "s" })).toEqual([409, "model_wait_action_pending"]);
  const own = await serve(here, WITH_KEY);
  await eventually(async () => (await work()).post_task_synthesis === "completed");
  expect(requests.map(({ model }) => model)).toEqual(["m", "other"]);
  expect(await decide({})).toEqual([409, "task_not_live"]);
  expect((await own.api("/page/backlog")).body.items).toMatchObject([
    { summary: "Test negative inputs first" },
  ]);
});

test("a card is added, resumed, reviewed and reflected on, and the key stays hidden", async () => {
  const { base_url } = await modelServer([says(REFLECTION)], onTestFinished);
  const coder = `echo "It is $OPENAI_API_KEY"
    if test $AFTERTURN_TURN = 1; then echo 'BLOCKED: may I?'; else touch made; fi`;
  const here = project(policyFile({ coder, post_task: { model: "m", base_url } }));
  const { api } = await serve(here, WITH_KEY);
  const board = async () => (await api("/page/board")).body;
  const reaches = (status) => eventually(async () => (await board()).chains[0].status === status);
  expect(await board()).toEqual({ dir: here.root, agents: ["coder", "reviewer"], chains: [] });
  const { id } = (await api("/page/cards", { title: "Make the file" })).body;
  await reaches("blocked");
  expect((await api("/page/cards/none/resume", {})).status).toBe(404);
  await api(`/page/cards/${id}/resume`, { text: "You may" });
  await reaches("ready");

  const postTasks = async (card) => (await api(`/page/workstreams/${card}`)).body.post_tasks;
  await eventually(async () => (await postTasks(id))[0].post_task_synthesis === "completed");
  expect(await postTasks((await board()).chains[0].cards[1].id)).toEqual([]);
  const journal = JSON.stringify(await api(`/page/workstreams/${id}/journal`));
  expect(journal).toContain("It is [key]");
  expect(journal).not.toContain(KEY);
});

test("a model that is set while the server runs reflects on the next card", async () => {
  const { base_url, requests } = await modelServer([says(REFLECTION)], onTestFinished);
  const coder = "if test $AFTERTURN_TURN = 1; then echo 'BLOCKED: may I?'; else touch made; fi";
  const here = project(policyFile({ coder }));
  const { api } = await serve(here, WITH_KEY);
  const { id } = (await api("/page/cards", { title: "Make the file" })).body;
  await eventually(async () => (await api("/page/board")).body.chains[0].status === "blocked");
  here.write(policyFile({ coder, post_task: { model: "late", base_url } }));
  await api(`/page/cards/${id}/resume`, { text: "You may" });
  expect((await eventually(() => requests[0])).model).toBe("late");
});
