import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../host/errors.ts";

const RETRY_MS = 1_000;

/** Repeats a read for as long as the store is down, or until `signal` is aborted. */
export async function retryInOutage<T>(read: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await read();
    } catch (error) {
      if (signal.aborted || !hasCode(error, "store_failed")) throw error;
      await sleep(RETRY_MS);
    }
  }
}
