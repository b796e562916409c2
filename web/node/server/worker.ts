import { setTimeout as sleep } from "node:timers/promises";
import { localPolicy } from "../runtime/policy.ts";
import { requireModel } from "../runtime/post-task.ts";
import { openStore } from "../runtime/store.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { printable, printJson } from "../terminal/output.ts";
import { logError } from "./context.ts";
import { startWork } from "./work.ts";

/** How often to look for due work, since no server notifies this process as it does its threads. */
const LOOK_MS = 500;

export async function worker({ json }: { json?: boolean }): Promise<number> {
  const dir = process.cwd();
  const policy = await localPolicy(dir, undefined);
  // Before the store is opened, so that a missing key creates no file.
  requireModel(policy);

  const stop = new AbortController();
  onInterrupt(() => stop.abort());
  const store = await openStore();
  try {
    const work = await startWork({ store, dir, policy });
    if (json) printJson({ dir });
    else console.log(`Afterturn is working in ${printable(dir)}`);
    while (!stop.signal.aborted) {
      await work.look().catch(logError);
      await sleep(LOOK_MS);
    }
    await work.close();
    return EXIT.ok;
  } finally {
    await store.close();
  }
}
