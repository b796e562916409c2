import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { KEPT_FILE_MIB } from "../../web/node/tree/contents.ts";
import { Hasher } from "../../web/node/tree/hasher.ts";
import { UNTRACKED_FILE_LIMIT } from "../../web/node/tree/skipped.ts";
import { WorkTree } from "../../web/node/tree/work-tree.ts";

vi.setConfig({ testTimeout: 60_000 });
const COMMIT = "git add -A && git commit -qm work";
const REPOSITORY = `git init -q && ${COMMIT}`;
let home = "";
let root = "";

beforeEach(() => {
  home = fs.mkdtempSync(join(tmpdir(), "afterturn-tree-"));
  root = join(home, "project");
  fs.mkdirSync(root);
  fs.writeFileSync(join(home, "gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, "gitconfig"));
  sh("mkdir src; echo one > src/a; echo two > b; echo first > x.test");
});

afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(home, { recursive: true });
});

const sh = (script) => execSync(`set -e; ${script}`, { cwd: root, stdio: "pipe" }).toString();
const gitFiles = () => sh("find .git -type f -exec cksum {} + | sort");
const open = (folder = "") => new WorkTree(join(root, folder), { stateDir: join(home, "state") });

async function changesBy(script, folder = "") {
  const from = await open(folder).fingerprint();
  sh(script);
  const to = await open(folder).fingerprint();
  const changes = await open(folder).changes(from, to);
  expect(from === to).toBe(changes.length === 0);
  return changes;
}

const after = async (...args) => (await changesBy(...args)).map((c) => `${c.change} ${c.path}`);

const readAt = async (fingerprint, paths, folder = "") =>
  (await open(folder).read(fingerprint, paths)).map(
    (file) => file && `${file.mode} ${Buffer.from(file.bytes)}`,
  );

describe.each([
  ["a repository", REPOSITORY, true],
  ["a SHA-256 repository", `git init -q --object-format=sha256 && ${COMMIT}`, true],
  ["a repository with no commit", "git init -q && git add -A", true],
  ["a subfolder of a repository", `cd ..; echo state > .gitignore; ${REPOSITORY}`, true],
  ["a folder that its repository ignores", "cd ..; git init -q; echo '*' > .gitignore", false],
  ["a plain folder", "true", false],
])("in %s", (_, setup, tracked) => {
  beforeEach(() => void sh(setup));

  test("reports changes", async () => {
    expect(await changesBy("rm b; echo new > c.test; echo second >> x.test")).toStrictEqual([
      { path: "b", change: "deleted", tracked },
      { path: "c.test", change: "added", tracked: false },
      {
        path: "x.test",
        change: "modified",
        tracked,
      },
    ]);
  });

  test("reads files as they were, whether or not they were committed", async () => {
    sh("echo dirty > b; echo run > 'é s'; chmod +x 'é s'; ln -s b link; : > empty");
    const from = await open().fingerprint();
    sh("rm -r src b link 'é s' empty; echo new > later");
    expect(await readAt(from, ["src/a", "b", "é s", "link", "empty", "later", "src"])).toEqual([
      "file one\n",
      "file dirty\n",
      "executable run\n",
      "symlink b",
      "file ",
      null,
      null,
    ]);
  });

  test("sees same-size edits at once, and returns on a revert", async () => {
    const original = await open().fingerprint();
    for (const word of ["uno", "ein", "one"]) {
      expect(await after(`echo ${word} > src/a`)).toEqual(["modified src/a"]);
    }
    sh("touch -t 200101010000 b; echo outside > ../outside");
    expect(await open().fingerprint()).toBe(original);
  });

  test("sees executable bits, symlink targets and changes of type", async () => {
    expect(await after("chmod +x b; ln -s b link")).toEqual(["modified b", "added link"]);
    expect(await after("rm link; ln -s nowhere link")).toEqual(["modified link"]);
    expect(await after("rm b; mkfifo b pipe")).toEqual(["deleted b"]);
    expect(await after("mv src lib; ln -s lib src")).toEqual([
      "added lib/a",
      "added src",
      "deleted src/a",
    ]);
  });

  test("copes with odd names", async () => {
    const names = ['"q\\', "-n", ":(top)*", "__proto__", "a\tb\nc\r", "é 日本"];
    const from = await open().fingerprint();
    for (const name of names) fs.writeFileSync(join(root, name), name);
    const changes = await open().changes(from, await open().fingerprint());
    expect(changes.map(({ path }) => path)).toEqual(names);
  });

  test.runIf(process.platform === "linux")("reads a name that is not UTF-8", async () => {
    expect(await after(`echo 1 > "$(printf 'n\\377')"`)).toEqual(["added n\uFFFD"]);
    expect(await after(`echo 2 > "$(printf 'n\\377')"`)).toEqual(["modified n\uFFFD"]);
  });

  test.skipIf(process.getuid() === 0)("notices edits to an unreadable file", async () => {
    sh("chmod 200 b");
    expect(await after("echo more >> b")).toEqual(["modified b"]);
  });

  test("skips caches and the state directory", async () => {
    const script = `mkdir -p node_modules src/__pycache__ out/deep env
      touch node_modules/m src/__pycache__/p out/CACHEDIR.TAG out/deep/o env/pyvenv.cfg`;
    expect(await after(script, "", { stateDir: join(root, "kept") })).toEqual([]);
  });

  test("looks inside a nested repository, even once it is deleted", async () => {
    sh(`mkdir inner; cd inner; echo old > i.test; echo log > .gitignore; ${REPOSITORY}`);
    expect(await changesBy(`cd inner; touch log; echo new > i.test; ${COMMIT}`)).toMatchObject([
      { path: "inner/i.test", tracked: true },
    ]);
    expect(await after("rm -rf inner")).toEqual([
      "deleted inner/.gitignore",
      "deleted inner/i.test",
    ]);
  });
});

