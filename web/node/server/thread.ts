// The entry of a worker thread, which has its own instance of the module and its own connection.
import "../entry.ts";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { openStore } from "../runtime/store.ts";
import { chooseStore } from "../runtime/store-choice.ts";
import { logError } from "./context.ts";
import type { Order, ThreadData } from "./pool.ts";
import { startWork } from "./work.ts";

const REST_MS = 50;

const { share, storeUrl, ...context }: ThreadData = workerData;
chooseStore(storeUrl);
const store = await openStore();
const work = await startWork({ ...context, store }, share);

let owedLooks = 0;

/** All the prompts that come during one look make one more. */
async function look(): Promise<void> {
  if (owedLooks++ > 0) return;
  while (owedLooks > 0) {
    const answered = owedLooks;
    await work.look().catch(logError);
    await sleep(REST_MS);
    owedLooks -= answered;
  }
}

parentPort?.on("message", async (order: Order) => {
  if (order === "look") return look();
  await work.close();
  await store.close();
  process.exit();
});
parentPort?.postMessage("ready");
