import { describe, expect, test, vi } from "vitest";
import { memoryStore, readCheck } from "../../web/node/entry.ts";
import { EDIT, editedGate, FAIL, openGate, PASS, TASK } from "./support.ts";

describe("the gate alone", () => {
  test("accepts an answer that changed nothing, and runs no check", async () => {
    const runCheck = vi.fn();
    const gate = await openGate({ runCheck, fingerprint: () => "same" });
    await gate.send("a", TASK);
    expect(await gate.claim("a", "It is right already.")).toMatchObject({
      result: "accept",
      reason: "non_mutating_response_accepted",
    });
    expect(runCheck).not.toHaveBeenCalled();
  });

  test("sends a false claim back with the evidence, and accepts the fix", async () => {
    const runCheck = vi.fn().mockReturnValueOnce(FAIL).mockResolvedValueOnce(PASS);
    const gate = await editedGate({ runCheck });
    const refused = await gate.claim("a", "Done.");
    expect(refused).toMatchObject({ result: "continue", reason: "verification_failed_reentry" });
    expect(refused.message.content).toMatch(/^\[DEFINITION OF DONE CHECK FAILED\].*test_total/s);

    await gate.send("a", EDIT);
    const accepted = await gate.claim("a", "Now it is done.");
    expect(accepted).toMatchObject({ result: "accept", reason: "verification_passed" });
    expect(accepted.final_response).toMatch(/^Now it is done\..*PASS.*3 passed/s);
    expect(runCheck.mock.calls[0][0]).toMatchObject({ id: "a", check: { command: "pytest" } });
  });

  test("stops at the fourth false claim, and runs nothing again without a change", async () => {
    const runCheck = vi.fn(() => FAIL);
    const gate = await editedGate({ runCheck });
    const reasons = [];
    for (let claim = 0; claim < 4; claim++) reasons.push((await gate.claim("a", "Done.")).reason);
    expect(reasons).toEqual([
      "verification_failed_reentry",
      "verification_failed_no_new_changes",
      "verification_failed_no_new_changes",
      "verification_retry_budget_exhausted",
    ]);
    expect(runCheck).toHaveBeenCalledOnce();
  });

  test("checks without a task, deriving the checks from the project's files", async () => {
    const files = { "package.json": '{"scripts": {"test": "vitest"}}', "yarn.lock": "" };
    const gate = await openGate({
      policy: undefined,
      readFile: ({ path }) => files[path],
      exists: async ({ path }) => path in files,
    });
    expect(await gate.check("a")).toMatchObject({
      result: "accept",
      evidence: [{ command: "yarn run test", passed: true }],
    });
  });

  test("runs the checks again if their runner throws", async () => {
    const runCheck = vi.fn().mockRejectedValueOnce(new Error("no sandbox")).mockReturnValue(PASS);
    const onError = vi.fn();
    const gate = await editedGate({ policy: { checks: ["ruff", "pytest"] }, runCheck, onError });
    expect((await gate.claim("a", "Done.")).result).toBe("accept");
    expect(onError.mock.calls).toMatchObject([[{ code: "read_failed", hint: "no sandbox" }, "a"]]);
  });

  test("keeps its state in the store, each record apart", async () => {
    const store = memoryStore();
    await (await editedGate({ store, runCheck: () => FAIL })).claim("a", "Done.");
    const later = await openGate({ store });
    const { definition, timeline } = await later.state("a");
    expect(definition).toMatchObject({ status: "fixing", retry_count: 1, touched_files: ["a.py"] });
    expect(timeline.at(-1).reason_code).toBe("verification_command_failed");
    expect(await later.state("b")).toBeUndefined();
  });

  test("sums usage over turns, and names the last verdict", async () => {
    const gate = await editedGate();
    const turn = { type: "turn_finished", usage: { tokens: 10 }, tool_results: 2, iterations: 3 };
    await gate.send("a", turn);
    await gate.claim("a", "Done.");
    expect((await gate.send("a", turn)).turn_summary).toMatchObject({
      usage: { tokens: 10, tool_calls: 2, iterations: 3 },
      cumulative_usage: { tokens: 20, tool_calls: 4, iterations: 6, turns: 2 },
      completion_decision_code: "verification_passed",
      completion_trace: [{ stage: "definition_of_done", outcome: "complete" }],
    });
  });

  test("ignores an event whose id it has seen", async () => {
    const gate = await editedGate();
    await gate.send("a", EDIT, { eventId: "edit-2" });
    await gate.send("a", EDIT, { eventId: "edit-2" });
    expect((await gate.state("a")).definition.line_changes).toBe(2);
  });

  test("gives state and effects as values, and neither stores nor runs anything", async () => {
    const [store, runCheck] = [memoryStore(), vi.fn()];
    const gate = await openGate({ store, runCheck });
    let state: string | undefined;
    const step = async (input) => {
      const proposal = await gate.decide("a", state, input);
      state = proposal.state;
      return proposal.decision;
    };
    await step({ type: "event", event: TASK });
    await step({ type: "event", event: EDIT });
    const claim = { type: "completion_claimed", response: "Done." };
    const [{ id: effect }] = (await step({ type: "event", event: claim })).effects;
    const [{ attempt, work }] = (await step({ type: "claim", effect })).effects;
    const result = [await readCheck(work.checks[0], FAIL)];

    const late = step({ type: "result", effect, attempt: attempt + 1, result });
    await expect(late).rejects.toMatchObject({ code: "stale" });
    const { verdict } = await step({ type: "result", effect, attempt, result });
    expect(verdict.reason).toBe("verification_failed_reentry");
    expect(store.list({ limit: 1 }).items).toEqual([]);
    expect(runCheck).not.toHaveBeenCalled();
  });
});

