import type { ChildQuery } from "../../pkg/types.js";
import { isThenable } from "./decider.ts";
import type { Awaitable } from "./store.ts";

export interface TaskRow {
  id?: string | number | null;
  /** `pending` and `in_progress` are open. Also known: `needs_user`, `blocked` and `done`. */
  status: string;
  title?: string;
  line?: number;
}

export interface ChildRow {
  ws_id: string;
  /** `thinking`, `running` and `attention` are active; `idle` and `error` are stopped. */
  state: string | null;
  kind?: string;
}

/** Where open tasks and running children are found. Give either, or both. */
export interface OutstandingCallbacks {
  /** The rows, or the stored text of `{"tasks": [...]}`. Null when there is no list. */
  tasks?(args: { id: string }): Awaitable<TaskRow[] | string | null | undefined>;
  children?(query: { id: string } & ChildQuery): Awaitable<ChildRow[]>;
}

/** An escaped backslash, a surrogate pair, or else a lone surrogate. */
const ESCAPE = /\\\\|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(\\ud[89a-f][\da-f]{2})/gi;

/** A stored title that was cut in the middle of an emoji must not make the whole list corrupt. */
const mend = (list: unknown): unknown =>
  typeof list === "string" && list.includes("\\u")
    ? list.replace(ESCAPE, (found, lone?: string) => (lone ? "\\ufffd" : found))
    : list;

/** An answer that is there at once stays so, since a promise costs the read a timer. */
export const taskFact = ({ tasks }: OutstandingCallbacks) =>
  tasks &&
  ((args: { id: string }): unknown => {
    const list = tasks(args);
    return isThenable(list) ? list.then(mend) : mend(list);
  });
