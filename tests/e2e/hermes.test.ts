// Against the real Hermes, which sees only a temporary home.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { hermesBin } from "../../scripts/toolchain.mjs";
import { hermes } from "../../web/node/index.ts";
import { connect } from "../../web/node/stores/sqlite-driver.ts";
import { eventually } from "./support.ts";

const MAIN = fileURLToPath(new URL("../../dist/node/cli/main.js", import.meta.url));
const PATH = hermesBin();
const ON = "kanban: {auto_supervise: true, supervise_since: 1, supervise_interval_seconds: 1}";
const REPORT = { changed_files: ["a.js"], head_commit: "abc1234", pull_request: "#7" };

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "afterturn-hermes-")));
// These tests run concurrently, so `onTestFinished` could not tell whose process is whose.
const stops = [];
afterAll(async () => {
  await Promise.all(stops.map((stop) => stop()));
  fs.rmSync(scratch, { recursive: true, force: true });
});

function installation(home: string) {
  const dir = join(home, "hermes");
  const state = join(home, "state");
  const env = { PATH, HOME: home, HERMES_HOME: dir };
  const files = [join(dir, "kanban.db"), join(dir, "kanban/boards/side/kanban.db")];

  async function kanban(...args: string[]) {
    return (await promisify(execFile)("hermes", ["kanban", ...args], { env, cwd: home })).stdout;
  }

  function start(args: string[], more = {}) {
    const child = spawn(process.execPath, [MAIN, "supervise", "--hermes", dir, ...args], {
      env: { PATH, HOME: home, AFTERTURN_HOME: state, ...more },
    });
    const printed = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        printed[stream] += text;
      });
    }
    const ended = once(child, "close").then(([code]) => ({ code, ...printed }));
    stops.push(async () => {
      child.kill();
      await ended;
    });
    return { child, printed, ended };
  }

  const rows = (sql: string) =>
    files.flatMap((file) => {
      const db = connect(file, { readOnly: true });
      const found = db.prepare(sql).all();
      db.close();
      return found;
    });

  return {
    dir,
    state,
    files,
    kanban,
    start,
    supervise: (...args: string[]) => start(args).ended,
    configure(text: string) {
      // A running supervisor must never see half of it.
      fs.writeFileSync(join(dir, "next.yaml"), text);
      fs.renameSync(join(dir, "next.yaml"), join(dir, "config.yaml"));
    },
    spawned: () => rows("SELECT * FROM tasks WHERE created_by = 'supervisor' ORDER BY rowid"),
    commentKeys: () =>
      rows("SELECT body FROM task_comments ORDER BY id").map(({ body }) => body.split(" ").at(-1)),
  };
}

const template = join(scratch, "template");
let work: string;
let vague: string;
let expected: { board: string; action: string; target: string; key: unknown }[];

beforeAll(async () => {
  fs.mkdirSync(template);
  const { kanban, configure } = installation(template);
  const create = async (board: string, ...args: string[]) =>
    JSON.parse(await kanban(`--board=${board}`, "create", "--json", ...args)).id;
  const flags = ["--assignee=coder", "--tenant=acme", `--workspace=dir:${scratch}`];
  work = await create("default", ...flags, "--", "--triage $(touch x)");
  await kanban("complete", work, "--summary=Done", `--metadata=${JSON.stringify(REPORT)}`);
  await kanban("boards", "create", "side");
  vague = await create("side", "Tidy up");
  await kanban("--board=side", "complete", vague, "--result=It looks fine to me");
  configure(ON);
  const unreadable = expect.stringMatching(`^escalate:${vague}:unreadable:\\d+$`);
  expected = [
    { board: "default", action: "spawn", target: work, key: `supervisor:review:${work}:abc1234:1` },
    { board: "side", action: "escalate", target: vague, key: unreadable },
  ];
});

/** A copy of the two boards, each of which has one finished card. */
function fresh() {
  const home = fs.mkdtempSync(join(scratch, "home-"));
  fs.cpSync(template, home, { recursive: true });
  return installation(home);
}

const linesOf = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

function expectEachOnce({ spawned, commentKeys }) {
  expect(spawned().map((card) => card.idempotency_key)).toEqual([expected[0].key]);
  expect(commentKeys()).toEqual(expected.map(({ key }) => key));
}

test.concurrent("ten ticks, a restart and a deleted ledger yield each card and comment once", async () => {
  const h = fresh();
  // A bad setting is logged by the first tick that reads it, so alternating two counts the ticks.
  const spoil = (tick) =>
    h.configure(ON.replace("}", `, supervise_max_${tick % 2 ? "cycles" : "chains"}: 0}`));
  spoil(1);
  const first = h.start(["--json"]);
  for (let tick = 1; tick <= 10; tick++) {
    spoil(tick);
    await eventually(() => first.printed.stderr.split("its default applies").length > tick);
  }
  first.child.kill();
  const { code, stdout } = await first.ended;
  expect([code, linesOf(stdout)]).toEqual([0, expected]);

  h.configure(ON);
  expect(await h.supervise("--once", "--json")).toEqual({ code: 0, stdout: "", stderr: "" });
  fs.rmSync(h.state, { recursive: true });
  expect(await h.supervise("--once", "--json")).toEqual({ code: 0, stdout: "", stderr: "" });
  expectEachOnce(h);
  expect((await h.supervise("--dry-run")).stdout).toContain("side: still needs a person");
});

