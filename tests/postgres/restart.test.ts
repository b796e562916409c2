import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent, eventually, isAlive, project } from "../e2e/support.ts";
import { postgres } from "./support.ts";

const server = await postgres();

const WAITS = agent(`echo $$ > "$NOTES/pid"
while [ -d "$NOTES" ] && [ ! -f "$NOTES/on" ]; do sleep 0.05; done`);

/** A run in mid-turn that has noticed that its database is down. */
async function runInOutage() {
  const here = project();
  const env = { AFTERTURN_STORE: await server.createDatabase() };
  const run = here.start(["run", "Tidy up", "--json", "--check", "true", ...WAITS], env);
  const pid = await here.noted("pid");
  await server.crash();
  await eventually(() => run.printed.stderr.includes("afterturn: "));
  return { here, pid, ...run };
}

test("a run outlasts a restart of its database, during which its turn ends", async () => {
  const { here, pid, ended } = await runInOutage();
  writeFileSync(join(here.notes, "on"), "");
  await eventually(() => !isAlive(pid));
  await server.start();
  expect((await ended).last()).toMatchObject({ outcome: "done", turns: 1 });
});

test("Ctrl-C ends the agent while the database is down", async () => {
  const { pid, child, ended } = await runInOutage();
  child.kill("SIGINT");
  const result = await ended;
  await server.start();
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining("afterturn resume") });
  expect(isAlive(pid)).toBe(false);
});
