// Hooks in the user's own settings. Everything here has an empty environment and a temporary home.
import * as fs from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { BIN, conversation } from "./hook-support.ts";
import { project } from "./support.ts";

const CHECKED = {
  "afterturn.yaml": "checks: ['echo run >> $NOTES/runs; test ! -f bad']\ngate: {baseline: false}",
};

function person() {
  const { notes, home: AFTERTURN_HOME } = project();
  const HOME = join(notes, "home");
  fs.mkdirSync(HOME);
  /** One of this person's projects. */
  function folder(files = CHECKED, options = {}) {
    const place = project(files, options);
    const env = { PATH: process.env.PATH, HOME, AFTERTURN_HOME, NOTES: place.notes };
    const afterturn = (args, cwd = place.root) =>
      execa("node", [BIN, ...args.split(" ")], { cwd, env, extendEnv: false, reject: false });
    const runs = () =>
      fs.existsSync(join(place.notes, "runs")) ? place.note("runs").split("\n").length - 1 : 0;
    const talk = (id = "one", flags = ["--user"]) =>
      conversation({ ...place, env }, "claude", id, flags);
    return { ...place, env, afterturn, runs, talk };
  }
  return { HOME, state: AFTERTURN_HOME, folder };
}

async function breakIt(talk) {
  await talk.prompt();
  await talk.edit({ bad: crypto.randomUUID() });
  return talk.stop();
}

test.each([
  ["claude", ".claude/settings.json"],
  ["codex", ".codex/hooks.json"],
  ["gemini", ".gemini/settings.json"],
  ["copilot", ".copilot/hooks/afterturn.json"],
  ["cursor", ".cursor/hooks.json"],
  ["opencode", ".config/opencode/plugins/afterturn.js"],
])("init %s --user writes %s, and nothing in the project", async (client, file) => {
  const { HOME, folder } = person();
  const here = folder();
  expect((await here.afterturn(`init ${client} --user`)).stdout).toContain(
    `${here.root} is allowed`,
  );
  expect(fs.readFileSync(join(HOME, file), "utf8")).toContain(
    `hook ${client} --user --timeout 86400`,
  );
  expect(here.git("status", "--porcelain") + here.read(".git/config")).not.toContain("afterturn");
  await here.afterturn(`init ${client} --user --remove`);
  expect(fs.existsSync(join(HOME, file))).toBe(false);
});

test("checks run only where they are allowed, and each conversation says so once", async () => {
  const { folder, state } = person();
  const [first, other] = [folder(), folder()];
  await first.afterturn("init claude --user");
  expect((await breakIt(first.talk())).decision).toBe("block");

  expect(await breakIt(other.talk("two"))).toEqual({
    systemMessage: expect.stringContaining("afterturn allow"),
  });
  expect(await breakIt(other.talk("two"))).toEqual({});
  expect([other.runs(), fs.readdirSync(join(state, "hooks/spool"))]).toEqual([0, []]);
  expect((await other.afterturn("doctor")).stdout).toMatch(/FAIL claude: .*not allowed/);

  await other.afterturn("allow");
  fs.rmSync(join(other.root, "bad"));
  expect((await breakIt(other.talk("two"))).decision).toBe("block");
  await other.afterturn("allow --remove");
  expect([await breakIt(other.talk("three")), other.runs()]).toEqual([{}, 1]);
});

test("it is quiet where there are no checks, allowed or not", async () => {
  const here = person().folder({ "notes.txt": "" });
  expect(await breakIt(here.talk())).toEqual({});
  expect((await here.afterturn("init claude --user")).exitCode).toBe(0);
  expect(await breakIt(here.talk())).toEqual({});
  expect((await here.afterturn("status --json")).stdout).toBe("[]");
});

test("a repository's work trees are allowed with it, but no repository inside it or that claims to be one", async () => {
  const here = person().folder();
  await here.afterturn("allow");
  const [tree, inner, fake] = [
    join(here.notes, "tree"),
    join(here.root, "inner"),
    join(here.notes, "fake"),
  ];
  here.git("worktree", "add", "-q", tree);
  here.git("clone", "-q", ".", inner);
  fs.cpSync(tree, fake, { recursive: true });
  async function stopIn(cwd) {
    const talk = here.talk(cwd);
    await talk.prompt({ cwd });
    fs.writeFileSync(join(cwd, "bad"), "");
    await talk.tool("Write", {}, { cwd });
    return Object.keys(await talk.stop({ cwd }))[0];
  }
  expect(await Promise.all([tree, inner, fake].map(stopIn))).toEqual([
    "decision",
    "systemMessage",
    "systemMessage",
  ]);
});

test("init in the home folder is for the user, and allows nothing", async () => {
  const { HOME, folder } = person();
  const here = folder();
  expect((await here.afterturn("init claude", HOME)).stdout).not.toContain("is allowed");
  expect(fs.readFileSync(join(HOME, ".claude/settings.json"), "utf8")).toContain("--user");
});

test.each([
  ["in turn", async (calls) => [await calls[0](), await calls[1]()]],
  ["at once", (calls) => Promise.all(calls.map((call) => call()))],
])("copies of the hook that run %s decide each stop once", async (_, both) => {
  const here = person().folder();
  await here.afterturn("allow");
  const copies = [here.talk(), here.talk("one", [])];
  const send = (act) => both(copies.map((copy) => () => act(copy)));
  await send((copy) => copy.prompt());
  for (const round of [1, 2]) {
    await send((copy) => copy.edit({ bad: `${round}` }));
    const replies = await send((copy) => copy.stop());
    expect(replies.map((reply) => reply.decision).sort()).toEqual(["block", undefined]);
    expect(here.runs()).toBe(round);
  }
  expect(JSON.parse((await here.afterturn("status --json")).stdout)).toMatchObject([{ turns: 3 }]);
});

test("a project's own hook needs no allowing, and the user's then says nothing", async () => {
  const here = person().folder();
  const [user, own] = [here.talk(), here.talk("one", [])];
  for (const copy of [own, user]) await copy.prompt();
  for (const copy of [own, user]) await copy.edit({ bad: "" });
  expect(await user.stop()).toEqual({});
  expect((await own.stop()).decision).toBe("block");
});

test("the user's policy gives the defaults, key by key", async () => {
  const { HOME, folder } = person();
  const file = join(HOME, ".config/afterturn/afterturn.yaml");
  fs.mkdirSync(join(file, ".."), { recursive: true });
  fs.writeFileSync(
    file,
    "gate: {retries: 1, baseline: true}\nnotify: [{command: 'cat > $NOTES/told'}]",
  );
  const here = folder({ "afterturn.yaml": `${CHECKED["afterturn.yaml"]}\nnudge:\n`, bad: "" });
  const { stdout } = await here.afterturn("run Try --json -- sh -c date>>bad");
  expect(JSON.parse(stdout.split("\n").at(-1))).toMatchObject({ outcome: "failed", turns: 2 });
  expect([here.runs(), here.note("told")]).toEqual([2, expect.stringContaining("Failed: Try")]);

  fs.writeFileSync(file, "notfy: []");
  expect((await here.afterturn("check")).stderr).toMatch(
    /\.config\/afterturn\/afterturn\.yaml: .*notfy/,
  );
});
