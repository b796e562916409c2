// The process that runs a conversation's background checks, after its stop has been answered.
import type { Store } from "../../host/store.ts";
import { viewOf } from "../../host/views.ts";
import { registerModelKey } from "../processes/secrets.ts";
import { STOP_SIGNALS } from "../processes/signals.ts";
import { startDetached } from "../runtime/detach.ts";
import { BACKGROUND_FLAG } from "../runtime/flags.ts";
import { openHost } from "../runtime/host.ts";
import { keyOf } from "../runtime/store.ts";
import { homeOf } from "./conversation.ts";
import { lastRunOf } from "./last-run.ts";

export const startInBackground = (id: string, onFault: (error: unknown) => void): void =>
  startDetached([BACKGROUND_FLAG, id], onFault);

/** Ends at once if there is nothing to do, or another process holds the lease. */
export async function runInBackground(store: Store, id: string, onFault: (error: unknown) => void) {
  const stored = await viewOf(store, "workstream", keyOf(id));
  if (!stored?.cwd) return;
  const root = stored.cwd;
  registerModelKey(stored.policy.post_task);
  const host = await openHost({
    store,
    ...homeOf(store, id, root),
    inBackground: true,
    onDecision: ({ last_run }) => last_run && lastRunOf(root).write(last_run),
    onError: onFault,
  });
  // Exiting ends the checks' processes, which a signal's default would leave running.
  for (const signal of STOP_SIGNALS) process.on(signal, () => process.exit(0));
  await host.tick();
  await host.idle();
  await host.close();
}
