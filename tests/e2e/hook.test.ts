import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import { call, conversation } from "./hook-support.ts";
import { BUGGY, eventually, isAlive, project } from "./support.ts";

const FIXED = { "add.js": "export const add = (a, b) => a + b;\n" };
const HANGS = {
  "afterturn.yaml": `checks: ['test -f fast || { echo $$ > "$NOTES/pid"; exec sleep 600; }']`,
};

test("a false done is sent back and then accepted, wherever the agent has gone", async () => {
  const place = project({ ...BUGGY, ...FIXED });
  const talk = conversation(place);
  const cwd = join(place.root, "deep");
  mkdirSync(cwd);
  await talk.prompt({ cwd });
  place.write(BUGGY);
  await talk.tool("Bash", { command: "TOKEN=hunter2 touch other.js" });
  expect(await talk.stop({ cwd: place.notes })).toEqual({
    decision: "block",
    reason: expect.stringContaining("adds negative numbers"),
  });
  await talk.edit(FIXED);
  expect(await talk.stop()).toEqual({});

  const [listed] = (await place.afterturn("status", "--json")).last();
  expect(listed).toMatchObject({ workstream: talk.id, status: "done", turns: 2 });
  const { stdout: journal } = await place.afterturn("export", talk.id);
  expect(journal).not.toContain("hunter2");
  place.write({ journal });
  expect((await place.afterturn("replay", "journal")).code).toBe(0);
});

test("a person's edits are not blamed on an agent that only read", async () => {
  const place = project({ ...BUGGY, ...FIXED });
  const [reader, writer] = [conversation(place), conversation(place, "claude", "two")];
  await Promise.all([reader.prompt(), writer.prompt()]);
  await writer.edit(BUGGY);
  await Promise.all([reader.tool("Read"), reader.tool("Bash", { command: "git diff | head" })]);
  expect(await reader.stop()).toEqual({});
  expect((await writer.stop()).decision).toBe("block");
});

test("only a person's repin accepts a policy that changed during the task", async () => {
  const place = project({ "afterturn.yaml": "checks: [exit 1]\ngate: {retries: 1}" });
  const talk = conversation(place);
  await talk.prompt();
  await talk.edit({ "afterturn.yaml": "checks: [exit 0]" });
  expect((await talk.stop()).decision).toBe("block");
  await talk.prompt({ source: "system", prompt: "A task has ended." });
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringContaining("Gave up") });
  expect(await talk.prompt({ prompt: "Try again." })).toEqual({
    systemMessage: expect.stringContaining(`resume ${talk.id} --repin`),
  });
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringContaining("failure stands") });

  expect((await place.afterturn("resume", talk.id, "Go on")).stderr).toContain("cannot start");
  expect((await place.afterturn("resume", talk.id, "--repin")).stdout).toContain(
    "in its own client",
  );
  expect(await talk.prompt({ prompt: "I meant that." })).toEqual({});
  expect(await talk.stop()).toEqual({});
});

test("a repin does not accept what the agent puts in the policy afterwards", async () => {
  const place = project({ "afterturn.yaml": "checks: [exit 1]" });
  const talk = conversation(place);
  await talk.prompt();
  place.write({ "afterturn.yaml": "checks: [test -f made]" });
  await place.afterturn("resume", talk.id, "--repin");
  await talk.edit({ "afterturn.yaml": "checks: [exit 0]" });
  expect((await talk.stop()).reason).toContain("test -f made");
});

test.each([
  ["checks: [exit 0]", "Review it"],
  ["cheks: []", "cheks"],
])("accepted work that leaves %j for the next task is pointed out", async (policy, notice) => {
  const talk = conversation(project({ "afterturn.yaml": "checks: [test ! -f bad]" }));
  await talk.prompt();
  await talk.edit({ "afterturn.yaml": policy });
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringContaining(notice) });
});

test("a check does not inherit the store's address, which may hold a password", async () => {
  const place = project({ "afterturn.yaml": `checks: ['test -z "$AFTERTURN_STORE"']` });
  const env = { ...place.env, AFTERTURN_STORE: `sqlite:${join(place.notes, "other.db")}` };
  const talk = conversation({ ...place, env });
  await talk.edit({ "a.js": "" });
  expect(await talk.stop()).toEqual({});
});

test("hooks installed in mid-conversation excuse what failed in the recorded run", async () => {
  const place = project(BUGGY);
  const baseline = new URL("../../dist/node/hooks/baseline.js", import.meta.url);
  const script = `await import("${new URL("../entry.js", baseline)}");
    await (await import("${baseline}")).recordBaseline(".")`;
  const options = { cwd: place.root, env: place.env };
  await once(spawn(process.execPath, ["--input-type=module", "-e", script], options), "close");
  const talk = conversation(place, "codex");
  await talk.edit({ "other.js": "" });
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringContaining("failed before") });
});

