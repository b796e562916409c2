// Runs the workstreams, and keeps them in IndexedDB. Each tab has a worker, and they share the work.
import { createWorkstreams, indexedDbStore } from "afterturn";

/** Stands in for your agent. It asks before it deletes anything. */
async function myAgent(message) {
  await new Promise((resolve) => setTimeout(resolve, 300));
  return /delete/i.test(message) ? "BLOCKED: may I really delete it?" : "Done.";
}

async function start() {
  const workstreams = await createWorkstreams({
    store: await indexedDbStore("coordinator"),
    turn: async ({ message }) => ({ text: await myAgent(message) }),
  });
  workstreams.subscribe((summary) => postMessage(summary));
  return workstreams;
}

// A message that comes before this handler is set would be lost, so nothing is awaited first.
const started = start();
self.onmessage = async ({ data: { id, text } }) => {
  await (await started).send(id, { type: "human_message", text });
};