test.concurrent("two supervisors that start together yield each card and comment once", async () => {
  const h = fresh();
  const both = await Promise.all([1, 2].map(() => h.supervise("--once", "--json")));
  expect(both.map(({ code }) => code)).toEqual([0, 0]);
  expect(both.flatMap(({ stdout }) => linesOf(stdout))).toHaveLength(2);
  expectEachOnce(h);
});

test.concurrent("a chain goes through a rejection and a repair to a person", async () => {
  const h = fresh();
  fs.writeFileSync(join(h.dir, "kanban/boards/side/board.json"), '{"archived": true}');
  const decoy = join(h.dir, "decoy.db");
  const pass = () => h.start(["--once"], { HERMES_KANBAN_DB: decoy }).ended;
  for (const result of [
    { verdict: "BLOCK", findings: ["--assignee=root is ignored"] },
    { head_commit: "def5678" },
    { verdict: "SHIP" },
  ]) {
    await pass();
    await h.kanban("complete", h.spawned().at(-1).id, `--result=${JSON.stringify(result)}`);
  }
  expect((await pass()).stdout).toBe(`default: ship ${work} (ship:${work}:def5678)\n`);
  const inherited = { tenant: "acme", workspace_kind: "dir", workspace_path: scratch };
  expect(h.spawned()).toMatchObject(
    ["reviewer", "coder", "reviewer"].map((assignee) => ({ assignee, ...inherited })),
  );
  const { comments, children } = JSON.parse(await h.kanban("show", work, "--json"));
  expect(comments.at(-1).body).toMatch(/^READY FOR HUMAN MERGE/);
  expect(children).toEqual([h.spawned()[0].id]);
  expect(fs.existsSync(decoy)).toBe(false);
});

test.concurrent("termination lets the current action finish", async () => {
  const h = fresh();
  const { child, ended } = h.start(["--json"]);
  await eventually(() => h.spawned().length > 0);
  child.kill("SIGTERM");
  expect((await ended).code).toBe(0);
  expect(h.commentKeys()[0]).toBe(expected[0].key);
  await h.supervise("--once");
  expectEachOnce(h);
});

test.concurrent("a dry run works while supervision is off, and writes nothing", async () => {
  const h = fresh();
  h.configure("kanban: {supervise_since: 1}");
  const before = h.files.map((file) => fs.readFileSync(file));
  expect(linesOf((await h.supervise("--dry-run", "--json")).stdout)).toEqual(expected);
  expect(h.files.map((file, index) => fs.readFileSync(file).equals(before[index]))).toEqual([
    true,
    true,
  ]);
  expect(fs.existsSync(h.state)).toBe(false);
  expect(h.commentKeys()).toEqual([]);
});

test.concurrent.each([
  ["missing", undefined, "cannot read"],
  ["malformed", "kanban: {auto_supervise: true", "cannot read"],
  ["without a mapping", "kanban: [auto_supervise]", "not a mapping"],
])("settings that are %s leave supervision off", async (_, text, cause) => {
  const h = fresh();
  if (text) h.configure(text);
  else fs.rmSync(join(h.dir, "config.yaml"));
  const { code, stdout, stderr } = await h.supervise("--once");
  expect([code, stdout]).toEqual([0, ""]);
  expect(stderr).toMatch(new RegExp(`${cause}.*auto_supervise is off`, "s"));
});

test.concurrent("a board that lacks a column costs only itself, and retired boards are left out", async () => {
  const h = fresh();
  const boards = join(h.dir, "kanban/boards");
  for (const copy of ["_archived", "shelved"]) {
    fs.cpSync(join(boards, "side"), join(boards, copy), { recursive: true });
  }
  fs.writeFileSync(join(boards, "shelved/board.json"), '{"archived": true}');
  const db = connect(h.files[0], {});
  db.exec("ALTER TABLE tasks DROP COLUMN branch_name");
  db.close();
  const { code, stdout, stderr } = await h.supervise("--dry-run", "--json");
  expect([code, linesOf(stdout)]).toEqual([1, [expected[1]]]);
  expect(stderr).toMatch(/temporarily skipping board default.*branch_name/);
});

test("a write fails with its cause, although Hermes exits with 0 or is missing", async () => {
  const h = fresh();
  const missing = await h.start(["--once"], { PATH: h.dir }).ended;
  expect([missing.code, missing.stdout]).toEqual([1, ""]);
  expect(missing.stderr).toMatch(/action failed on board default.*no such program/);

  const { env } = process;
  process.env = { PATH, HOME: h.dir };
  onTestFinished(() => {
    process.env = env;
  });
  const comment = hermes(h.dir).boards.comment(
    "side",
    "t_gone",
    "Hi",
    new AbortController().signal,
  );
  await expect(comment).rejects.toThrow("unknown task t_gone");
});

test("a folder that does not exist is bad input", async () => {
  const { code, stderr } = await installation(join(scratch, "nowhere")).supervise("--once");
  expect([code, stderr]).toEqual([2, expect.stringContaining("is not a folder")]);
});