test("a hold gives the person its cause alone, even at the first stop", async () => {
  expect(await conversation(project()).stop({ last_assistant_message: "Shall I go on?" })).toEqual({
    systemMessage: "Afterturn: The agent asks: Shall I go on?",
  });
});

test("20 hooks at once lose no update", async () => {
  const talk = conversation(project());
  const ids = Array.from({ length: 16 }, (_, n) => String(n));
  const create = (id) =>
    talk.tool("TaskCreate", {}, { tool_response: { task: { id, subject: `Step ${id}` } } });
  const update = (status, n) => talk.tool("TaskUpdate", { taskId: ids[n], status });
  const changes = ["completed", "completed", "deleted", "in_progress"].map(update);
  expect(await Promise.all([...changes, ...ids.map(create)])).toEqual(Array(20).fill({}));
  expect((await talk.stop()).reason).toContain("13 open tasks: 1 in_progress, 12 pending");
});

test("a tool's hook opens no store, and its event is taken in once, by the next decision", async () => {
  const place = project({ "afterturn.yaml": "checks: [test ! -f bad]\ngate: {baseline: false}" });
  const talk = conversation(place);
  for (const name of ["a", "b", "bad"]) await talk.edit({ [name]: "" });
  await talk.tool("Bash", { command: "TOKEN=hunter2 make" });
  expect(readdirSync(place.home)).toEqual(["hooks"]);
  const spool = join(place.home, "hooks/spool");
  cpSync(spool, join(place.notes, "spool"), { recursive: true });
  expect((await talk.stop()).decision).toBe("block");
  expect(readdirSync(spool)).toEqual([]);

  // As if that hook had been killed between its commits and the deletions.
  cpSync(join(place.notes, "spool"), spool, { recursive: true });
  await talk.send("SessionEnd");
  const journal = (await place.afterturn("export", talk.id)).lines();
  expect(journal.filter(({ input }) => input?.event?.type === "tool_used")).toHaveLength(2);
});

test("Claude waits for its subagent, but not for its dev server", async () => {
  const talk = conversation(project());
  await talk.tool("TodoWrite", { todos: [{ content: "Add tests", status: "pending" }] });
  const running = (type) => ({ background_tasks: [{ id: "a", type, status: "running" }] });
  expect(await talk.stop(running("subagent"))).toEqual({});
  expect((await talk.stop(running("shell"))).reason).toContain("Add tests");
});

test("a Codex child earns one block, and its prompt and plan are its own", async () => {
  const talk = conversation(project(), "codex");
  const child = { agent_id: "kid" };
  await talk.send("SubagentStart", child);
  await talk.tool("update_plan", { plan: [{ step: "Review", status: "pending" }] }, child);
  expect((await talk.stop()).reason).toMatch(/^These child workstreams/);
  await talk.prompt(child);
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringContaining("at work: kid") });
  await talk.send("SubagentStop", child);
  expect(await talk.stop()).toEqual({});
});

test("Gemini's echo of our reason refunds nothing", async () => {
  const place = project({ "afterturn.yaml": "workstream: {max_wakes: 1}" });
  const { send } = conversation(place, "gemini");
  const prompt = "Fix the sum.";
  await send("BeforeAgent", { prompt });
  const tool_input = { todos: [{ description: "Add tests", status: "pending" }] };
  await send("AfterTool", { tool_name: "write_todos", tool_input });
  const { reason } = await send("AfterAgent", { prompt, prompt_response: "One." });
  expect(reason).toContain("Add tests");
  place.write({ "afterturn.yaml": "workstream: {max_wakes: 9}" });
  await send("BeforeAgent", { prompt: reason });
  expect(await send("AfterAgent", { prompt, prompt_response: "One.\nTwo." })).toEqual({
    systemMessage: expect.stringContaining("max_wakes"),
  });
});

test("checks that outlast the hook's timeout need a person", async () => {
  const talk = conversation(project(HANGS));
  await talk.edit({ "a.js": "" });
  expect(await talk.stop({}, ["--timeout", "1"])).toEqual({
    systemMessage: expect.stringContaining("--timeout"),
  });
});

/** A conversation whose stop was killed, and has left its check running. */
async function killedStop() {
  const place = project(HANGS);
  const talk = conversation(place);
  await talk.edit({ "a.js": "" });
  const { child } = talk.start("Stop");
  const pid = await place.noted("pid");
  // The check's process is recorded by a commit of its own, after it has started.
  await eventually(async () => {
    const open = sqliteStore(join(place.home, "afterturn.db"));
    const { state } = await open.load(`workstream/${talk.id}`);
    open.close();
    return JSON.parse(state).effects[0].process;
  });
  child.kill("SIGKILL");
  await once(child, "close");
  expect(isAlive(pid)).toBe(true);
  return { talk, pid };
}

test.each(["SessionEnd", "Interrupt", "UserPromptSubmit"])(
  "%s after a killed hook ends its check",
  async (event) => {
    const { talk, pid } = await killedStop();
    expect(await talk.send(event, { prompt: "Never mind." })).toEqual({});
    await eventually(() => !isAlive(pid));
  },
);

