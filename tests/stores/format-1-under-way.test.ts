// A state folder that format 1 left with work under way, seen only through the package's exports
// and its command line. It needs `npm run build`.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as api from "afterturn";
import { sqliteStore } from "afterturn/node";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../web/node/stores/sqlite-driver.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures/format-1/under-way");
const BIN = join(import.meta.dirname, "../../dist/node/bin.cjs");
const WRITTEN_IN = "/tmp/afterturn-fixture";
const HELD_RUN = "75d0687a";
const CHAINS = {
  blocked: "82ae9389",
  escalated: "036219c4",
  repairing: "5a626b5d",
  queued: "2c6f316d",
};

const STATES: { key: string; state: string }[] = gunzipSync(
  fs.readFileSync(join(FIXTURES, "states.jsonl.gz")),
)
  .toString()
  .trimEnd()
  .split("\n")
  .map((line) => JSON.parse(line));
const KINDS = ["board", "chain", "gate", "ledger", "memory", "nudges", "post_task", "workstream"];
const keysOf = (kind: string) =>
  [...new Set(STATES.map(({ key }) => key))].filter((key) => key.startsWith(`${kind}/`));

function unpack() {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "afterturn-format-1-")));
  onTestFinished(() => fs.rmSync(scratch, { recursive: true, force: true }));
  execFileSync("tar", ["-xzf", join(FIXTURES, "folder.tar.gz"), "--no-same-owner", "-C", scratch]);
  return scratch;
}

function openStore(scratch: string) {
  const store = sqliteStore(join(scratch, "state/afterturn.db"));
  onTestFinished(() => store.close());
  return store;
}

async function expectReplay(store, key: string) {
  const steps = [];
  for await (const step of api.replay(api.exportJournal(store, key))) steps.push(step);
  // Only the sentences for people may have been reworded since, and two fields added.
  const isAdded = (name) => ["retry", "memory_operation_errors"].includes(name);
  const coded = (decision) => ({
    ...JSON.parse(JSON.stringify(decision), (name, value) => (isAdded(name) ? undefined : value)),
    reasons: decision?.reasons.map(({ code }) => code),
  });
  for (const { seq, recorded, replayed, differs, ends } of steps) {
    const same = { replayed: coded(recorded), differs: false, ends: null };
    expect({ replayed: coded(replayed), differs, ends }, `${key} ${seq}`).toEqual(same);
  }
  expect(steps, key).toHaveLength(JSON.parse((await store.load(key)).state).seq);
}

/**
 * Has the core read a record and write it again, with no decision in between. It does that for a
 * tick that finds the clock set back, and the host of post-task work ticks records of every kind.
 */
async function rewritten(key: string, stored) {
  const written = [];
  const store = {
    ...api.memoryStore(),
    due([place]) {
      // Only the host at a record's place follows the clock, and a deadline would be a decision.
      const state = JSON.stringify({ ...stored, place, deadline: null });
      store.load = () => (written.length > 0 ? undefined : { version: 1, state });
      return [{ key, at: 0 }];
    },
    commit: (_key, _version, { record }) => written.push(record) > 0,
  };
  const errors = [];
  const clock = { now: () => stored.now - stored.clock_offset - 1 };
  const host = await api.createPostTasks({ store, clock, onError: (error) => errors.push(error) });
  await host.tick();
  await host.close();
  expect(written, `${key} ${stored.seq}: ${errors}`).not.toEqual([]);
  const record = JSON.parse(written[0].state);
  const { place, deadline } = stored;
  return { ...record, place, deadline, clock_offset: record.clock_offset - 1 };
}

/** The release accepted this work unchecked, although it could not see whether anything had changed. */
const CORRECTED = "gate/untouched";

test("a result that has since been corrected replays as a difference", async () => {
  const steps = [];
  for await (const step of api.replay(api.exportJournal(openStore(unpack()), CORRECTED)))
    steps.push(step);
  expect(steps.map(({ differs, replayed }) => differs && replayed.status)).toEqual([
    false,
    "verifying",
  ]);
});

describe.each(KINDS)("each %s", (kind) => {
  test("replays with no difference", async () => {
    const store = openStore(unpack());
    expect(keysOf(kind)).not.toEqual([]);
    for (const key of keysOf(kind).filter((key) => key !== CORRECTED))
      await expectReplay(store, key);
  });

  test("is read and written whole, in every state that it went through", async () => {
    const states = STATES.filter(({ key }) => key.startsWith(`${kind}/`));
    expect(states).not.toEqual([]);
    for (const { key, state } of states) {
      const stored = JSON.parse(state);
      // Format 1 may gain keys that have a default. It may lose or change none.
      expect(await rewritten(key, stored), `${key} ${stored.seq}`).toMatchObject(stored);
    }
  });
});

// Otherwise the test above could pass on state that was only copied. A memory has no fixed keys.
test.each(KINDS.filter((kind) => kind !== "memory"))(
  "rewriting a %s drops a stray key",
  async (kind) => {
    const { key, state } = STATES.findLast(({ key }) => key.startsWith(`${kind}/`));
    const stored = JSON.parse(state);
    const strayed = { ...stored, state: { ...stored.state, stray: 1 } };
    expect(await rewritten(key, strayed)).toEqual(await rewritten(key, stored));
  },
);