describe("with git", () => {
  beforeEach(() => void sh(REPOSITORY));

  test("staging, committing and ignored files change nothing", async () => {
    sh("echo edit >> b; rm src/a; echo '*.log' > .gitignore; ln -s b link; chmod +x x.test");
    for (const step of ["git add -N .", "git add -A", COMMIT, "git rm -q --cached b", "> a.log"]) {
      expect(await after(step, "", { stateDir: join(root, "kept") })).toEqual([]);
    }
  });

  test("compares across commits", async () => {
    expect(await changesBy(`git mv x.test y.test; ${COMMIT}`)).toEqual([
      { path: "x.test", change: "deleted", tracked: true },
      { path: "y.test", change: "added", tracked: true },
    ]);
  });

  test("leaves the repository untouched and runs no file monitor", async () => {
    sh("git config core.fsmonitor 'touch .git/monitored'; touch -t 200101010000 src/a");
    const before = gitFiles();
    expect(await after("echo more >> x.test; touch c")).toEqual(["added c", "modified x.test"]);
    expect(gitFiles()).toBe(before);
  });

  test.each(["assume-unchanged", "skip-worktree"])("sees through %s", async (flag) => {
    expect(await after(`git update-index --${flag} b`)).toEqual([]);
    expect(await after("echo edit >> b")).toEqual(["modified b"]);
  });

  test("does not take a sparse checkout for a deletion", async () => {
    expect(await after("git sparse-checkout set elsewhere; test ! -e src/a")).toEqual([]);
  });

  test("writes no objects for a sparse index", async () => {
    sh("git sparse-checkout set --sparse-index in; mkdir in; echo new > in/f; git add in");
    const before = gitFiles();
    expect(await after("echo more >> b")).toEqual(["modified b"]);
    expect(await after("echo more >> in/f", "in")).toEqual(["modified f"]);
    expect(gitFiles()).toBe(before);
  });

  test("reads a conflicted file", async () => {
    sh(`git checkout -qb side; echo l > b; ${COMMIT}; git checkout -q -; echo r > b; ${COMMIT}`);
    expect(await after("git merge side || true")).toEqual(["modified b"]);
    expect(await after(COMMIT)).toEqual([]);
  });

  test.each([
    "git config core.autocrlf true",
    "git config filter.up.clean 'tr a-z A-Z'; echo '/src/* filter=up' > .gitattributes",
    "git config core.fileMode false; chmod +x src/a",
  ])("is not misled after %s", async (setup) => {
    sh(`${setup}; printf 'line\\r\\n' > src/a; printf 'new\\r\\n' > src/n`);
    expect(await after(COMMIT, "src")).toEqual([]);
    expect(await after("touch -t 200101010000 src/a", "src")).toEqual([]);
    expect(await after("echo 1 >> src/a", "src")).toEqual(["modified a"]);
  });

  test("follows a submodule through edits, commits and removal", async () => {
    sh(`mkdir ../library; cd ../library; echo v1 > f; ${REPOSITORY}`);
    const add = "git -c protocol.file.allow=always submodule add ../library lib";
    expect(await after(`${add}; ${COMMIT}`)).toEqual(["added .gitmodules", "added lib/f"]);
    expect(await after("echo v2 > lib/f")).toEqual(["modified lib/f"]);
    expect(await after(`cd lib; ${COMMIT}; cd ..; ${COMMIT}`)).toEqual([]);
    expect(await after("git submodule deinit -f lib")).toEqual(["deleted lib/f"]);
  });

  test.each(["PATH", "GIT_DIR"])("gives the same value when %s leads nowhere", async (name) => {
    const expected = await open().fingerprint();
    vi.stubEnv(name, join(home, "nowhere"));
    expect(await open().fingerprint()).toBe(expected);
  });

  test("survives files that vanish while it reads", async () => {
    const original = await open().fingerprint();
    sh("touch gone1 gone2 gone3");
    const { hash } = Hasher.prototype;
    vi.spyOn(Hasher.prototype, "hash").mockImplementation(function (path, algorithm) {
      if (path.startsWith("gone")) fs.rmSync(join(root, path));
      return hash.call(this, path, algorithm);
    });
    onTestFinished(() => void vi.restoreAllMocks());
    expect(await open().fingerprint()).toBe(original);
  });
});

