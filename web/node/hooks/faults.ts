import { stateFile } from "../state-file.ts";

const KEPT_FAULTS = 100;

export interface Fault {
  /** In milliseconds since 1970. */
  at: number;
  /** The workstream's id. Absent when the input did not say which. */
  conversation?: string;
  cause: string;
}

const faults = (stateDir?: string) => stateFile<Fault[]>("hooks/faults", stateDir);

/** The latest fault of any hook of this user's. */
export const lastFault = (stateDir?: string): Fault | undefined => faults(stateDir).read()?.at(-1);

/** Records a fault, and says whether its conversation has yet to be told of it. */
export function recordFault(conversation: string | undefined, cause: string): boolean {
  try {
    const known = faults().read() ?? [];
    const others = known.filter((old) => old.conversation !== conversation || old.cause !== cause);
    faults().write([...others, { at: Date.now(), conversation, cause }].slice(-KEPT_FAULTS));
    return conversation === undefined || others.length === known.length;
  } catch {
    // If faults cannot be recorded, repeating the notice is better than losing it.
    return true;
  }
}
