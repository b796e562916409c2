// A card's commit is the tree that passed, whatever git would make of it.
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BLOCK, board, commentsOf, SHIP, WORK } from "./board-support.ts";

const AS_AGENT = "git -c user.name=A -c user.email=a@example.invalid";

async function worked(made) {
  const id = await made.add();
  await made.supervise();
  return id;
}

/** Its submodule `vendor` is pinned to the first of two commits, and its origin is gone. */
function withSubmodule(policy) {
  const made = board({ checks: ["grep -q v vendor/data.txt"], ...policy });
  const origin = join(made.notes, "lib");
  made.git("init", "--quiet", origin);
  for (const version of ["v1", "v2"]) {
    fs.writeFileSync(join(origin, "data.txt"), version);
    made.git("-C", origin, "add", ".");
    made.git("-C", origin, "commit", "-qm", version);
    made.git("-C", origin, "tag", version);
  }
  made.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", origin, "vendor");
  made.git("-C", "vendor", "checkout", "-q", "v1");
  made.git("commit", "-qam", "Add the submodule");
  fs.rmSync(origin, { recursive: true });
  return made;
}

test.concurrent("a worktree has its submodules, and a moved pin is committed as a pin and lands", async () => {
  const made = withSubmodule({ coder: `${WORK}; git -C vendor checkout -q v2` });
  const id = await worked(made);
  expect(made.committed(id)).toEqual(["M\tvendor", "A\twork.txt"]);
  expect((await made.land(id)).code).toBe(0);
  const pin = made.git("-C", "vendor", "rev-parse", "v2").trim();
  expect(made.git("ls-tree", "HEAD", "vendor")).toBe(`160000 commit ${pin}\tvendor\n`);
});

test.concurrent.each([
  ["an edit", "echo v3 > vendor/data.txt"],
  ["a new file", "echo v3 > vendor/more.txt"],
  ["a commit", `echo v3 > vendor/data.txt; ${AS_AGENT} -C vendor commit -qam Mine`],
])("%s inside a submodule holds the card, and outlasts a cancel", async (_, coder) => {
  const made = withSubmodule({ coder: `${WORK}; ${coder}` });
  const id = await worked(made);
  expect(commentsOf(await made.chain(), "exist nowhere else")).toHaveLength(1);
  expect((await made.afterturn("cancel", id)).stderr).toContain("The worktree was kept");
  expect(fs.existsSync(join(made.worktree(id), "vendor/data.txt"))).toBe(true);
});

test.concurrent("test data under a tool's folder name is committed, and what tools wrote is not", async () => {
  const kept = [
    "lib/node_modules/own.js",
    "test/fixtures/.cache/entry",
    "test/fixtures/app/node_modules/dep/index.js",
  ];
  const left = [
    ...["node_modules/dep/index.js", ".cache/entry", "test/__pycache__/a.pyc"],
    ...["test/app/node_modules/.package-lock.json", "test/app/node_modules/dep/index.js"],
  ];
  const coder = `for file in ${[...kept, ...left].join(" ")}; do mkdir -p $(dirname $file); echo 1 > $file; done`;
  const made = board({ coder: `${coder}; ${WORK}` });
  expect(made.committed(await worked(made))).toEqual(
    [...kept, "work.txt"].map((path) => `A\t${path}`),
  );
});

test.concurrent("a name that is not UTF-8, or holds a line end, is committed as it is", async () => {
  const made = board({ coder: `echo 1 > "$(printf 'caf\\351')"; echo 1 > "$(printf 'a\\nb')"` });
  expect(made.committed(await worked(made))).toEqual(['A\t"a\\nb"', 'A\t"caf\\351"']);
  expect((await made.chain()).status).toBe("ready");
});

test.concurrent("a log that the reviewer's client writes voids no review, and reaches no commit", async () => {
  const reviewer = `mkdir -p logs; echo '{}' >> logs/stop.json; if [ $ROLE = review1 ]; then ${BLOCK}; else ${SHIP}; fi`;
  const made = board({ reviewer });
  const id = await worked(made);
  expect(await made.chain()).toMatchObject({ status: "ready", has_worktree: false });
  expect(made.committed(id)).toEqual(["A\twork.txt"]);
});

test.concurrent("a setup that is fixed by an amended commit starts from that commit", async () => {
  const made = board({ board: { setup: "sh setup.sh" } }, { "setup.sh": "exit 1\n" });
  const id = await worked(made);
  expect(await made.chain()).toMatchObject({ status: "blocked", workstream: undefined });
  expect((await made.afterturn("why", id)).stdout).toContain("the setup `sh setup.sh` failed");
  made.write({ "setup.sh": "true\n" });
  made.git("commit", "-qa", "--amend", "--no-edit");
  await made.resume(id);
  await made.supervise();
  expect(await made.chain()).toMatchObject({
    status: "ready",
    base: made.git("rev-parse", "HEAD").trim(),
  });
});

test.concurrent("an ignored file that the agent adds by force is committed, unless it was copied", async () => {
  const coder = "touch forced ignored; git add -f forced .env";
  const made = board(
    { coder, board: { copy_files: [".env"] } },
    { ".gitignore": "forced\nignored\n.env\n" },
  );
  made.write({ ".env": "" });
  expect(made.committed(await worked(made))).toEqual(["A\tforced"]);
});

test.concurrent("a person's fix on the branch outlasts a second failure of the setup", async () => {
  const made = board({ board: { setup: 'test -e fix && test -e "$NOTES/up"' } });
  const id = await worked(made);
  fs.writeFileSync(join(made.worktree(id), "fix"), "");
  made.git("-C", made.worktree(id), "add", "fix");
  made.git("-C", made.worktree(id), "commit", "-qm", "Fix");
  for (const note of ["down", "up"]) {
    fs.writeFileSync(join(made.notes, note), "");
    await made.resume(id);
    await made.supervise();
  }
  expect(made.committed(id)).toEqual(["A\tfix", "A\twork.txt"]);
});
