import type { Action, BoardPlan, KanbanPolicy, NewCard } from "../../../pkg/types.js";
import type { Clock } from "../clock.ts";
import { messageOf } from "../errors.ts";
import type { Awaitable } from "../store.ts";
import { type Boards, inTime } from "./boards.ts";
import type { Lease } from "./lease.ts";
import type { Ledger } from "./ledger.ts";
import type { Log } from "./log.ts";
import { planWithLedger } from "./plan.ts";

export interface VisitOptions {
  board: string;
  boards: Boards;
  ledger: Ledger;
  clock: Clock;
  kanban?: KanbanPolicy;
  ownBoard?: boolean;
  /** No further action starts once it aborts. */
  stop?: AbortSignal;
  log: Log;
  onWarnings(warnings: string[]): void;
  onApplied(action: Action): void;
}

/** One pass over one board. */
export class Visit {
  #lease?: Lease;

  constructor(private readonly options: VisitOptions) {}

  /** Plans on a fresh snapshot, and writes nothing. */
  async plan(): Promise<BoardPlan> {
    const { board, boards, ledger, clock, kanban, ownBoard, onWarnings } = this.options;
    const cards = await this.#call((signal) => boards.cards(board, signal));
    const stored = { ledger: await ledger.read(), unsaved: ledger.unsaved };
    const plan = await planWithLedger(cards, { kanban, ownBoard, now: clock.now(), ...stored });
    onWarnings(plan.warnings);
    return plan;
  }

  async act(firstPlan: BoardPlan): Promise<void> {
    const { ledger, stop } = this.options;
    await this.#note(firstPlan);
    if (writesOf(firstPlan).length === 0 || stop?.aborted) return;
    this.#lease = await ledger.lease();
    try {
      if (this.#lease) await this.#write(this.#lease);
    } finally {
      await this.#lease?.release();
    }
  }

  async #write(lease: Lease): Promise<void> {
    const { board, log, stop, onApplied } = this.options;
    // The last holder of the lease may have done it all since the first snapshot.
    const plan = await this.plan();
    const writes = writesOf(plan);
    await this.#note(plan, { begun: writes.map(({ key }) => key) });
    const tried = new Set<string>();
    const accepted: string[] = [];
    for (const action of writes) {
      if (stop?.aborted) break;
      await lease.confirm();
      tried.add(action.key);
      try {
        const commented = await this.#apply(action);
        if (commented && plan.unseen.includes(action.key)) {
          await this.#note({ baseline: null, found: [action.key] });
          tried.delete(action.key);
        } else if (commented) accepted.push(action.key);
        if (action.card || (commented && action.action !== "spawn")) onApplied(action);
      } catch (error) {
        log(`action failed on board ${board}: ${action.key}: ${messageOf(error)}`, "fault");
      }
    }
    if (tried.size === 0) return;
    const readBack = await this.plan();
    for (const key of readBack.found) tried.delete(key);
    await this.#note(readBack, { failed: [...tried] });
    const unwritten = new Set(writesOf(readBack).map(({ key }) => key));
    for (const key of accepted.filter((key) => unwritten.has(key))) {
      log(`action failed on board ${board}: ${key}: the board does not show it`, "fault");
    }
  }

  /** Says whether the comment was left. */
  async #apply({ action, target, key, card, comment }: Action): Promise<boolean> {
    const { board, boards } = this.options;
    switch (action) {
      case "spawn":
        if (card) await this.#create(card, key);
        break;
      case "ship":
        await this.#attempt(`could not mark ${target} as ready`, (signal) =>
          boards.markReady?.(board, target, { supervisor_ready_for_human_merge: true }, signal),
        );
        break;
      case "escalate":
        await this.#attempt(`could not block ${target}`, (signal) =>
          boards.block?.(board, target, { kind: "supervisor", reason: comment }, signal),
        );
        break;
      default:
        throw new Error(`there is no action ${action satisfies never}`);
    }
    return this.#attempt(`could not comment on ${target}`, (signal) =>
      boards.comment(board, target, comment, signal),
    );
  }

  async #create(card: NewCard, key: string): Promise<void> {
    const { board, boards } = this.options;
    try {
      await this.#call((signal) => boards.create(board, card, signal));
    } catch (error) {
      if ((error as { code?: unknown } | undefined)?.code !== "key_refused") throw error;
      // The refusal may have come after the card was stored.
      const { actions, owed_comments } = await this.plan();
      if (owed_comments.some((owed) => owed.key === key)) return;
      if (!actions.some((action) => action.key === key)) throw error;
      const { key: _, ...keyless } = card;
      await this.#call((signal) => boards.create(board, keyless, signal));
    }
  }

  async #attempt(failure: string, call: (signal: AbortSignal) => unknown): Promise<boolean> {
    try {
      await this.#call(call);
      return true;
    } catch (error) {
      this.#lease?.signal.throwIfAborted();
      this.options.log(`${failure} on board ${this.options.board}: ${messageOf(error)}`, "fault");
      return false;
    }
  }

  #call<T>(call: (signal: AbortSignal) => Awaitable<T>): Promise<T> {
    return inTime(this.options.clock, call, this.#lease?.signal);
  }

  #note(
    { baseline, found }: Pick<BoardPlan, "baseline" | "found">,
    { begun = [], failed = [] }: Progress = {},
  ): Promise<void> {
    const isNews = baseline !== null || found.length + begun.length + failed.length > 0;
    const event = { baseline: baseline ?? undefined, found, begun, failed };
    return this.options.ledger.note(isNews ? event : undefined);
  }
}

type Progress = { begun?: string[]; failed?: string[] };

const writesOf = (plan: BoardPlan): Action[] => [...plan.owed_comments, ...plan.actions];
