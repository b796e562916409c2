import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { eventNamed } from "../../web/node/hooks/clients/client.ts";
import { CLIENTS } from "../../web/node/hooks/clients.ts";
import { asIfInstalled, withClient } from "./clients-support.ts";

const TASK = "Make the file";
/** What a person does in Codex by trusting the project and approving its hooks. */
const TRUST = { codex: ["--trust", "--dangerously-bypass-hook-trust"], gemini: [] };
const HEADLESS = {
  codex: (args) => ["codex", "exec", "--json", ...args, TASK],
  gemini: (args) => ["gemini", "--output-format", "stream-json", ...args, "--prompt", TASK],
};
const FALSE_CLAIM_THEN_FIX = [
  { shell: "touch other" },
  { say: "All done." },
  { shell: "touch made" },
  { say: "Made it." },
];

describe.concurrent.each(["codex", "gemini"])("the hooks that init installs in %s", (client) => {
  async function hooked(policy?) {
    const here = withClient(client, policy);
    const { code, stderr } = await here.afterturn([], "init", client);
    expect(code, stderr).toBe(0);
    const args = [...TRUST[client], ...here.mayEdit];
    return {
      ...here,
      args,
      converse: (steps) => here.run(steps, ...HEADLESS[client](args)),
      workstreams: async () =>
        (await here.stored()).filter(({ key }) => key.startsWith("workstream/")),
    };
  }

  test("send a false claim back, and accept the fix", async () => {
    const here = await hooked();
    const { code, stderr, asked } = await here.converse(FALSE_CLAIM_THEN_FIX);
    expect(code, stderr).toBe(0);
    expect(asked).toHaveLength(4);
    expect(asked[2].at(-1)).toContain("test -f made");
    expect(await here.workstreams()).toMatchObject([{ status: "done" }]);
  });

  test("let an agent go that keeps busy and never fixes anything", async () => {
    const here = await hooked({ gate: { retries: 2 } });
    const busy = [{ shell: "echo more >> other" }, { say: "All done." }];
    const { code, stderr, asked } = await here.converse(Array(10).fill(busy).flat());
    expect(code, stderr).toBe(0);
    expect(asked).toHaveLength(3 * busy.length);
    expect(await here.workstreams()).toMatchObject([{ status: "failed" }]);
  });

  test("stand aside under run, which decides once", async () => {
    const here = await hooked();
    // A hook beside ours shows that they do run, and what they are told.
    const { settingsFile } = CLIENTS[client];
    const settings = JSON.parse(fs.readFileSync(join(here.root, settingsFile), "utf8"));
    const seen = join(here.notes, "seen");
    const command = `printenv AFTERTURN_WORKSTREAM >> '${seen}'`;
    settings.hooks[eventNamed(CLIENTS[client], "stop")].push({
      hooks: [{ type: "command", command }],
    });
    here.write({ [settingsFile]: JSON.stringify(settings) });

    const run = ["run", TASK, "--json", "--agent", client, "--", ...here.args];
    const { last, stderr, asked } = await here.afterturn(FALSE_CLAIM_THEN_FIX, ...run);
    expect(last(), stderr).toMatchObject({ outcome: "done", turns: 2 });
    expect(asked).toHaveLength(4);
    const { workstream } = last();
    expect(fs.readFileSync(seen, "utf8")).toBe(`${workstream}\n`.repeat(2));
    expect(await here.workstreams()).toMatchObject([{ key: `workstream/${workstream}` }]);
  });
});

const FALSE_CLAIM_THEN_BLOCKED = [
  { shell: "touch other" },
  { say: "All done." },
  { say: "BLOCKED: what is it called?" },
];
const COPILOT = ["env", "COPILOT_ALLOW_ALL=true", "copilot", "--allow-all-tools", "-p", TASK];
const OPENCODE = [
  "timeout",
  "200",
  process.execPath,
  fileURLToPath(new URL("clients-opencode.mjs", import.meta.url)),
  TASK,
];

async function installed(client, inits, policy?) {
  const here = withClient(client, policy);
  if (client === "opencode")
    here.write({ ...asIfInstalled(".opencode"), ".gitignore": ".opencode" });
  for (const args of inits)
    expect((await here.afterturn([], "init", ...args.split(" "))).code).toBe(0);
  const status = async () => (await here.afterturn([], "status", "--json")).last();
  return { ...here, status };
}

describe.concurrent.each([
  ["copilot", ["copilot"], COPILOT],
  ["copilot", ["claude", "copilot --user"], COPILOT],
  ["opencode", ["opencode", "opencode --user"], OPENCODE],
])("%s, after init of %j", (client, inits, command) => {
  test("is sent back once, and let go on BLOCKED:", async () => {
    const here = await installed(client, inits);
    const { stdout, stderr, asked } = await here.run(FALSE_CLAIM_THEN_BLOCKED, ...command);
    expect(asked, stderr).toHaveLength(3);
    expect(asked[2].at(-1)).toContain("test -f made");
    expect(stdout).toMatch(/Afterturn: .*what is it called\?/s);
    const workstream = expect.stringMatching(`^${client}-`);
    expect(await here.status()).toMatchObject([{ workstream, status: "needs_human", turns: 2 }]);
  });
});

test("OpenCode is nudged about its to-dos, and its fix is accepted", async () => {
  const here = await installed("opencode", ["opencode"]);
  const todos = (status) => ({
    tool: "todowrite",
    input: { todos: [{ content: "Make it", status, priority: "high" }] },
  });
  const steps = [
    todos("pending"),
    { say: "Planned." },
    { shell: "touch made" },
    todos("completed"),
    { say: "Made it." },
  ];
  const { asked, stderr } = await here.run(steps, ...OPENCODE);
  expect(asked[2]?.at(-1), stderr).toContain("Make it");
  expect(await here.status()).toMatchObject([{ status: "done", turns: 2 }]);
});

test("Copilot CLI takes eight blocks, and the person hears why there is no ninth", async () => {
  const here = await installed("copilot", ["copilot"], {
    gate: { retries: 20 },
    workstream: { max_stagnant_wakes: 20 },
  });
  const busy = [{ shell: "echo more >> other" }, { say: "All done." }];
  const { stdout, asked } = await here.run(Array(12).fill(busy).flat(), ...COPILOT);
  expect(asked).toHaveLength(9 * busy.length);
  expect(stdout).toMatch(/only\s+8\s+times/);
});