/** Moves the folder's own paths, and the names made from them, to where it was unpacked. */
function relocate(scratch: string) {
  const digest = (path: string) => createHash("sha256").update(path).digest("hex").slice(0, 16);
  const trees = ["shop", ...Object.values(CHAINS).map((id) => `state/worktrees/${id}`)];
  const moves = trees.map((tree) => [digest(join(WRITTEN_IN, tree)), digest(join(scratch, tree))]);
  moves.push([WRITTEN_IN, scratch]);
  const moved = (text: string) => moves.reduce((all, [from, to]) => all.replaceAll(from, to), text);

  const db = connect(join(scratch, "state/afterturn.db"), {});
  db.function("moved", moved);
  db.exec(`UPDATE records SET key = moved(key), summary = moved(summary), state = moved(state);
    UPDATE journal SET key = moved(key), text = moved(text);
    UPDATE due SET key = moved(key), place = moved(place)`);
  db.close();
  for (const name of fs.readdirSync(scratch, { recursive: true }) as string[]) {
    const path = join(scratch, name);
    if (/(gitdir|worktrees\/\w+\/\.git)$/.test(name)) {
      fs.writeFileSync(path, moved(fs.readFileSync(path, "utf8")));
    }
    if (moved(name) !== name) fs.renameSync(path, join(scratch, moved(name)));
  }
}

describe("the command line", () => {
  function shop() {
    const scratch = unpack();
    relocate(scratch);
    const cwd = join(scratch, "shop");
    const env = { PATH: process.env.PATH, HOME: scratch, AFTERTURN_HOME: join(scratch, "state") };
    function afterturn(args: string[], input = "") {
      const options = { cwd, env, input, encoding: "utf8", timeout: 100_000 } as const;
      const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], options);
      expect(status, stdout + stderr).toBe(0);
      return stdout;
    }
    return {
      afterturn,
      json: (...args: string[]) => JSON.parse(afterturn([...args, "--json"])),
      git: (...args: string[]) => execFileSync("git", args, { cwd, env, encoding: "utf8" }),
      write: (name: string, text: string) => fs.writeFileSync(join(cwd, name), text),
      replays: (key: string) => expectReplay(openStore(scratch), key),
      hook(hook_event_name: string, more = {}) {
        const payload = { session_id: "talk", cwd, hook_event_name, ...more };
        return JSON.parse(afterturn(["hook", "claude"], JSON.stringify(payload)) || "{}");
      },
    };
  }

  test("resumes a held run, under the checks that it started with", async () => {
    const { afterturn, json, write, replays } = shop();
    expect(json("why", HELD_RUN)).toMatchObject({ status: "needs_human", turns: 1 });
    write("afterturn.yaml", "checks: ['false']\n");
    afterturn(["resume", HELD_RUN, "In euros"]);
    const verdict = { reason: "verification_passed" };
    expect(json("why", HELD_RUN)).toMatchObject({ status: "done", turns: 2, verdict });
    await replays(`workstream/${HELD_RUN}`);
  });

  test("lets a conversation that was sent back end once its check passes", async () => {
    const { json, write, hook, replays } = shop();
    write("total.txt", "right at last\n");
    expect(hook("Stop", { last_assistant_message: "Done." }).decision).toBeUndefined();
    const verdict = { reason: "verification_passed" };
    expect(json("why", "claude-talk")).toMatchObject({ status: "done", turns: 2, verdict });
    await replays("workstream/claude-talk");
  });

  test("remembers that conversation's spent retry", () => {
    const { json, write, hook } = shop();
    write("total.txt", "wrong again\n");
    hook("Stop", { last_assistant_message: "Done." });
    expect(json("why", "claude-talk")).toMatchObject({ status: "failed", turns: 2 });
  });

  test("ships a chain whose repair was cut off, and the one that waited behind it", async () => {
    const { afterturn, json, git, replays } = shop();
    afterturn(["supervise", "--once"]);
    const chains = Object.fromEntries(json("board", "list").map((chain) => [chain.chain, chain]));
    expect(chains).toMatchObject({
      [CHAINS.blocked]: { status: "blocked" },
      [CHAINS.escalated]: { status: "escalated" },
      [CHAINS.repairing]: { status: "ready" },
      [CHAINS.queued]: { status: "ready" },
    });
    const id = CHAINS.repairing;
    const cards = ["", "-review1", "-repair1", "-review2"].map((suffix) => id + suffix);
    expect(chains[id].cards.map((card) => card.id)).toEqual(cards);
    expect(git("diff", "--name-only", "main", `afterturn/${id}`)).toBe(
      "first.txt\nsecond.txt\ntotal.txt\n",
    );
    expect(git("rev-list", "--count", `main..afterturn/${id}`)).toBe("2\n");
    await replays(`chain/${id}`);
    await replays(`workstream/${id}-repair1`);
  });
});
