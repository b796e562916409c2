import { hostname } from "node:os";
import type { Policy } from "../../../pkg/types.js";
import type { Clock } from "../../host/clock.ts";
import { messageOf } from "../../host/errors.ts";
import type { Store } from "../../host/store.ts";
import { placeOf } from "../runtime/board/chains.ts";
import { machineId } from "../runtime/machine.ts";
import { localPolicy } from "../runtime/policy.ts";
import { ANYWHERE } from "../runtime/post-task.ts";
import type { OpenStore } from "../runtime/store.ts";
import { printable } from "../terminal/output.ts";

/** All that the HTTP thread and the workers have in common. */
export interface ServerContext {
  store: Store & Pick<OpenStore, "handOut">;
  /** The server's folder, a real path. */
  dir: string;
  /** That folder's policy as it was when the server started, but see `followPostTask`. */
  policy: Policy;
  clock?: Clock;
}

export const nowAt = ({ clock }: ServerContext): number => clock?.now() ?? Date.now();

/** Where the workstreams that workers drive belong. */
export const placesOf = ({ dir }: ServerContext) => ({
  harness: ANYWHERE,
  gated: `${placeOf(dir)}:harness`,
  // Named like the place of a `run`, so that its overdue work reads as `driver_gone` with no server up.
  adopted: `caller:run-server-${machineId() ?? hostname()}`,
});

/** Commits from a place where no record belongs, so effects are left to the record's own host. */
export const outsider = ({ store, clock }: ServerContext) => ({
  store,
  clock,
  place: "caller:server",
});

export const log = (message: string): void => console.error(`afterturn: ${printable(message)}`);

export const logError = (error: unknown, id?: string): void =>
  log(id ? `${id}: ${messageOf(error)}` : messageOf(error));

const FOLLOW_MS = 1_000;

/** Keeps the policy's `post_task` as the file has it, until `stop`. */
export function followPostTask(context: ServerContext, onChange = () => {}) {
  const read = async () => JSON.stringify((await localPolicy(context.dir, undefined)).post_task);
  // A broken file changes nothing here. The board reports it.
  let seen = JSON.stringify(context.policy.post_task);
  async function refresh(): Promise<void> {
    const section = await read().catch(() => seen);
    if (section === seen) return;
    seen = section;
    context.policy = { ...context.policy, post_task: section && JSON.parse(section) };
    onChange();
  }
  const timer = setInterval(refresh, FOLLOW_MS).unref();
  return { refresh, stop: () => clearInterval(timer) };
}
