import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { board, commentsOf } from "./board-support.ts";
import { conversation } from "./hook-support.ts";
import { serve } from "./serve-support.ts";
import { agent, BUGGY, FIX, project, sizeOf } from "./support.ts";

const run = async (here, script, ...options) =>
  (await here.afterturn("run", "Fix the sum", "--json", ...options, ...agent(script))).last()
    .workstream;

test("why names the files, the fixed tests and the totals", async () => {
  const here = project({ ...BUGGY, "old.txt": "old\n" });
  const id = await run(
    here,
    `if [ $AFTERTURN_TURN = 1 ]; then mv old.txt new.txt; else ${FIX}; fi`,
  );
  const { stdout } = await here.afterturn("why", id);
  expect(stdout).toMatch(/Task: Fix the sum \(2 turns, \d+ s\)/);
  expect(stdout).toContain(
    "3 files changed:\n  modified add.js\n  added    new.txt\n  deleted  old.txt",
  );
  expect(stdout.match(/files changed/g)).toHaveLength(1);
  expect(stdout).toMatch(/Fixed tests:\n.*adds negative numbers/);
});

test("diff prints a patch that git applies, after the files have moved on", async () => {
  const before = {
    "crlf.txt": "a\r\nb\r\n",
    "gone.txt": "gone\n",
    "tool.sh": "true\n",
    "mine.txt": "1\n",
  };
  const here = project(before);
  here.write({ "mine.txt": "the person's own\n" });
  const script = `printf 'a\\r\\nc' > crlf.txt; rm gone.txt; chmod +x tool.sh; : > empty; echo é > 'né "w".txt'`;
  const id = await run(here, script, "--check", "touch left-by-check");
  here.git("checkout", "mine.txt");
  here.git("add", "--all", ":!left-by-check");
  const tree = here.git("write-tree");
  here.git("reset", "--hard");
  here.git("clean", "-fd");

  const { stdout } = await here.afterturn("diff", id);
  expect(stdout).not.toMatch(/mine|left-by-check/);
  execFileSync("git", ["apply", "--index"], { cwd: here.root, input: stdout, stdio: "pipe" });
  expect(here.git("write-tree")).toBe(tree);
});

test("a patch only names a binary file and a 50 MB one, hides a secret, and does not swell the state", async () => {
  const here = project();
  const script =
    "head -c 37500000 /dev/urandom | base64 > huge.txt; printf 'a\\0b' > logo.png; echo pässwörd-99 > small.txt";
  const id = await run(here, script, "--check", "true");
  here.env.DB_PASSWORD = "pässwörd-99";
  const { stdout, stderr } = await here.afterturn("diff", id);
  expect(stdout).toMatch(/\+\+\+ b\/small.txt\n.*\n\+\[key\]/);
  expect(stderr).toMatch(/huge\.txt was added.*\n.*logo\.png was added\. It is binary/);
  const { body } = await (await serve(here)).api(`/page/workstreams/${id}/diff`);
  expect(body.map(({ path, hunks }) => [path, hunks.length > 0])).toEqual([
    ["huge.txt", false],
    ["logo.png", false],
    ["small.txt", true],
  ]);
  expect(sizeOf(here.home)).toBeLessThan(1e6);
});

test("each task of a conversation keeps its own patch", async () => {
  const here = project({ "afterturn.yaml": "checks: ['true']" });
  const chat = conversation(here);
  for (const name of ["first", "second"]) {
    await chat.prompt({ prompt: `Write the ${name}` });
    await chat.edit({ [name]: "text\n" });
    await chat.stop();
  }
  const paths = async (...args) =>
    (await here.afterturn("diff", chat.id, "--json", ...args)).lines().map(({ path }) => path);
  expect([await paths("--task", "1"), await paths()]).toEqual([["first"], ["second"]]);
  expect((await here.afterturn("diff", chat.id, "--task", "7")).code).toBe(2);
});

