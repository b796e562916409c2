import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import "../../web/node/entry.ts";
import { loadCore } from "../../web/host/core.ts";
import { listChains } from "../../web/node/runtime/board/chains.ts";
import { sqliteStore } from "../../web/node/stores/sqlite.ts";
import { eventually, project } from "./support.ts";

// These tests run concurrently, so `onTestFinished` could not tell whose project is whose.
const cleanups = [];
const atEnd = (cleanup) => void cleanups.unshift(cleanup);
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});

export const SHIP = "echo 'Verdict: SHIP'";
export const BLOCK = `echo '{"verdict": "BLOCK", "findings": ["Say what add does."]}'`;
export const WORK = "echo $AFTERTURN_WORKSTREAM >> work.txt";

/** A card's id without its chain's: `root`, `review1`, `repair1` and so on. */
const ROLE = `ROLE=$(echo "$AFTERTURN_WORKSTREAM-root" | cut -d- -f2)`;

/** Each prompt is kept as the notes `prompt-ROLE` and `prompt-ID`, and each finished turn as a line of `turns`. */
const scripted = (script: string) => [
  "sh",
  "-ec",
  `${ROLE}\ntee "$NOTES/prompt-$AFTERTURN_WORKSTREAM" > "$NOTES/prompt-$ROLE"\n${script}\necho $ROLE >> "$NOTES/turns"`,
];

export const policyFile = ({ coder = WORK, reviewer = SHIP, ...policy }) => ({
  "afterturn.yaml": JSON.stringify({
    checks: ["true"],
    agents: { coder: scripted(coder), reviewer: scripted(reviewer) },
    ...policy,
  }),
});

/** A project with a board. `coder` and `reviewer` are shell scripts, and the rest is policy. */
export function board(policy = {}, files = {}, git = true) {
  const all = { "readme.txt": "Hello\n", ...policyFile(policy), ...files };
  const made = project(all, { git, atEnd });

  async function json(...args: string[]) {
    const result = await made.afterturn(...args, "--json");
    expect(result.code, result.stderr).toBe(0);
    return result;
  }
  /** What `board list --json` prints, without the cost of a process. */
  async function chains() {
    await loadCore();
    const store = sqliteStore(join(made.home, "afterturn.db"));
    return listChains(store, made.root).finally(() => store.close());
  }
  return {
    ...made,
    chains,
    chain: async () => (await chains())[0],
    add: async (title = "Do the work", ...more: string[]) =>
      (await json("board", "add", title, ...more)).last().card,
    supervise: () => json("supervise", "--once"),
    hasRecordedProcess: (pid?: string) => eventually(() => hasRecordedProcess(made.home, pid)),
    land: (id: string) => made.afterturn("board", "land", id, "--json"),
    statuses: async () =>
      Object.fromEntries((await chains()).map(({ title, status }) => [title, status])),
    resume: (...args: string[]) => json("resume", ...args),
    turns: () =>
      fs.existsSync(join(made.notes, "turns")) ? made.note("turns").trim().split("\n") : [],
    worktree: (chain: string) => join(made.home, "worktrees", chain),
    /** What the chain's branch changes, as `M<tab>path` and the like. */
    committed: (chain: string) =>
      made.git("diff", "--name-status", `HEAD...afterturn/${chain}`).split("\n").slice(0, -1),
  };
}

export const commentsOf = (chain, part = "") =>
  chain.cards.flatMap(({ comments }) => comments ?? []).filter(({ body }) => body.includes(part));

/**
 * An npm project that cannot pass without its dependency. The coder mends it, the reviewer asks for
 * a comment, and the repair adds one. `before(step)` is a line of shell that runs at each step.
 */
