import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { board, commentsOf, policyFile, SHIP, WORK } from "./board-support.ts";

const COMMIT_ALL = "git add -A; git -c user.name=A -c user.email=a@example.invalid commit -qm Mine";

test.concurrent("only the agent's own changes are committed, even if it commits everything itself", async () => {
  const setup = "mkdir node_modules; touch node_modules/dep built; echo set up >> lock.txt";
  const made = board(
    {
      board: { setup, copy_files: [".env", "local", "secret"] },
      checks: ['touch "report-$(ls | wc -l | tr -d " ")"; test -e work.txt'],
      coder: `cat .env local/key secret > "$NOTES/copied"
        if [ $AFTERTURN_TURN = 1 ]; then rm readme.txt .gitignore; touch 'né w'
        else ${WORK}; echo more >> .env; ${COMMIT_ALL}; fi`,
    },
    { "lock.txt": "", ".gitignore": "secret\n" },
  );
  made.write({ ".env": "A\n", "local/key": "B\n", secret: "C\n", "readme.txt": "Unsaved\n" });
  made.git("config", "core.quotePath", "false");
  const checkout = made.git("status", "--porcelain");
  const id = await made.add();
  await made.supervise();
  expect((await made.chain()).status).toBe("ready");
  expect(made.note("copied")).toBe("A\nB\nC\n");
  expect(made.committed(id)).toEqual(["D\t.gitignore", "A\tné w", "D\treadme.txt", "A\twork.txt"]);
  expect(made.git("log", "--format=%s", `HEAD..afterturn/${id}`)).toBe("Do the work\n");
  expect(made.git("status", "--porcelain")).toBe(checkout);
  expect(made.read("readme.txt")).toBe("Unsaved\n");
  expect(fs.existsSync(made.worktree(id))).toBe(false);
});

test.concurrent("no git hook runs, no identity is needed, and nothing is pushed", async () => {
  const made = board();
  const hooks = ["post-checkout", "pre-commit", "post-index-change", "reference-transaction"];
  const remote = join(made.notes, "remote");
  made.git("init", "--quiet", "--bare", remote);
  made.git("remote", "add", "origin", remote);
  made.git("config", "user.useConfigOnly", "true");
  for (const hook of hooks) {
    const script = `#!/bin/sh\ntouch "$NOTES/hooked"\nexit 1\n`;
    fs.writeFileSync(join(made.root, ".git/hooks", hook), script, { mode: 0o755 });
  }
  const id = await made.add();
  await made.supervise();
  expect(made.git("log", "-1", "--format=%an", `afterturn/${id}`)).toBe("Afterturn\n");
  expect(fs.existsSync(join(made.notes, "hooked"))).toBe(false);
  expect(made.git("ls-remote", "origin")).toBe("");
});

test.concurrent("a project in a subfolder is set up, checked and worked on there", async () => {
  const { "afterturn.yaml": policy } = policyFile({
    board: { setup: "touch built", copy_files: [".env"] },
    checks: [{ command: "test -e built && test -e .env && test -e work.txt", paths: ["*.txt"] }],
    coder: `${WORK}; echo shared >> ../readme.txt`,
  });
  const made = board({ coder: "false" }, { "app/afterturn.yaml": policy });
  made.write({ "app/.env": "" });
  const inApp = (...args) => made.start([...args, "--json"], {}, join(made.root, "app")).ended;
  const id = (await inApp("board", "add", "Work")).last().card;
  await inApp("supervise", "--once");
  expect((await inApp("board", "list")).last()).toMatchObject([{ status: "ready" }]);
  expect(made.committed(id)).toEqual(["A\tapp/work.txt", "M\treadme.txt"]);
  expect(await made.chains()).toEqual([]);
});

test.concurrent("the policy in a worktree has no say", async () => {
  const coder = `echo 'checks: ["true"]' > afterturn.yaml`;
  const made = board({ coder, checks: ["false"], gate: { retries: 0 } });
  const id = await made.add();
  await made.supervise();
  await made.resume(id, "--repin");
  await made.supervise();
  expect(commentsOf(await made.chain(), "Gave up")).toHaveLength(2);
});

test.concurrent("copy_files that are missing or lead out of the project hold the card", async () => {
  const made = board();
  fs.writeFileSync(join(made.notes, "outside"), "");
  fs.symlinkSync(made.notes, join(made.root, "link"));
  const id = await made.add();
  for (const [name, cause] of [
    ["../notes/outside", "leads out of the project"],
    ["link/outside", "leads out of the project"],
    [".env", 'there is no ".env"'],
  ]) {
    made.write(policyFile({ board: { copy_files: [name] } }));
    await made.supervise();
    expect(commentsOf(await made.chain()).at(-1).body).toContain(cause);
    await made.resume(id);
  }
  expect(made.turns()).toEqual([]);
});

test.concurrent("after a failed setup the card starts from a committed fix, but discards no edit", async () => {
  const made = board({ board: { setup: "test -e fix" } });
  const id = await made.add();
  await made.supervise();
  const edited = join(made.worktree(id), "readme.txt");
  fs.writeFileSync(edited, "Mine\n");
  made.write({ fix: "" });
  made.git("add", "fix");
  made.git("commit", "--quiet", "--message", "Fix");
  await made.resume(id);
  await made.supervise();
  expect(fs.readFileSync(edited, "utf8")).toBe("Mine\n");

  fs.writeFileSync(edited, "Hello\n");
  await made.resume(id);
  await made.supervise();
  expect((await made.chain()).status).toBe("ready");
});

test.concurrent.each([
  ["edits files", "echo x >> work.txt; rm readme.txt; touch new", "readme.txt, work.txt"],
  ["commits", `git checkout -qb other; touch new; ${COMMIT_ALL}`, "HEAD, new"],
])("a review that %s is reset and escalated", async (_, script, named) => {
  const made = board({ reviewer: `${script}; ${SHIP}` });
  const id = await made.add();
  await made.supervise();
  const chain = await made.chain();
  expect(chain.status).toBe("escalated");
  expect(commentsOf(chain, "READY")).toEqual([]);
  expect(commentsOf(chain, `These were reset: ${named}.`)).toHaveLength(1);
  expect(made.git("rev-parse", chain.branch).trim()).toBe(chain.cards[0].result.head_commit);
  // Only a worktree that is clean again is removed.
  expect(fs.existsSync(made.worktree(id))).toBe(false);
});

test.concurrent("a worktree with changes in it outlives its chain", async () => {
  const made = board();
  // Once the review is done the supervisor is told to look away, which leaves time for an edit.
  const { "afterturn.yaml": away } = policyFile({ kanban: { supervise_assignees: ["other"] } });
  fs.writeFileSync(join(made.notes, "away"), away);
  made.write(policyFile({ reviewer: `cp "$NOTES/away" '${made.root}/afterturn.yaml'; ${SHIP}` }));
  const id = await made.add();
  await made.supervise();
  const draft = join(made.worktree(id), "draft.txt");
  fs.writeFileSync(draft, "Mine");
  made.write(policyFile({}));
  await made.supervise();
  expect(await made.chain()).toMatchObject({ status: "ready", has_worktree: true });
  expect(fs.readFileSync(draft, "utf8")).toBe("Mine");
  expect((await made.afterturn("board", "list")).stdout).toContain("has changes: draft.txt");
});
