// A person's act on a chain, carried out by this process whether or not `supervise` is running.
import type { ChainEvent } from "../../../../pkg/types.js";
import { messageOf } from "../../../host/errors.ts";
import type { Store } from "../../../host/store.ts";
import type { Log } from "../../../host/supervisor/log.ts";
import { summaryOf } from "../../../host/views.ts";
import { stateDir } from "../../state-dir.ts";
import { localPolicy } from "../policy.ts";
import { requireChain } from "./cards.ts";
import { type ChainDecision, chainKeyOf } from "./chains.ts";
import { chainDriver } from "./driver.ts";

interface Watcher {
  log: Log;
  onDecision?(decision: ChainDecision): void;
  /** Stops waiting, and leaves the rest for the next command. */
  stopped?: Promise<void>;
}

/** Resolves once the chain is no longer landing, and has no step left but a worker's. */
export async function carryOut(
  store: Store,
  card: string,
  event: ChainEvent,
  watcher: Watcher,
): Promise<void> {
  const { log, onDecision, stopped } = watcher;
  const [{ dir }, key] = [await requireChain(store, card), chainKeyOf(card)];
  const onError = (error: unknown) => log(messageOf(error), "fault");
  const currentPolicy = () => localPolicy(dir, undefined);
  const options = { store, stateDir: stateDir(), currentPolicy, onError, log };
  const driver = await chainDriver(dir, options, false);
  if (onDecision) driver.listen(onDecision);
  void stopped?.then(() => driver.close());
  try {
    driver.watch();
    await driver.send(key, event);
    do {
      await driver.tick();
      await driver.idle();
      const { status, due_at } = (await summaryOf(store, key, Date.now())) ?? {};
      if (status === "working" || (status !== "landing" && due_at == null)) return;
    } while (await driver.nextChange(key));
  } finally {
    await driver.close();
  }
}
