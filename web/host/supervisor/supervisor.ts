import type { Action, BoardPlan, KanbanPolicy } from "../../../pkg/types.js";
import { after, type Clock } from "../clock.ts";
import { Decider } from "../decider.ts";
import { messageOf } from "../errors.ts";
import { Records } from "../records.ts";
import type { Awaitable, Store } from "../store.ts";
import { memoryStore } from "../stores/memory.ts";
import { type Boards, inTime, slugsOf } from "./boards.ts";
import { Ledger } from "./ledger.ts";
import { type Log, logToConsole, newsOnly } from "./log.ts";
import { settingsOf } from "./plan.ts";
import { Visit } from "./visit.ts";

export interface SupervisorOptions {
  boards: Boards;
  /** Holds the ledgers, in memory by default. Supervisors of the same boards must share one. */
  store?: Store;
  /** Keeps these boards' ledgers apart from those of others with the same names. */
  scope?: string;
  clock?: Clock;
  /** Gives the `kanban` section. It is asked at each pass. */
  settings(): Awaitable<KanbanPolicy | undefined>;
  /** `console.error` by default. */
  log?: Log;
  /** Called after each action is applied, or in a dry run for each that would be. */
  onAction?(action: Action & { board: string }): void;
  /** @internal Called with each board's plan, before anything is done about it. */
  onPlan?(plan: BoardPlan & { board: string }): void;
  /** @internal For a board that is always on, has no baseline, and commits and reports for its workers. */
  ownBoard?: boolean;
  /** Plans even with `auto_supervise` off, and writes to neither the boards nor the store. */
  dryRun?: boolean;
}

export interface RunOptions {
  /** Ends the loop, once the current action has finished. */
  signal?: AbortSignal;
  maxTicks?: number;
  /** Called after every tick, the last included. */
  sleep?(ms: number, signal?: AbortSignal): Awaitable<unknown>;
}

export interface Supervisor {
  /** Visits each board once, if supervision is on, and says how many actions it applied. */
  pass(signal?: AbortSignal): Promise<number>;
  /** Makes a pass and sleeps, again and again. No failure of a pass ends it. */
  run(options?: RunOptions): Promise<void>;
}

/**
 * Moves the finished cards of your boards through review and repair.
 *
 * @example
 * const settings = () => ({ auto_supervise: true });
 * const supervisor = await createSupervisor({ boards, store, settings });
 * await supervisor.run({ signal });
 */
export async function createSupervisor(options: SupervisorOptions): Promise<Supervisor> {
  const { boards, scope, ownBoard, dryRun, log = logToConsole } = options;
  const decider = await Decider.create({ kind: "ledger", callbacks: {} }, { clock: options.clock });
  const { clock } = decider;
  const records = new Records(options.store ?? memoryStore(), decider);
  const known = new Map<string, { ledger: Ledger; onWarnings(warnings: string[]): void }>();
  const logSettings = newsOnly(log);
  let settings = settingsOf(undefined);
  let lastPass: Promise<unknown> = Promise.resolve();

  function memoryOf(board: string) {
    const memory = known.get(board) ?? {
      ledger: new Ledger(records, scope ? `${scope}/${board}` : board, log, dryRun),
      onWarnings: newsOnly((warning, level) => log(`board ${board}: ${warning}`, level)),
    };
    known.set(board, memory);
    return memory;
  }

  async function listBoards(): Promise<string[]> {
    try {
      return slugsOf(await inTime(clock, (signal) => boards.list(signal)));
    } catch (error) {
      log(`could not list boards: ${messageOf(error)}`, "fault");
      return [];
    }
  }

  async function visitAll(stop?: AbortSignal): Promise<number> {
    const kanban = await options.settings();
    settings = settingsOf(kanban);
    const isOn = settings.enabled || ownBoard || dryRun;
    logSettings([...settings.fallbacks, ...(isOn ? [] : ["kanban.auto_supervise is off"])]);
    let applied = 0;
    for (const board of isOn ? await listBoards() : []) {
      if (stop?.aborted) break;
      const report = (action: Action) => options.onAction?.({ board, ...action });
      const onApplied = (action: Action) => {
        applied++;
        report(action);
      };
      const shared = { boards, clock, kanban, ownBoard, stop, log };
      const visit = new Visit({ board, onApplied, ...shared, ...memoryOf(board) });
      try {
        const plan = await visit.plan();
        options.onPlan?.({ board, ...plan });
        if (dryRun) plan.actions.forEach(report);
        else await visit.act(plan);
      } catch (error) {
        log(`temporarily skipping board ${board}: ${messageOf(error)}`, "fault");
      }
    }
    return applied;
  }

  function pass(signal?: AbortSignal): Promise<number> {
    const next = lastPass.then(() => visitAll(signal));
    lastPass = next.catch(() => {});
    return next;
  }

  async function run({ signal, maxTicks = Infinity, sleep = sleeper(clock) }: RunOptions = {}) {
    for (let tick = 0; tick < maxTicks && !signal?.aborted; tick++) {
      await pass(signal).catch((error) => log(`tick failed: ${messageOf(error)}`, "fault"));
      if (!signal?.aborted) await sleep(settings.interval_seconds * 1000, signal);
    }
  }

  return { pass, run };
}

const sleeper = (clock: Clock) => (ms: number, signal?: AbortSignal) =>
  new Promise<void>((resolve) => {
    const wake = () => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = after(clock, ms, wake);
    signal?.addEventListener("abort", wake);
  });
