import { Decider } from "../../../host/decider.ts";
import { Driver } from "../../../host/driver.ts";
import { endProcessGroup } from "../../processes/run.ts";
import { notifierPlace } from "../machine.ts";
import { boardKeyOf, type ChainDecision, placeOf } from "./chains.ts";
import { chainPerformers, type PerformerOptions } from "./performers.ts";

/** Drives a folder's chains and queues. Without `hasWorkers`, it leaves each card to `supervise`. */
export async function chainDriver(dir: string, options: PerformerOptions, hasWorkers: boolean) {
  const { store, onError, currentPolicy } = options;
  const traits = { revised: true, notifier: notifierPlace(dir) };
  const decider = await Decider.create(
    {
      kind: "",
      callbacks: {},
      configure: async () => ({ callbacks: {}, traits, policy: await currentPolicy() }),
    },
    { policy: await currentPolicy(), place: placeOf(dir) },
  );
  return new Driver<ChainDecision>(
    decider,
    { store, onError, endProcess: endProcessGroup, trustsCallbacks: true },
    chainPerformers(dir, options),
    false,
    (key, status) => hasWorkers || (status !== "working" && key !== boardKeyOf(dir)),
  );
}
