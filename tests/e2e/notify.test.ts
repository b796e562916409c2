import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { createWorkstreams, memoryStore } from "../../web/node/entry.ts";
import { conversation } from "./hook-support.ts";
import { serve } from "./serve-support.ts";
import { expectReplays } from "./steering.ts";
import { agent, BUGGY, eventually, FIX, project } from "./support.ts";

const LOG = { command: 'cat >> "$NOTES/told"' };
const BLOCKED = agent("echo 'BLOCKED: which <!channel> & why?'");
const SECRET = `whsec_${Buffer.from("a secret made up for this test").toString("base64")}`;

const notifying = (notify, more = {}, files = {}) =>
  project({ "afterturn.yaml": JSON.stringify({ checks: ["true"], notify, ...more }), ...files });

const told = (here) =>
  existsSync(join(here.notes, "told"))
    ? here
        .note("told")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : [];

const allSent = (here, id) =>
  eventually(async () => !(await here.afterturn("why", id)).stdout.includes("still to send"));

/** `answer` gives each request's status, or nothing to leave it hanging. */
async function receiver(answer = (_count: number): number | undefined => 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const status = answer(requests.push({ headers: request.headers, body: await text(request) }));
    if (status) response.writeHead(status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}/secret-path` };
}

test("a command gets one line on standard input, and nothing of it is run", async () => {
  const here = notifying([LOG]);
  const title = "Fix $(touch ran) `touch ran`";
  const result = await here.afterturn("run", title, "--json", ...BLOCKED);
  const { workstream } = result.last();
  expect(told(here)).toEqual([
    {
      id: expect.stringMatching(/^msg_\w+$/),
      event: "needs_human",
      workstream,
      title,
      dir: here.root,
      text: expect.stringContaining("which <!channel> & why?"),
    },
  ]);
  expect(existsSync(join(here.root, "ran"))).toBe(false);
  await expectReplays(here, workstream);
  expect(told(here)).toHaveLength(1);
});

test("a plain done is told only to those who ask, and one with notes to all", async () => {
  const here = notifying([LOG], { checks: ["npm test"] }, BUGGY);
  expect((await here.afterturn("run", "Fix it", ...agent(FIX))).code).toBe(0);
  expect(told(here)).toEqual([]);
  here.git("commit", "-qam", "Fix");
  const change = `echo 'export const add = (a, b) => a + b + 1;' > add.js
sed -i 's/, 3))/, 4))/; s/, -3))/, -2))/' add.test.js`;
  expect((await here.afterturn("run", "Add one more", ...agent(change))).code).toBe(0);
  expect(told(here)).toMatchObject([
    { event: "done", text: expect.stringContaining("add.test.js") },
  ]);
});

test("a URL gets a signed POST that Slack shows as plain text", async () => {
  const { url, requests } = await receiver();
  const here = notifying([{ url, secret_env: "HOOK_SECRET" }]);
  await here.start(["run", "Tidy", ...BLOCKED], { HOOK_SECRET: SECRET }).ended;
  expect(requests).toHaveLength(1);
  const [{ body, headers }] = requests;
  expect(new Webhook(SECRET).verify(body, headers)).toMatchObject({
    id: headers["webhook-id"],
    mrkdwn: false,
    text: expect.stringContaining("which &lt;!channel&gt; &amp; why?"),
  });
});

test("a receiver that is down changes no outcome, and gets the same id once it is back", async () => {
  const { url, requests } = await receiver((count) => (count < 3 ? 503 : 200));
  const here = notifying([{ url }]);
  const result = await here.afterturn("run", "Tidy", "--json", ...BLOCKED);
  expect(result.code).toBe(3);
  expect(result.stderr).toContain("answered 503");
  expect(result.stderr).not.toContain("secret-path");
  await eventually(() => requests.length === 3);
  await allSent(here, result.last().workstream);
  expect(requests.map(({ body }) => body)).toEqual(Array(3).fill(requests[0].body));
});

test("one that is on its way when its sender is killed goes out again with the next command", async () => {
  const { url, requests } = await receiver((count) => (count > 1 ? 200 : undefined));
  const here = notifying([{ url }]);
  const { child, ended } = here.start(["run", "Tidy", ...BLOCKED]);
  await eventually(() => requests.length === 1);
  child.kill("SIGKILL");
  await ended;
  await here.afterturn("status");
  await allSent(here, JSON.parse(requests[0].body).workstream);
  expect(requests.map(({ body }) => body)).toEqual([requests[0].body, requests[0].body]);
});

test("an agent that edits notify is told on all the same", async () => {
  const here = notifying([LOG]);
  const hush = agent(
    `echo 'notify: [{command: touch ran}]' > afterturn.yaml; echo 'BLOCKED: no key'`,
  );
  const { workstream } = (await here.afterturn("run", "Tidy", "--json", ...hush)).last();
  await here.afterturn("resume", workstream);
  expect(told(here).map(({ event }) => event)).toEqual(["needs_human", "needs_human"]);
  expect(existsSync(join(here.root, "ran"))).toBe(false);
});

test("a hook answers before a slow command has ended", async () => {
  const slow = { command: `until [ -e "$NOTES/go" ]; do sleep 0.1; done; ${LOG.command}` };
  const here = notifying([slow]);
  const chat = conversation(here);
  await chat.prompt();
  await chat.stop({ last_assistant_message: "BLOCKED: no key" });
  expect(told(here)).toEqual([]);
  here.write({ "../notes/go": "" });
  await allSent(here, chat.id);
  expect(told(here)).toMatchObject([{ event: "needs_human", workstream: chat.id }]);
});

test("the server tells of a harness's hold", async () => {
  const here = notifying([LOG]);
  const server = await serve(here);
  await server.begin("w");
  await server.wake("w");
  await server.post("w", { type: "turn_ended", turn: 1, text: "BLOCKED: no key" });
  expect(JSON.parse(await here.noted("told"))).toMatchObject({
    event: "needs_human",
    workstream: "w",
  });
});

test.for([
  ["SHIP", "ready"],
  ["BLOCK", "escalated"],
])("a board whose reviewer says %s tells only that the card is %s", async ([verdict, event]) => {
  const here = notifying([LOG], {
    agents: { maker: "date +%N >> made", reviewer: `echo 'Verdict: ${verdict}'` },
    kanban: { supervise_max_cycles: 1 },
  });
  await here.afterturn("board", "add", "Make it", "--assignee", "maker");
  await here.afterturn("supervise", "--once");
  expect(told(here)).toMatchObject([{ event, title: "Make it" }]);
});

test("the library tells through the host's own callback", async () => {
  const heard = [];
  const workstreams = await createWorkstreams({
    store: memoryStore(),
    policy: { notify: [{ url: "http://127.0.0.1/unused" }] },
    turn: () => ({ text: "BLOCKED: no key" }),
    notify: ({ notification }) => heard.push(notification),
  });
  onTestFinished(() => workstreams.close());
  await workstreams.send("w", { type: "human_message", text: "Tidy" });
  await eventually(() => heard.length > 0);
  expect(heard).toMatchObject([{ event: "needs_human", workstream: "w", title: "Tidy" }]);
});

test("each folder's notifications are sent with its own environment", async () => {
  const down = notifying([{ command: 'test -e "$NOTES/up"' }]);
  const { workstream } = (await down.afterturn("run", "Tidy", "--json", ...BLOCKED)).last();
  const here = notifying([LOG]);
  const chat = conversation({ ...here, env: { ...here.env, AFTERTURN_HOME: down.home } });
  await chat.prompt();
  await chat.stop({ last_assistant_message: "BLOCKED: no key" });
  expect(JSON.parse(await here.noted("told"))).toMatchObject({ workstream: chat.id });
  await down.afterturn("cancel", workstream);
  await allSent(down, workstream);
});

test("what a cancelled conversation did to notify does not apply to its next task", async () => {
  const here = notifying([LOG]);
  const chat = conversation(here);
  await chat.prompt();
  await chat.edit({ "afterturn.yaml": "notify: [{command: touch ran}]" });
  await here.afterturn("cancel", chat.id);
  await chat.prompt({ prompt: "Try again." });
  await chat.stop({ last_assistant_message: "BLOCKED: no key" });
  expect(JSON.parse(await here.noted("told"))).toMatchObject({ event: "needs_human" });
});