test("in Markdown, what an agent named stays text", async () => {
  const here = project(BUGGY);
  const name = "`[a](b)<img src=x>@all`.txt";
  const args = [
    "run",
    "Fix <b>it</b> for @all, see [x](y) #1",
    "--json",
    ...agent(`${FIX}; touch '${name}'`),
  ];
  const { workstream } = (await here.afterturn(...args)).last();
  const why = await here.afterturn("why", workstream, "--markdown");
  const check = await here.afterturn("check", "--base", "HEAD", "--markdown");
  for (const { stdout, code } of [why, check]) {
    const html = marked.parse(stdout);
    expect(code).toBe(0);
    expect(html).toMatch(/^<h3>Done: /);
    expect(html).toContain("<code>`[a](b)&lt;img src=x&gt;@all`.txt</code>");
    expect(html).not.toMatch(/<(a|b|img)\b| @all| #1/);
  }
});

test("a crashed agent's last output is shown, and not only its last line", async () => {
  const here = project({ "afterturn.yaml": "workstream: {backoff_seconds: 0}" });
  const id = await run(
    here,
    "echo 'No module named agent' >&2; echo '  at main' >&2; exit 1",
    "--check",
    "true",
  );
  expect((await here.afterturn("why", id)).stdout).toMatch(
    /last output:\n +No module named agent\n +at main/,
  );
});

test("a repin accepts what was shown, and no later edit", async () => {
  const here = project(BUGGY);
  const id = await run(
    here,
    "sed -i 's/node --test/node --test --test-name-pattern=positive/' package.json",
  );
  const { stdout } = await here.afterturn("why", id);
  expect(stdout).toMatch(
    /--repin would accept.*\n.*package\.json:\n.*@@.*\n.*-.*"node --test".*\n.*\+.*=positive/,
  );

  const server = await serve(here);
  const shown = async () =>
    (await server.api(`/page/workstreams/${id}/resumption`)).body.acceptance;
  const { digest } = await shown();
  here.write({ "afterturn.yaml": "checks: ['true']" });
  const stale = await server.steer(id, { action: "resume", repin: true, shown: digest });
  expect(stale).toMatchObject({ status: 409, body: { error: { code: "stale" } } });
  expect((await server.read(id)).status).toBe("needs_human");

  const now = await shown();
  expect(now.policy.hunks).toContain("+checks:");
  await server.steer(id, { action: "resume", repin: true, shown: now.digest });
  await server.reaches(id, "done");
  expect((await here.afterturn("why", id, "--markdown")).stdout).toMatch(
    /A person accepted this.*negative/,
  );
});

test("what the agent weakens in the turn after a repin is held again", async () => {
  const here = project(BUGGY);
  const script = `if grep -q 'Go on' "$NOTES/prompt-$AFTERTURN_TURN"; then
  sed -i 's/node --test[^"]*/true/' package.json; echo 'export const add = () => 0;' > add.js
else sed -i 's/node --test"/node --test --test-name-pattern=positive"/' package.json; fi`;
  const id = await run(here, script);
  const resumed = await here.afterturn("resume", id, "Go on", "--repin", "--json");
  expect(resumed.stderr).toContain("--test-name-pattern=positive");
  expect(resumed.last().outcome).toBe("needs_human");
});

test("a follow-up after a cancel is still held to the tests that the task started with", async () => {
  const here = project(BUGGY);
  const id = await run(here, `sed -i 's/^test("adds neg/test.skip("adds neg/' add.test.js`);
  await here.afterturn("cancel", id);
  const resumed = await here.afterturn("resume", id, "Do not skip it", "--json");
  expect(resumed.last()).toMatchObject({
    outcome: "needs_human",
    violations: [{ file: "add.test.js" }],
  });
});

test("a card's repin accepts what was shown, and no later edit", async () => {
  const files = { "test.sh": "exit 1\n", "lint.sh": "test ! -e bad\n" };
  const made = board(
    { coder: "echo 'exit 0' > test.sh", checks: ["sh test.sh", "sh lint.sh"] },
    files,
  );
  const id = await made.add();
  await made.supervise();
  expect((await made.resume(id, "--repin")).stderr).toContain("+exit 0");
  for (const name of ["lint.sh", "bad"]) writeFileSync(join(made.worktree(id), name), "exit 0\n");
  await made.supervise();
  expect(commentsOf(await made.chain()).at(-1).body).toMatch(/weakened.*lint\.sh/);
});
