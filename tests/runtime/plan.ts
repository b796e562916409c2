// All that is left to chance in a run, so that fast-check can name the seed of a failure.
import fc from "fast-check";

/** Faults stop after this long. */
export const STORM_MS = 60_000;

const list = (item, maxLength) => fc.array(item, { maxLength, size: "max" });
const weighted = (weights) =>
  fc.oneof(
    ...Object.entries(weights).map(([value, weight]) => ({
      weight,
      arbitrary: fc.constant(value),
    })),
  );
/** On both sides of a poll, a renewal and a lease. */
const duration = fc.constantFrom(0, 40, 900, 4_000, 7_000, 16_000, 45_000);
const latency = fc.constantFrom(0, 0, 1, 3, 20, 200);

const incident = fc.record({
  at: fc.nat(STORM_MS),
  kind: weighted({ message: 3, sleep: 2, outage: 2, pause: 1, freeze: 1, kill: 1, close: 1 }),
  target: fc.nat(5),
  ms: duration,
});

const storeCall = fc.record({
  fate: weighted({ answers: 24, stalls: 1, fails: 1, loses_answer: 2 }),
  latency,
  stall: duration,
});

const turn = fc.record({
  act: weighted({ fixes: 2, breaks: 3, does_nothing: 1, asks: 1, crashes: 1 }),
  ms: duration,
});

const check = fc.record({ fate: weighted({ runs: 5, throws: 1 }), ms: duration });

export const plans = fc.record({
  hosts: fc.integer({ min: 1, max: 2 }),
  workstreams: fc.integer({ min: 1, max: 2 }),
  incidents: list(incident, 6),
  // Each of these is used up in order.
  storeCalls: list(storeCall, 300),
  turns: list(turn, 5),
  checks: list(check, 4),
  reads: list(duration, 3),
  modelCalls: list(duration, 3),
});