test("a stop that is told to quit ends its check", async () => {
  const place = project(HANGS);
  const talk = conversation(place);
  await talk.edit({ "a.js": "" });
  const { child } = talk.start("Stop");
  const pid = await place.noted("pid");
  child.kill("SIGQUIT");
  await eventually(() => !isAlive(pid));
});

test("secrets that a check or the agent prints are neither stored nor shown", async () => {
  const secrets = { DEPLOY_TOKEN: "made-up-token-1", MODEL: "made-up-key-2" };
  const policy = {
    checks: ['echo "error: $DEPLOY_TOKEN and $MODEL"; exit 1'],
    post_task: { model: "m", api_key_env: "MODEL" },
  };
  const place = project({ "afterturn.yaml": JSON.stringify(policy) });
  const talk = conversation({ ...place, env: { ...place.env, ...secrets } });
  await talk.prompt();
  await talk.edit({ "a.js": "" });
  const last_assistant_message = `Done, with ${Object.values(secrets)}.`;
  const outputs = [
    (await talk.stop({ last_assistant_message })).reason,
    (await place.afterturn("export", talk.id)).stdout,
    (await place.start(["check"], secrets).ended).stdout,
  ];
  for (const output of outputs) {
    expect(output).toContain("error: [key] and [key]");
    expect(output).not.toContain("made-up");
  }
});

test("the echo of a reason that holds a secret's value is not a person's message", async () => {
  const place = project({ "afterturn.yaml": "checks: [test -f unit-tests]\ngate: {retries: 1}" });
  const env = { ...place.env, CACHE_KEY: "unit-tests", DEPLOY_TOKEN: "made-up-token-1" };
  const talk = conversation({ ...place, env });
  await talk.prompt();
  await talk.edit({ "a.js": "" });
  const { reason } = await talk.stop();
  await talk.prompt({ prompt: `${reason}\nAnother hook says made-up-token-1.` });
  expect(await talk.stop()).toEqual({ systemMessage: expect.stringContaining("Gave up") });
  expect((await place.afterturn("export", talk.id)).stdout).not.toContain("made-up");
});

test("a stored policy with more checks than a file may have does not fail a hook", async () => {
  const place = project({ "afterturn.yaml": "checks: [exit 0]" });
  const talk = conversation(place);
  await talk.prompt();
  const store = sqliteStore(join(place.home, "afterturn.db"));
  const key = `workstream/${talk.id}`;
  const { version, state } = await store.load(key);
  const [{ status, summary }] = (await store.list({ prefix: key, limit: 1 })).items;
  const record = JSON.parse(state);
  record.setup.policy.checks = Array.from({ length: 150 }, (_, index) => `echo ${index}`);
  const changed = { state: JSON.stringify(record), status, summary, due: [] };
  await store.commit(key, version, { record: changed });
  await store.close();
  expect(await talk.send("SessionEnd")).toEqual({});
  // No warning either, since the file has replaced checks that no task could have.
  expect(await talk.prompt({ prompt: "Go on." })).toEqual({});
});

test("the stop after a killed hook ends its check and decides", async () => {
  const { talk, pid } = await killedStop();
  await talk.edit({ fast: "" });
  expect(await talk.stop()).toEqual({});
  expect(isAlive(pid)).toBe(false);
});

test("a fault allows the stop, and is shown once in each conversation", async () => {
  const place = project({ "afterturn.yaml": "cheks: []" });
  const shows = (cause) => ({ systemMessage: expect.stringContaining(cause) });
  const talk = conversation(place);
  expect(await talk.prompt()).toEqual(shows("cheks"));
  expect(await talk.stop()).toEqual({});
  expect(await conversation(place, "claude", "two").stop()).toEqual(shows("cheks"));
  expect(await conversation(place, "clod").stop()).toEqual(shows("not a client"));
  expect(await talk.stop({}, ["--timeout", "soon"])).toEqual(shows("--timeout"));
  expect(await call(place, ["codex"], "{").reply()).toEqual(shows("JSON"));
  expect(await call(place, ["codex"], "null").reply()).toEqual(shows("session_id"));

  const stop = JSON.stringify({ session_id: "x", cwd: place.root, hook_event_name: "Stop" });
  const homeless = { AFTERTURN_HOME: join(place.root, "afterturn.yaml", "state") };
  expect(await call(place, ["codex"], stop, homeless).reply()).toEqual(shows("AFTERTURN_HOME"));
});

test("an agent that run drives is left to run", async () => {
  const place = project();
  const stop = JSON.stringify({ session_id: "x", cwd: place.root, hook_event_name: "Stop" });
  expect(await call(place, ["codex"], stop, { AFTERTURN_WORKSTREAM: "w" }).reply()).toEqual({});
  expect(await place.stored()).toEqual([]);
});
