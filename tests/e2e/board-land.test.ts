import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { board, clockAhead, commentsOf, firstTime, stallingGit, WORK } from "./board-support.ts";
import { expectRefused } from "./steering.ts";
import { isAlive } from "./support.ts";

vi.setConfig({ testTimeout: 400_000, maxConcurrency: 10 });

const tip = (made, ref = "HEAD") => made.git("rev-parse", ref).trim();

function commit(made, files) {
  made.write(files);
  made.git("add", ".");
  made.git("commit", "-qm", "By hand");
}

async function ready(policy = {}, files = {}) {
  const made = board(policy, files);
  const id = await made.add();
  await made.supervise();
  return { made, id };
}

function expectTidy(made) {
  expect(fs.readdirSync(join(made.home, "worktrees"))).toEqual([]);
  expect(made.git("worktree", "list").trim().split("\n")).toHaveLength(1);
}

test.concurrent("ten cards, with a conflict, a clash and a cancel, end rightly on a branch that always passes", async () => {
  // Each card's task is the script that does it. The check wants each name in `uses` to be in `defs`.
  const coder = `if [ $ROLE = root ]; then eval "$(head -n 1 "$NOTES/prompt-$AFTERTURN_WORKSTREAM")"
    elif grep -q '^<<<' motto; then echo 'red and blue' > motto
    else mv uses/old uses/new; fi`;
  const files = {
    motto: "grey\n",
    "defs/old": "",
    "uses/.keep": "",
    "check.sh":
      "! grep -q '^<<<' motto && for name in $(ls uses); do test -e defs/$name || exit 1; done",
  };
  const made = board({ coder, checks: ["sh check.sh"] }, files);
  const after = (...ids) => ids.flatMap((id) => ["--after", id]);
  const base = await made.add("touch defs/base");
  const left = await made.add("touch uses/base defs/left", ...after(base));
  const right = await made.add("touch defs/right", ...after(base));
  const both = await made.add("touch uses/left uses/right", ...after(left, right));
  const [red, blue] = [await made.add("echo red > motto"), await made.add("echo blue > motto")];
  const [rename, use] = [await made.add("mv defs/old defs/new"), await made.add("touch uses/old")];
  const last = await made.add("touch last", ...after(blue));
  await made.afterturn("cancel", await made.add("touch unwanted"));
  await made.supervise();

  const start = tip(made);
  const codes = async (...ids) => (await Promise.all(ids.map(made.land))).map(({ code }) => code);
  expect(await codes(both, red, rename)).toEqual([0, 0, 0]);
  const before = tip(made);
  expect(await codes(last, use)).toEqual([3, 3]);
  expect(tip(made)).toBe(before);
  await made.supervise();
  expect(made.note(`prompt-${blue}-repair1`)).toMatch(
    /echo blue.*\| It conflicts with \w+, in motto/s,
  );
  expect(made.note(`prompt-${use}-repair1`)).toContain("sh check.sh");
  expect(tip(made)).toBe(before);
  expect(await codes(last, use)).toEqual([0, 0]);

  const { "touch unwanted": unwanted, ...others } = await made.statuses();
  expect([unwanted, Object.values(others)]).toEqual(["cancelled", Array(9).fill("landed")]);
  expect(made.turns().filter((role) => /repair|review2/.test(role))).toHaveLength(4);
  expect(made.read("motto")).toBe("red and blue\n");
  expect(made.git("ls-files", "uses", "last", "unwanted").split("\n")).toEqual([
    ...["last", "uses/.keep", "uses/base", "uses/left", "uses/new", "uses/right", ""],
  ]);
  expect(made.git("status", "--porcelain")).toBe("");
  expectTidy(made);
  const landings = made
    .git("reflog", "--format=%H")
    .trim()
    .split("\n")
    .filter((one) => one !== start);
  expect(landings).toHaveLength(9);
  for (const landing of landings) {
    made.git("checkout", "-q", landing);
    made.git("-c", "alias.check=!sh check.sh", "check");
  }
});

