import type { ResidentNudges } from "../../pkg/afterturn.js";
import type { ResidentDecision } from "../../pkg/types.js";
import { checkText, plain } from "./bounds.ts";
import { Handle } from "./core.ts";
import type { Decider } from "./decider.ts";
import { wrap } from "./errors.ts";
import type { NudgeDecision, Nudges } from "./nudges.ts";
import type { Awaitable } from "./store.ts";

interface Coordinator {
  handle: Handle<ResidentNudges>;
  /** A decision in the making. A callback may take its time, or send an event of its own. */
  busy: boolean;
  /** The events behind it, oldest first. */
  waiting: (() => void)[];
}

/**
 * Nudges without a store. Each coordinator's state stays in the module, and has no journal. It is
 * freed once the coordinator is detached and has nothing left to deliver.
 */
export function residentNudges(
  decider: Decider,
  announce: (decision: NudgeDecision) => void,
): Pick<Nudges, "send" | "tick" | "state"> {
  const coordinators = new Map<string, Coordinator>();

  function coordinatorOf(id: string): Coordinator {
    const known = coordinators.get(id);
    if (known) return known;
    const name = typeof id === "string" ? id : "";
    const handle = new Handle(({ ResidentNudges }) => new ResidentNudges(name, decider.setup));
    const added = { handle, busy: false, waiting: [] };
    coordinators.set(id, added);
    return added;
  }

  /** Hands the coordinator to its next event, or else frees it if it is finished with. */
  function leave(id: string, coordinator: Coordinator): void {
    const { handle, waiting } = coordinator;
    coordinator.busy = waiting.length > 0;
    if (coordinator.busy) waiting.shift()?.();
    else if (handle.lost || handle.use((open) => open.can_be_freed())) {
      handle.release();
      coordinators.delete(id);
    }
  }

  /** Without an event it is a tick. */
  async function decide(id: string, event?: unknown, eventId?: string): Promise<NudgeDecision> {
    checkText(eventId ?? "", "invalid_event", "id");
    const data = event === undefined ? undefined : plain(event, "invalid_event");
    const coordinator = coordinatorOf(id);
    if (coordinator.busy) await new Promise<void>((resume) => coordinator.waiting.push(resume));
    coordinator.busy = true;
    let made: Awaitable<ResidentDecision | undefined>;
    try {
      const now = decider.clock.now();
      made = decider.run(id, coordinator.handle, (open) => open.open(data, eventId, now));
      if (made instanceof Promise) made = await made;
    } finally {
      leave(id, coordinator);
    }
    if (!made) {
      throw wrap("internal", "the module trapped and forgot this coordinator; attach it again");
    }
    const { seq, status, reasons, output } = made;
    const decision = { id, seq, status, reasons, effects: [], ...output };
    if (output) announce(decision);
    return decision;
  }

  return {
    send: (id, event, options) => decide(id, event ?? null, options?.eventId),
    async tick() {
      for (const [id, { handle }] of coordinators) {
        if (!handle.lost && handle.use((open) => open.is_due(decider.clock.now())))
          await decide(id);
      }
    },
    state: async (id) => coordinators.get(id)?.handle.use((open) => open.state()),
  };
}