describe("old contents", () => {
  const blobs = () => sh("find ../state -name '*.blob'").split("\n").filter(Boolean);

  test("are as a checkout writes them, or as they lay on disk", async () => {
    sh(`echo 'src/* text eol=crlf' > .gitattributes; echo z > src/z; ln -s a src/l; ${REPOSITORY}`);
    sh("rm src/a src/z; git checkout -q src; printf 'x\\r\\ny\\n' > src/mixed");
    const from = await open("src").fingerprint();
    expect(await readAt(from, ["a", "l", "z", "mixed"], "src")).toEqual([
      "file one\r\n",
      "symlink a",
      "file z\r\n",
      "file x\r\ny\n",
    ]);
  });

  test("are stored once, for uncommitted files only, and last as long as a snapshot", async () => {
    sh(`${REPOSITORY}; echo same | tee c d`);
    const used = await open().fingerprint();
    expect(blobs()).toHaveLength(1);
    sh("echo unused > c");
    await open().fingerprint();
    sh("rm c d; touch -t 200101010000 ../state/*/*");
    await open().changes(used, used);
    await open().fingerprint();
    expect(blobs()).toHaveLength(1);
    expect(await readAt(used, ["c"])).toEqual(["file same\n"]);
  });

  test("name the file and the cause when they are not to be had", async () => {
    fs.writeFileSync(join(root, "big"), Buffer.alloc((KEPT_FILE_MIB << 20) + 1));
    const from = await open().fingerprint();
    await expect(readAt(from, ["big"])).rejects.toThrow(/big .* over 8 MiB/);
    sh(`echo junk | tee ${blobs().join(" ")}`);
    await expect(readAt(from, ["b"])).rejects.toThrow(/of b .* damaged/);
    expect(await readAt(await open().fingerprint(), ["b"])).toEqual(["file two\n"]);
  });

  test("are missing from an earlier release's snapshot, which still opens", async () => {
    sh(`${REPOSITORY}; echo dirty > b`);
    const from = await open().fingerprint();
    const path = join(root, sh(`ls ../state/*/*${from}.json`).trim());
    const without = (key, value) => (key === "content" ? undefined : value);
    fs.writeFileSync(path, JSON.stringify(JSON.parse(fs.readFileSync(path, "utf8"), without)));
    expect(await open().changes(from, await open().fingerprintAt("HEAD"))).toHaveLength(1);
    expect(await readAt(from, ["src/a"])).toEqual(["file one\n"]);
    await expect(readAt(from, ["b"])).rejects.toThrow(/of b .* earlier release/);
  });

  test.each(["", "src"])("of a commit match its clean checkout, in '%s'", async (folder) => {
    sh(`mkdir src/sub; cd src/sub; echo in > i; ${REPOSITORY}; cd ../..; ${REPOSITORY}`);
    const clean = await open(folder).fingerprint();
    sh(`rm -r ../state; cd src/sub; echo later > i; ${COMMIT}; cd ..; echo later > a; ${COMMIT}`);
    expect(await open(folder).fingerprintAt("HEAD~")).toBe(clean);
    const paths = ["a", "sub/i"].map((path) => (folder ? path : `src/${path}`));
    const changes = await open(folder).changes(clean, await open(folder).fingerprint());
    expect(changes.map(({ path }) => path)).toEqual(paths);
    expect(await readAt(clean, paths, folder)).toEqual(["file one\n", "file in\n"]);
    await expect(open(folder).fingerprintAt("--all")).rejects.toThrow("has no commit --all");
  });
});

