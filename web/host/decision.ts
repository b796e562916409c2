import type { Effect, Outcome, Reason } from "../../pkg/types.js";

/** One decision about one record, with whatever its kind adds. */
export type Decision<Status extends string = string, Output = unknown> = Partial<Output> & {
  id: string;
  /** Its place in the record's journal. */
  seq: number;
  status: Status;
  reasons: Reason[];
  /** Work that it started, or handed to an executor. */
  effects: Effect[];
};

/** The caller knows the record's kind, and so which statuses and output it can have. */
export function decisionOf<D extends Decision>(id: string, outcome: Outcome): D {
  const { output, ...decision } = outcome.decision;
  return { id, seq: outcome.seq, ...decision, ...output } as D;
}
