import type { GateEvent, GateOutput, GateState, GateStatus, Verdict } from "../../pkg/types.js";
import { checkPerformers } from "./checks.ts";
import { Decider } from "./decider.ts";
import type { Decision } from "./decision.ts";
import { Driver, type DriverOptions } from "./driver.ts";
import { AfterturnError } from "./errors.ts";
import { type Part, partOf } from "./part.ts";
import { type ProjectCallbacks, projectFacts } from "./project.ts";
import { viewOf } from "./views.ts";

export type GateDecision = Decision<GateStatus, GateOutput>;

export interface GateOptions extends DriverOptions<GateDecision>, ProjectCallbacks {}

export interface Gate extends Part<GateEvent, GateDecision> {
  /** The agent says that it is done. Runs whatever checks that calls for. */
  claim(id: string, response: string): Promise<Verdict>;
  /** Runs every check once, with no agent. `sinceStart` also audits the work of the task under way. */
  check(id: string, options?: { sinceStart?: boolean }): Promise<Verdict>;
  state(id: string): Promise<GateState | undefined>;
}

/**
 * The gate alone: it answers an agent's claim to be done with accept, continue or stop.
 *
 * @example
 * const gate = await createGate(localProject("."));
 * await gate.send("job-1", { type: "task_started", task: "Fix the parser." });
 * const { result, message } = await gate.claim("job-1", await myAgent("Fix the parser."));
 * if (result === "continue") await myAgent(message?.content ?? "");
 */
export async function createGate(options: GateOptions = {}): Promise<Gate> {
  const decider = await Decider.create({ kind: "gate", callbacks: projectFacts(options) }, options);
  const driver = new Driver<GateDecision>(decider, options, checkPerformers(options));

  async function verdictOn(id: string, event: GateEvent): Promise<Verdict> {
    // A baseline may still be running.
    await driver.idle(id);
    const seen: GateDecision[] = [];
    const stop = driver.listen((decision) => decision.id === id && seen.push(decision));
    try {
      await driver.send(id, event);
      await driver.idle(id);
    } finally {
      stop();
    }
    const { verdict, error } = seen.find((decision) => decision.verdict ?? decision.error) ?? {};
    if (verdict) return verdict;
    const hint = "the checks were stopped before they gave a verdict";
    throw new AfterturnError(error ?? { code: "stale", path: "", hint });
  }

  return {
    ...partOf<GateEvent, GateDecision>(driver),
    claim: (id, response) => verdictOn(id, { type: "completion_claimed", response }),
    check: (id, { sinceStart } = {}) =>
      verdictOn(id, { type: "check_requested", since_start: sinceStart }),
    state: async (id) => (await viewOf(driver.store, "gate", decider.keyOf(id)))?.state,
  };
}