describe("saved state", () => {
  const saved = () => sh("find ../state -type f").trim().split("\n");

  test("spares a settled file a second read, until it changes", async () => {
    sh("touch -t 200101010000 x.test");
    await sleep(2100);
    const first = new Hasher(root, []);
    await first.hash("x.test", "sha1");
    const cache = first.settled.map(([path, file]) => [path, { ...file, id: "remembered" }]);
    expect((await new Hasher(root, cache).hash("x.test", "sha1")).id).toBe("remembered");
    expect(await after("echo FIRST > x.test; touch -t 200101010000 x.test")).toHaveLength(1);
  });

  test("is private, and safe to write from many callers", async () => {
    const values = await Promise.all(Array.from({ length: 8 }, () => open().fingerprint()));
    expect(new Set(values).size).toBe(1);
    const modes = saved().map((path) => fs.statSync(join(root, path)).mode & 0o777);
    expect(new Set(modes)).toEqual(new Set([0o600]));
  });

  test("drops only the snapshots that have gone unused", async () => {
    const unused = await open().fingerprint();
    sh("touch c");
    const used = await open().fingerprint();
    sh(`touch d; touch -t 200101010000 ${saved().join(" ")}`);
    await open().changes(used, used);
    const latest = await open().fingerprint();
    expect(await open().changes(used, latest)).toHaveLength(1);
    await expect(open().changes(unused, latest)).rejects.toThrow(`No snapshot ${unused}`);
  });
});

test("refuses a missing folder, and one with too many files", async () => {
  await expect(open("absent").fingerprint()).rejects.toThrow("no such file or directory");
  sh(`seq ${UNTRACKED_FILE_LIMIT} | xargs touch`);
  await expect(open().fingerprint()).rejects.toThrow("files that git does not track");
  sh("git init -q");
  await expect(open().fingerprint()).rejects.toThrow("files that git does not track");
});