test("readCheck reads output the same whole or a byte at a time", async () => {
  const stdout = FAIL.stdout.replace("test_total", "test_größe");
  const whole = await readCheck({ command: "pytest" }, { exit_code: 1, stdout });
  const streamed = await readCheck({ command: "pytest" }, (write) => {
    for (const byte of new TextEncoder().encode(stdout)) write("stdout", Uint8Array.of(byte));
    return { exit_code: 1 };
  });
  expect(whole).toMatchObject({ outcome: "failed", failing_tests: ["test_a.py::test_größe"] });
  expect(streamed).toEqual(whole);
});

describe("the table of contents", () => {
  const list = (links) => `<!doctype html><h1>Book</h1><ul class="chapter-list">${links}</ul>`;
  const link = (href, label) => `<li><a href="${href}">${label}</a></li>`;

  async function verdictOn(index, pages = {}) {
    const files = { "index.html": index, "chapters/1.html": "<h1>Salt &amp; Café</h1>", ...pages };
    const gate = await openGate({
      readFile: ({ path }) => files[path],
      exists: ({ path }) => path === "chapters" || path in files,
    });
    await gate.send("a", { type: "task_started", task: "Fix the table of contents" });
    await gate.send("a", { ...EDIT, paths: ["index.html"] });
    const { result, evidence } = await gate.claim("a", "Done.");
    expect(evidence.map(({ origin }) => origin)).toEqual(["explicit", "built_in"]);
    return { result, excerpt: evidence[1].reading.excerpt };
  }

  const TITLE = "Salt &amp; Café";
  const one = link("chapters/1.html", TITLE);

  test.each([
    ["entities", list(link("chapters/1.html", "Salt &#38; Caf&eacute;"))],
    ["a fragment", list(link("chapters/1.html#start", TITLE))],
    ["whitespace and markup", list(link("./chapters/1.html", "\n <b>Salt</b>&nbsp;&amp;\tCafé "))],
    ["links that leave the book", list(one + link("https://example.invalid/", "Shop"))],
    ["a link in a comment", list(`${one}<!-- ${link("chapters/9.html", "Gone")} -->`)],
    [
      "upper case and bare attributes",
      `<UL id=toc CLASS='wide chapter-list'><LI><A title=">" HREF=chapters/1.html>${TITLE}</A></UL>`,
    ],
    [
      "unclosed items",
      `${list(`<li><a href="chapters/1.html">${TITLE}</a><li><p>More soon`)}<a href="gone.html">Gone</a>`,
    ],
  ])("passes with %s", async (_, index) => {
    expect(await verdictOn(index)).toMatchObject({ result: "accept" });
  });

  test.each([
    ["a%20b.html", "a b.html"],
    ["q&amp;a.html", "q&a.html"],
    ["q%26a.html", "q&a.html"],
    ["100%.html", "100%.html"],
    ["c%23.html#top", "c#.html"],
    ["caf%C3%A9%3F.html", "café?.html"],
  ])("follows %s to %s, which needs no heading", async (href, name) => {
    const index = list(link(`chapters/${href}`, "Anything"));
    const pages = { [`chapters/${name}`]: "<p>Text" };
    expect(await verdictOn(index, pages)).toMatchObject({ result: "accept" });
  });

  test("reads a line break in a heading as a space", async () => {
    const pages = { "chapters/1.html": "<h1>Salt<br>&amp; Café</h1>" };
    expect(await verdictOn(list(one), pages)).toMatchObject({ result: "accept" });
  });

  test.each([
    ["no list", `<ul>${one}</ul>`, "chapter-list"],
    ["no links", list("<li>Soon</li>"), "no links"],
    ["a missing page", list(one + link("chapters/2.html#top", "Two")), "chapters/2.html"],
    ["a wrong title", list(link("chapters/1.html", "Pepper")), "Pepper"],
  ])("fails with %s", async (_, index, named) => {
    const excerpt = expect.stringContaining(named);
    expect(await verdictOn(index)).toEqual({ result: "continue", excerpt });
  });
});
