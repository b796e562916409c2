// `cancel` and `prune`.
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorkstreams, memoryStore } from "../../web/node/entry.ts";
import { sqliteStore } from "../../web/node/index.ts";
import { conversation } from "./hook-support.ts";
import { serve } from "./serve-support.ts";
import { expectRefused, expectReplays } from "./steering.ts";
import { agent, eventually, isAlive, project, sizeOf } from "./support.ts";

const HANG = 'echo $$ > "$NOTES/pid"; exec sleep 600';

const ids = async (here) =>
  (await here.stored()).flatMap(({ key }) => key.match(/^workstream\/(.*)/)?.[1] ?? []).sort();

const run = async (here, script, check = "true") =>
  (await here.afterturn("run", "Tidy", "--json", "--check", check, ...agent(script))).last()
    .workstream;

test.for([
  ["agent", `touch made; ${HANG}`, "true"],
  ["check", "touch made", `test -f made || exit 0; ${HANG}`],
])("cancel ends a running %s, and leaves the files", async ([, script, check]) => {
  const here = project();
  const { ended } = here.start(["run", "Tidy", "--json", "--check", check, ...agent(script)]);
  const pid = await here.noted("pid");
  const [id] = await ids(here);
  expect((await here.afterturn("cancel", id)).code).toBe(0);
  const result = await ended;
  expect([result.code, result.last().outcome]).toEqual([1, "cancelled"]);
  expect(isAlive(pid)).toBe(false);
  expect((await here.afterturn("diff", id)).stdout).toContain("b/made");
  await expectReplays(here, id);
});

test("cancel ends the agent of a run that was killed", async () => {
  const here = project();
  const { child } = here.start(["run", "Tidy", "--check", "true", ...agent(HANG)]);
  const pid = await here.noted("pid");
  const [id] = await ids(here);
  await eventually(async () => (await here.afterturn("why", id)).stdout.includes("is working"));
  child.kill("SIGKILL");
  await here.afterturn("cancel", id);
  await eventually(() => !isAlive(pid));
  expect((await here.afterturn("why", id, "--json")).last().status).toBe("cancelled");
});

test("a cancelled conversation is let go, and its next task is checked", async () => {
  const here = project({ "afterturn.yaml": "checks: ['test ! -e bad']" });
  const chat = conversation(here);
  await chat.prompt();
  await chat.edit({ bad: "1" });
  await here.afterturn("cancel", chat.id);
  expect((await chat.stop()).decision).toBeUndefined();
  here.git("clean", "-f");
  await chat.prompt({ prompt: "Try again." });
  await chat.edit({ bad: "2" });
  expect((await chat.stop()).decision).toBe("block");
});

test("prune deletes what is finished or cancelled and old enough, and nothing else", async () => {
  const here = project();
  const done = await run(here, "echo 1 > done");
  const cancelled = await run(here, "echo 'BLOCKED: no key'");
  const held = await run(here, "echo 2 > held; echo 'BLOCKED: no key'");
  const failed = await run(here, "date +%N > failed", "test ! -e failed");
  await here.afterturn("cancel", cancelled);
  const server = await serve(here);
  const listed = async () => (await server.api("/page/overview")).body.rows.length;
  expect(await listed()).toBe(4);

  expect((await here.afterturn("prune")).stdout).toContain(
    "Nothing that ended 30 or more days ago",
  );
  const dry = await here.afterturn("prune", "--older-than", "0", "--dry-run", "--json");
  expect(dry.last().workstreams.sort()).toEqual([done, cancelled].sort());
  expect(await ids(here)).toHaveLength(4);

  await here.afterturn("prune", "--older-than", "0");
  expect(await ids(here)).toEqual([held, failed].sort());
  expect(await listed()).toBe(2);
  expect((await here.afterturn("export", done)).code).toBe(2);
  here.git("clean", "-f");
  expect((await here.afterturn("diff", held)).stdout).toContain("+2");
  expectRefused(await here.afterturn("prune", "--older-than", "soon"), "a number of days");
});

test("prune frees the snapshots of what it deletes", async () => {
  const here = project();
  await run(here, "for n in 1 2 3 4; do head -c 400000 /dev/urandom | base64 > $n.txt; done");
  expect(sizeOf(here.home)).toBeGreaterThan(1e6);
  await here.afterturn("prune", "--older-than", "0");
  expect(sizeOf(here.home)).toBeLessThan(2e5);
});

test("after prune, 2,000 finished workstreams leave under 1 MB", async () => {
  const here = project();
  const store = sqliteStore(join(here.home, "afterturn.db"));
  const workstreams = await createWorkstreams({ store, turn: () => ({ text: "Done." }) });
  const finish = async (id) => {
    await workstreams.send(id, { type: "human_message", text: `Task ${id}` });
    await workstreams.settled(id);
  };
  for (let batch = 0; batch < 40; batch++) {
    await Promise.all(Array.from({ length: 50 }, (_, n) => finish(`w${batch}.${n}`)));
  }
  await workstreams.close();
  store.close();
  expect(sizeOf(here.home)).toBeGreaterThan(5e6);
  expect((await here.afterturn("prune", "--older-than", "0")).stdout).toContain("2000 workstreams");
  expect(sizeOf(here.home)).toBeLessThan(1e6);
});

test("a store that cannot delete still runs and cancels work", async () => {
  const { remove, ...store } = memoryStore();
  const workstreams = await createWorkstreams({ store, turn: () => ({ text: "BLOCKED: no key" }) });
  await workstreams.send("w", { type: "human_message", text: "Tidy" });
  await workstreams.settled("w");
  await workstreams.send("w", { type: "cancel" });
  expect(await workstreams.settled("w")).toMatchObject({ status: "cancelled" });
  await workstreams.close();
});
