// Behaviour of the projects that Afterturn's parts come from, at the points where it is easy to miss.
import { expect, onTestFinished, test, vi } from "vitest";
import { createPostTasks, planBoard } from "../../web/node/entry.ts";
import { failing, fakeBoards, finished, stamped, supervising } from "./supervisor-support.ts";
import { ASK, openWorkstreams, virtualClock } from "./support.ts";

const REVIEW = stamped("review", 1, { verdict: "SHIP" });
const FINISHED = { type: "task_finished", status: "completed", task: "T", answer: "A" };
const policy = { post_task: { model: "m", stages: ["reflection"] } };

async function openPostTasks(options) {
  const part = await createPostTasks({ policy, clock: virtualClock(), ...options });
  onTestFinished(() => part.close());
  return part;
}

test("a SHIP whose root is missing is marked ready once in ten ticks, after a comment that works", async () => {
  const boards = fakeBoards({ main: [REVIEW] });
  boards.comment.mockImplementationOnce(failing("down")).mockImplementation(() => {});
  await (await supervising([], { boards })).ticks(10);
  expect(boards.comment).toHaveBeenCalledTimes(2);
});

test.each([
  [{}, "ship"],
  [{ created_by: "supervisor" }, "ship"],
  [{ created_by: "worker" }, "spawn"],
  [{ created_by: null }, "spawn"],
])("a stamp in the metadata of a card with %j leads to %s", async (author, action) => {
  const { stamp, ...card } = REVIEW;
  const cards = [finished(), { ...card, ...author, metadata: { supervisor: stamp } }];
  const { actions } = await planBoard(cards, { kanban: { supervise_since: 1 } });
  expect(actions.find(({ target }) => target === "work").action).toBe(action);
});

test("a failed tool call earns a reflection, and a workstream's artifacts are unknown", async () => {
  const callModel = vi.fn(() => ({ text: "The commit was refused." }));
  const postTasks = await openPostTasks({ callModel });
  const workstreams = await openWorkstreams({
    policy,
    postTasks,
    async turn({ id }) {
      await workstreams.send(id, {
        type: "tool_used",
        kind: "shell",
        name: "commit",
        failed: true,
      });
      return "Done.";
    },
  });
  await workstreams.send("a", ASK);
  await workstreams.idle();
  const { facts, reflection } = await postTasks.settled("a.1");
  expect([facts.files_rescued.state, reflection.reflection]).toEqual([
    "unknown",
    "The commit was refused.",
  ]);
  expect(callModel.mock.calls[0][0].messages[1].content).toContain("The tool commit failed.");
});

test("a pool that frees its worker at taskDone starts nothing during a model wait", async () => {
  const clock = virtualClock();
  const callModel = vi
    .fn()
    .mockRejectedValueOnce({ status: 429 })
    .mockResolvedValue({ text: "Fine." });
  const taskDone = vi.fn();
  const postTasks = await openPostTasks({ clock, callModel, taskDone });
  await postTasks.send("t", { ...FINISHED, workspace: true });
  await clock.advance(3_000);
  expect([(await postTasks.state("t")).worker_slot_held, taskDone.mock.calls]).toEqual([true, []]);
  await clock.advance(1_000);
  expect(taskDone).toHaveBeenCalledOnce();
});