test.concurrent("uncommitted work is never overwritten, and the rest of it stays through a landing", async () => {
  const { made, id } = await ready(
    { coder: `${WORK}; echo more >> readme.txt` },
    { "notes.txt": "" },
  );
  made.git("config", "merge.autoStash", "true");
  const before = tip(made);
  for (const file of ["readme.txt", "work.txt"]) {
    fs.writeFileSync(join(made.root, ".git/info/exclude"), "work.txt\n");
    made.write({ [file]: "Mine\n" });
    const { code, stdout } = await made.land(id);
    expect([code, tip(made), made.read(file)]).toEqual([3, before, "Mine\n"]);
    expect(JSON.parse(stdout)).toMatchObject({
      status: "ready",
      reasons: [{ message: expect.stringContaining(file) }],
    });
    made.git("checkout", "readme.txt");
  }
  fs.rmSync(join(made.root, "work.txt"));
  made.write({ "notes.txt": "Mine\n" });
  expect((await made.land(id)).code).toBe(0);
  expect(made.git("status", "--porcelain")).toBe(" M notes.txt\n");
});

test.concurrent("it lands on the branch that it came from, and pushes nothing", async () => {
  const { made, id } = await ready();
  const [target, remote] = [
    made.git("branch", "--show-current").trim(),
    join(made.notes, "remote"),
  ];
  made.git("init", "--quiet", "--bare", remote);
  made.git("remote", "add", "origin", remote);
  made.git("checkout", "-qb", "other");
  expect((await made.land(id)).code).toBe(0);
  expect(tip(made, target)).toBe(tip(made, `afterturn/${id}`));
  expect([fs.existsSync(join(made.root, "work.txt")), made.git("ls-remote", "origin")]).toEqual([
    false,
    "",
  ]);
  expectRefused(await made.afterturn("cancel", id), "has landed");
});

test.concurrent("a commit that reaches the branch during the checks is merged and checked too", async () => {
  const { made, id } = await ready(
    { checks: ["sh check.sh"] },
    { "check.sh": `test ! -e "$NOTES/race" || sh "$NOTES/race"` },
  );
  const git = `git -C '${made.root}' -c user.name=A -c user.email=a@example.invalid`;
  fs.writeFileSync(
    join(made.notes, "race"),
    `ls >> "$NOTES/seen"; test -e late || { touch '${made.root}/late'; ${git} add late; ${git} commit -qm Late; }`,
  );
  expect((await made.land(id)).code).toBe(0);
  expect(made.note("seen")).toMatch(/work\.txt.*late.*work\.txt/s);
});

test.concurrent("a failure that the policy accepts as old does not stop a landing", async () => {
  const files = {
    "a.test.mjs":
      'import { test } from "node:test"; test("old", () => { throw new Error("no"); }); test("fine", () => {});',
  };
  const { made, id } = await ready(
    { checks: ["node --test"], gate: { accept_baseline_failures: true } },
    files,
  );
  const { code, stderr } = await made.land(id);
  expect(code, stderr).toBe(0);
});

test.concurrent("a repair that leaves conflict markers is held, and cancelling it loses nothing", async () => {
  const { made, id } = await ready({ coder: "test $ROLE != root || echo Theirs > readme.txt" });
  const head = tip(made, `afterturn/${id}`);
  commit(made, { "readme.txt": "Mine\n" });
  await made.land(id);
  await made.supervise();
  expect(commentsOf(await made.chain(), "still hold conflict markers: readme.txt")).toHaveLength(1);
  expect(tip(made, `afterturn/${id}`)).toBe(head);
  await made.afterturn("cancel", id);
  expect(tip(made, `afterturn/${id}^1`)).toBe(head);
  expectTidy(made);
});

/** Its landing has failed, and its repair waits for a worker. */
async function conflicted(repair) {
  const coder = `if [ $ROLE = root ]; then ${WORK}; echo Theirs > readme.txt; else ${repair}; fi`;
  const { made, id } = await ready({ coder });
  commit(made, { "readme.txt": "Mine\n" });
  await made.land(id);
  return { made, id };
}

test.concurrent("a repair waits while a person is on its branch, and keeps what they commit there", async () => {
  const { made, id } = await conflicted("echo Both > readme.txt");
  made.git("checkout", "-q", `afterturn/${id}`);
  commit(made, { "by-hand": "" });
  await made.supervise();
  expect(commentsOf(await made.chain(), "switch away from it")).toHaveLength(1);
  made.git("checkout", "-q", "-");
  await made.resume(id);
  await made.supervise();
  expect((await made.land(id)).code).toBe(0);
  expect(made.note("prompt-review2")).toContain("lost anything of either side");
  expect(made.git("ls-files", "*.txt", "by-hand")).toBe("by-hand\nreadme.txt\nwork.txt\n");
});

