// The entry of a worker thread, which has its own instance of the module and its own connection.
import "../entry.ts";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { openStore } from "../runtime/store.ts";
import { chooseStore } from "../runtime/store-choice.ts";
import { logError } from "./context.ts";
import type { Order, ThreadData } from "./pool.ts";
import { startWork } from "./work.ts";

const PAUSE_MS = 50;

const { share, storeUrl, ...context }: ThreadData = workerData;
chooseStore(storeUrl);
const store = await openStore();
const work = await startWork({ ...context, store }, share);

let pendingLooks = 0;

/** Looks for due work. Any number of requests during one look lead to one more. */
async function look(): Promise<void> {
  if (pendingLooks++ > 0) return;
  while (pendingLooks > 0) {
    const answered = pendingLooks;
    await work.look().catch(logError);
    await sleep(PAUSE_MS);
    pendingLooks -= answered;
  }
}

parentPort?.on("message", async (order: Order) => {
  if (order === "look") return look();
  await work.close();
  await store.close();
  process.exit();
});
parentPort?.postMessage("ready");