export function npmBoard(before = (_step: string) => "true", policy = {}) {
  const dependencies = { plus: "file:plus.tgz" };
  const scripts = { postinstall: "sh setup.sh", test: "sh check.sh && node --test" };
  const plus = { version: "1.0.0", resolved: "file:plus.tgz" };
  const made = board(
    {
      checks: undefined,
      coder: `${before("$ROLE")}
        if [ $ROLE = root ]; then sed -i.bak s/-b/b/ add.js; rm add.js.bak
        else echo '// Adds.' >> add.js; fi`,
      reviewer: `${before("$ROLE")}\nif grep -q Adds add.js; then ${SHIP}; else ${BLOCK}; fi`,
      ...policy,
    },
    {
      "package.json": JSON.stringify({ name: "sums", type: "module", scripts, dependencies }),
      "package-lock.json": JSON.stringify({
        lockfileVersion: 3,
        packages: { "": { name: "sums", dependencies }, "node_modules/plus": plus },
      }),
      ".npmrc": `offline=true\naudit=false\nfund=false\ncache=\${NOTES}/npm\n`,
      "setup.sh": `${before("setup")}\necho done >> "$NOTES/setups"`,
      "check.sh": `grep -q -e -b add.js || { ${before("checks")}; }`,
      "add.js": 'import plus from "plus";\nexport const add = (a, b) => plus(a, -b);\n',
      "add.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { add } from "./add.js";
test("adds", () => assert.equal(add(1, 2), 3));
`,
    },
  );
  const folder = join(made.notes, "package");
  fs.mkdirSync(folder);
  fs.writeFileSync(join(folder, "package.json"), '{"name": "plus", "version": "1.0.0"}');
  fs.writeFileSync(join(folder, "index.js"), "module.exports = (a, b) => a + b;");
  execFileSync("tar", ["-czf", join(made.root, "plus.tgz"), "-C", made.notes, "package"]);
  made.git("add", ".");
  made.git("commit", "--quiet", "--message", "Add the dependency");
  return made;
}

/** How `npmBoard` must end, whatever happened on the way. */
export async function expectShippedAfterOneRepair(made, id: string) {
  const chain = await made.chain();
  const seen = {
    status: chain.status,
    cards: chain.cards.map((card) => `${card.id.replace(id, "")} ${card.status}`),
    ready: commentsOf(chain, "READY FOR HUMAN MERGE").map(({ body }) => body.includes(chain.head)),
    comments: commentsOf(chain).length,
    turns: made.turns(),
    setups: made.note("setups"),
    head: made.git("rev-parse", chain.branch).trim(),
    commits: made.git("rev-list", "--count", `HEAD..${chain.branch}`).trim(),
    committed: made.committed(id),
    code: made.git("show", `${chain.branch}:add.js`),
    worktrees: fs.readdirSync(join(made.home, "worktrees")),
    registered: made.git("worktree", "list").trim().split("\n").length,
    checkout: made.git("status", "--porcelain", "--ignored"),
  };
  expect(seen).toEqual({
    status: "ready",
    cards: [" done", "-review1 done", "-repair1 done", "-review2 done"],
    ready: [true],
    comments: 4,
    turns: ["root", "review1", "repair1", "review2"],
    setups: "done\n",
    head: chain.head,
    commits: "2",
    committed: ["M\tadd.js"],
    code: 'import plus from "plus";\nexport const add = (a, b) => plus(a, b);\n// Adds.\n',
    worktrees: [],
    registered: 1,
    checkout: "",
  });
}

export const firstTime = (then: string) =>
  `if [ ! -e "$NOTES/stalled" ]; then echo $$ > "$NOTES/stalled"; ${then}; fi`;

/** A `git` for the front of PATH that stops once, until the process that started it has died. */
export function stallingGit(folder: string, [command, condition]: string[]) {
  const stall = firstTime("while kill -0 $PPID 2>/dev/null; do sleep 0.1; done; exit 1");
  const script = `#!/bin/sh
GIT='${execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim()}'
case " $* " in *" ${command} "*) if ${condition}; then ${stall}; fi;; esac
exec "$GIT" "$@"
`;
  fs.writeFileSync(join(folder, "git"), script, { mode: 0o755 });
  return { PATH: `${folder}:${process.env.PATH}` };
}

async function hasRecordedProcess(home: string, pid?: string) {
  const store = sqliteStore(join(home, "afterturn.db"));
  try {
    const { items } = await store.list({ limit: 100 });
    const records = await Promise.all(items.map(({ key }) => store.load(key)));
    return records.some(({ state }) =>
      JSON.parse(state).effects.some(
        ({ process }) => process && (!pid || process.pid === Number(pid)),
      ),
    );
  } finally {
    store.close();
  }
}

export function clockAhead(seconds: number) {
  const code = `const now = Date.now; Date.now = () => now() + ${seconds * 1000};`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}` };
}