test.concurrent.each([
  ["aborted the merge", "git merge --abort; touch other"],
  ["kept none of its work", "git checkout --ours readme.txt; git rm -qf work.txt"],
])("a repair that has %s is held", async (cause, repair) => {
  const { made } = await conflicted(repair);
  await made.supervise();
  expect(commentsOf(await made.chain(), cause)).toHaveLength(1);
});

test.concurrent("a setup that fails only on the merge becomes a repair", async () => {
  const { made, id } = await ready({ board: { setup: "! ls work.txt other" } });
  commit(made, { other: "" });
  expect((await made.land(id)).last()).toMatchObject({ status: "waiting" });
});

test.concurrent("looking at the branch of a chain that came from none does not land it", async () => {
  const made = board();
  made.git("checkout", "-q", "--detach");
  const id = await made.add();
  await made.supervise();
  made.git("checkout", "-q", `afterturn/${id}`);
  expectRefused(await made.land(id), "check out the one to land on");
});

test.concurrent("a round that changes nothing leaves the approval standing", async () => {
  const { made, id } = await ready({ coder: `test $ROLE != root || ${WORK}` });
  await made.resume(id, "Look again.");
  await made.supervise();
  expect((await made.resume(id)).last().status).toBe("ready");
});

test.concurrent.each([
  ["merged", (branch) => [["merge", "-q", "--no-edit", branch]]],
  [
    "squashed",
    (branch) => [
      ["merge", "-q", "--squash", branch],
      ["commit", "-qm", "Squashed"],
    ],
  ],
  ["cherry-picked", (branch) => [["cherry-pick", branch]]],
])("a branch that was %s by hand and deleted reads as landed", async (_, steps) => {
  const { made, id } = await ready();
  const listed = async () => (await made.afterturn("board", "list", "--json")).last()[0].status;
  commit(made, { other: "" });
  expect(await listed()).toBe("ready");
  for (const step of steps(`afterturn/${id}`)) made.git(...step);
  made.git("branch", "-qD", `afterturn/${id}`);
  expect(await listed()).toBe("landed");
});

const HAS_MOVED = '"$GIT" -C "$ROOT" cat-file -e HEAD:work.txt 2>/dev/null';
/** The git command to stop at, and a condition in shell. */
const GIT_STEPS = {
  "making the scratch worktree": ["worktree add", "true"],
  merging: ["--commit", "true"],
  "removing the scratch worktree": ["worktree remove", 'test -e "$NOTES/checked"'],
  "moving the branch": ["--ff-only", "true"],
  "having moved the branch": ["--ff-only", `"$GIT" "$@" && ${HAS_MOVED}`],
};

test.concurrent.each([...Object.keys(GIT_STEPS), "setup", "checks"])(
  "kill -9 (%s), then a restart, lands it once",
  async (step) => {
    const stall = (here) =>
      `if [ "${here}" = "${step}" ] && [ -e other ]; then ${firstTime("exec sleep 600")}; fi`;
    const checks = [`${stall("checks")}; test ! -e other || touch "$NOTES/checked"`];
    const { made, id } = await ready({ checks, board: { setup: stall("setup") } });
    commit(made, { other: "" });
    const before = tip(made);
    const inGit = GIT_STEPS[step];
    const first = made.start(
      ["board", "land", id],
      inGit && { ...stallingGit(made.notes, inGit), ROOT: made.root },
    );
    const stalled = await made.noted("stalled");
    if (!inGit) await made.hasRecordedProcess(stalled);
    first.child.kill("SIGKILL");
    await first.ended;

    const again = step === "checks" ? ["supervise", "--once"] : ["board", "land", id];
    const { code, stderr } = await made.start(again, clockAhead(15)).ended;
    expect(code, stderr).toBe(0);
    expect(await made.chain()).toMatchObject({ status: "landed", landed_as: tip(made) });
    expect(made.git("log", "-1", "--format=%P").trim()).toBe(
      `${before} ${tip(made, `afterturn/${id}`)}`,
    );
    expect([made.git("status", "--porcelain"), made.read("work.txt"), isAlive(stalled)]).toEqual([
      "",
      `${id}\n`,
      false,
    ]);
    expectTidy(made);
  },
);
