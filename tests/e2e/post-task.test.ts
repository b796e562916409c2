import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { chatLog } from "../../web/host/chat-log.ts";
import { sqliteStore } from "../../web/node/index.ts";
import { policyFile } from "./board-support.ts";
import { KEY, modelServer, REFLECTION, refuses, says } from "./model-server.ts";
import { agent, eventually, project } from "./support.ts";

const RUN = ["run", "Make the file", "--check", "test -f made"];
const WORKS = agent("touch made; echo 'The file is there.'");
const preload = (code) => ({
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}`,
});
const LATER = preload("const now = Date.now; Date.now = () => now() + 60_000;");

async function withModel(script, settings = {}, policy = {}) {
  const { base_url, requests } = await modelServer(script, onTestFinished);
  const post_task = { model: "m", base_url, ...settings };
  const here = project({ "afterturn.yaml": JSON.stringify({ post_task, ...policy }) });
  const start = (args, env = {}) => here.start(args, { OPENAI_API_KEY: KEY, ...env });
  const why = async (id) => (await here.afterturn("why", id, "--json")).last();
  return { ...here, start, why, requests };
}

const idIn = ({ stdout }) => stdout.match(/^Workstream (\w+)/)[1];

const storedIn = ({ home }) =>
  readdirSync(home)
    .filter((name) => name.startsWith("afterturn.db"))
    .map((name) => readFileSync(join(home, name), "latin1"));

/** A step that answers only when told to. */
function held(step) {
  const hold = (response) => {
    hold.release = () => step(response);
  };
  return hold;
}

test("run gives its answer before the model does, and backlog then has the proposal", async () => {
  const reflection = held(says(REFLECTION));
  const here = await withModel([reflection]);
  const { printed, ended } = here.start([...RUN, ...WORKS]);
  await eventually(() => reflection.release);
  await eventually(() => printed.stdout.includes("Done after 1 turn.\nThe file is there.\n"));
  expect((await here.why(idIn(printed))).post_task.status).toBe("running");
  reflection.release();
  const { code, stdout } = await ended;
  expect(code).toBe(0);
  expect(stdout.split("The file is there.\n")[1].trimEnd().split("\n")).toEqual([
    "  chat_consolidation had nothing to do.",
    "  scratchpad_consolidation had nothing to do.",
    "  reflection succeeded.",
    "  promotion succeeded.",
    "Post-task work is complete.",
  ]);
  expect(here.requests).toHaveLength(1);

  const file = join(here.home, "improvement-backlog.md");
  expect((await here.afterturn("backlog")).stdout).toMatch(/^med +Test negative inputs first\n/);
  expect((await here.afterturn("backlog", "--json")).last()).toMatchObject({
    file,
    items: [{ summary: "Test negative inputs first", task_id: `${idIn(printed)}.1` }],
  });
  expect((await here.afterturn("why", idIn(printed))).stdout).toContain(
    "Post-task work: completed (1 call)\n  chat_consolidation: no_op",
  );
  expect(here.git("status", "--porcelain")).toBe("?? made\n");
});

test("a failed run keeps its exit code and last line, and the key is nowhere", async () => {
  const script = [says(REFLECTION), refuses(403, { message: `Not for ${KEY}` })];
  const here = await withModel(script, {}, { gate: { retries: 0 } });
  const args = [...RUN, "--json", ...agent("touch other; echo Done.")];
  const { code, lines, stdout, stderr } = await here.start(args, { OPENAI_LOG: "debug" }).ended;
  expect(code).toBe(1);
  const [closing, last] = lines().slice(-2);
  expect(Object.keys(last)).toEqual(["workstream", "outcome", "reason", "turns", "notes"]);
  expect(closing).toMatchObject({ post_task: `${last.workstream}.1`, status: "degraded" });
  expect(here.requests[0].messages[1].content).toContain("test -f made failed");
  expect(stdout).toContain("Not for [key]");
  expect([stdout, stderr, storedIn(here)].join()).not.toContain(KEY);
});

test("the key is hidden when an agent, a check or a file gives it away", async () => {
  const call = { id: "1", function: { name: "read_file", arguments: '{"path": "keys.txt"}' } };
  const script = [
    says(null, "tool_calls", { tool_calls: [call] }),
    says(REFLECTION),
    says("None."),
  ];
  const here = await withModel(script, {}, { gate: { retries: 0 } });
  const check = ["--check", 'echo "error: check has $OPENAI_API_KEY"; false'];
  const tells = agent('echo "file has $OPENAI_API_KEY" | tee keys.txt');
  const { stdout, stderr } = await here.start(["run", "Go", ...check, ...tells]).ended;
  const sent = JSON.stringify(here.requests.map(({ messages }) => messages));
  expect(sent).toMatch(/check has \[key\].*file has \[key\]/);
  expect([stdout, stderr, sent, storedIn(here)].join()).not.toContain(KEY);
});

test("a 401 holds no command up, and the next run tries again with its own key", async () => {
  const here = await withModel([refuses(401), says(REFLECTION), says(REFLECTION)]);
  const first = await here.start([...RUN, ...WORKS]).ended;
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining("refused the key") });
  expect((await here.afterturn("why", idIn(first))).stdout).toContain("waiting (auth)");
  await here.start([...RUN, ...WORKS], { OPENAI_API_KEY: "sk-mended" }).ended;
  expect(here.requests.map(({ headers }) => headers.authorization)).toEqual(
    [KEY, "sk-mended", "sk-mended"].map((key) => `Bearer ${key}`),
  );
  expect((await here.why(idIn(first))).post_task.status).toBe("completed");
});

test("resume ends a long wait at once, with the model that the policy now names", async () => {
  const here = await withModel([refuses(429, {}, { "retry-after": "900" }), says(REFLECTION)]);
  const { child, printed, ended } = here.start([...RUN, ...WORKS]);
  await eventually(() => /tried again at [\d :-]+\. Ctrl-C skips/.test(printed.stderr));
  child.kill("SIGKILL");
  const id = idIn(await ended);
  here.write({ "afterturn.yaml": here.read("afterturn.yaml").replace('"m"', '"other"') });
  expect((await here.start(["resume", id]).ended).stdout).toContain("Post-task work is complete");
  expect(here.requests.map(({ model }) => model)).toEqual(["m", "other"]);
});

test("a 429 is waited out, and the same messages go again", async () => {
  const here = await withModel([refuses(429, {}, { "retry-after-ms": "50" }), says(REFLECTION)]);
  const { stdout } = await here.start([...RUN, ...WORKS]).ended;
  expect(stdout).toMatch(/Waiting for m \(quota\).*Post-task work is complete/s);
  const [first, second] = here.requests;
  expect(second.messages).toEqual(first.messages);
});

test("Ctrl-C lets the call that was sent finish, and buys no other", async () => {
  const reflection = held(says(REFLECTION));
  const here = await withModel([reflection], { promotion: "llm" });
  const { child, printed, ended } = here.start([...RUN, ...WORKS]);
  await eventually(() => reflection.release);
  child.kill("SIGINT");
  await eventually(() => printed.stderr.includes("Stopping."));
  reflection.release();
  expect((await ended).code).toBe(0);
  expect(await here.why(idIn(printed))).toMatchObject({
    status: "done",
    post_task: { stop_reason: "owner_stopped:skipped=promotion", ledger: [{ state: "settled" }] },
  });
  expect(here.requests).toHaveLength(1);
});

test("resume closes what a run that was killed during a call left", async () => {
  const here = await withModel([() => child.kill("SIGKILL")]);
  const { child, ended } = here.start([...RUN, ...WORKS]);
  const id = idIn(await ended);
  const { code, stdout } = await here.start(["resume", id], LATER).ended;
  expect([code, here.requests.length]).toEqual([0, 1]);
  expect(stdout).toContain("Post-task work is incomplete, because a call was cut off");
  expect(await here.why(id)).toMatchObject({ status: "done", post_task: { status: "degraded" } });
});

test("the next run takes up a task whose run was killed as it gave its outcome", async () => {
  const here = await withModel([says(REFLECTION), says(REFLECTION)]);
  const dies = preload(`const { log } = console;
    console.log = (text) => text.includes("Done after") ? process.kill(process.pid, 9) : log(text);`);
  const id = idIn(await here.start([...RUN, ...WORKS], dies).ended);
  expect(here.requests).toEqual([]);
  const before = await here.start(["why", id, "--json"], LATER).ended;
  expect(before.last()).toMatchObject({ status: "done", post_task: { status: "pending_once" } });
  expect((await here.start([...RUN, ...WORKS], LATER).ended).code).toBe(0);
  expect((await here.why(id)).post_task.status).toBe("completed");
  expect(here.requests).toHaveLength(2);
});

test("the task and its answer join the project's chat, whose full chunk is summarised", async () => {
  const here = await withModel([says("A summary.")], { stages: ["chat_consolidation"] });
  const store = sqliteStore(join(here.home, "afterturn.db"));
  for (let n = 0; n < 98; n++) await chatLog(store).append(here.root, `${n}`, `Entry ${n}`);
  store.close();
  expect((await here.start([...RUN, ...WORKS]).ended).stdout).toContain("consolidation succeeded");
  expect(here.requests[0].messages[1].content).toMatch(
    /Entry 0\n.*Entry 97\n.*User: Make the file\n.*Agent: The file is there\./s,
  );
});

test("the reflection reads the project's files, but not through a link to elsewhere", async () => {
  const read = (path) => ({
    id: path,
    type: "function",
    function: { name: "read_file", arguments: JSON.stringify({ path }) },
  });
  const tool_calls = ["notes.txt", "outside", "hidden"].map(read);
  const here = await withModel([says(null, "tool_calls", { tool_calls }), says(REFLECTION)]);
  here.write({ "notes.txt": "Plain notes", ".env": "Private" });
  writeFileSync(join(here.notes, "diary"), "Private");
  symlinkSync(join(here.notes, "diary"), join(here.root, "outside"));
  symlinkSync(".env", join(here.root, "hidden"));
  await here.start([...RUN, ...WORKS]).ended;
  const results = here.requests[1].messages.filter(({ role }) => role === "tool");
  expect(results.map(({ content }) => /Plain notes|Private/.exec(content)?.[0])).toEqual([
    "Plain notes",
    undefined,
    undefined,
  ]);
});

test("a person's edits, CRLF and a byte order mark survive a new item", async () => {
  const here = await withModel([says(REFLECTION)]);
  const mine = "\ufeff# Mine\r\n\r\n### own\r\n- priority: high\r\n- summary: Café\r\n\r\n";
  const file = join(here.home, "improvement-backlog.md");
  mkdirSync(here.home);
  writeFileSync(file, mine);
  await here.start([...RUN, ...WORKS]).ended;
  const text = readFileSync(file, "utf8");
  expect(text.slice(0, mine.length)).toBe(mine);
  expect(text).not.toMatch(/[^\r]\n/);
  const { items } = (await here.afterturn("backlog", "--json")).last();
  expect(items.map(({ summary }) => summary)).toEqual(["Café", "Test negative inputs first"]);
});

test("a promotion is a card that no worker takes until a person resumes it", async () => {
  const choice = says('{"promote": true, "objective": "Add a test for signs\\nCover zero too."}');
  const here = await withModel([says(REFLECTION), choice], { promotion: "llm" });
  const { stdout } = await here.start([...RUN, ...WORKS]).ended;
  const [, card] = stdout.match(/To accept it: afterturn resume (\w+)/);
  const supervised = async () => {
    expect((await here.afterturn("supervise", "--once")).code).toBe(0);
    return (await here.afterturn("board", "list", "--json")).last();
  };
  expect(stdout).toContain("| Cover zero too.");
  expect((await here.afterturn("board", "list")).stdout).toContain("| Cover zero too.");
  // The agents are named only after the proposal, and there is a choice of them.
  const { agents, checks } = JSON.parse(policyFile({})["afterturn.yaml"]);
  const policy = { checks, agents: { ...agents, writer: "false" } };
  here.write({ "afterturn.yaml": JSON.stringify(policy) });
  expect(await supervised()).toMatchObject([
    { title: "Add a test for signs", status: "blocked", reasons: [{ code: "card_proposed" }] },
  ]);
  expect(() => here.note("turns")).toThrow();
  await here.afterturn("resume", card);
  expect(await supervised()).toMatchObject([{ chain: card, status: "ready" }]);
  expect(here.note("prompt-root")).toContain("Cover zero too.");
});

test("a missing key is refused before the agent starts, and backlog creates nothing", async () => {
  const here = await withModel([], { api_key_env: "NO_SUCH_KEY" });
  const { code, stderr } = await here.start([...RUN, ...WORKS]).ended;
  expect(code).toBe(2);
  expect(stderr).toContain("post_task.api_key_env");
  expect(existsSync(join(here.root, "made"))).toBe(false);
  const empty = project();
  expect((await empty.afterturn("backlog")).stdout).toContain("No items in");
  expect(existsSync(empty.home)).toBe(false);
});
