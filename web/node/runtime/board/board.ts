// Afterturn's own board for one folder, as `supervise` and the server both run it: it drives the
// folder's chains, works their cards (work-card.ts), and runs the supervisor over them.
//
// It needs a store, a policy and a git repository with a commit. Each chain works in a worktree and on
// a branch of its own, so only a landing edits the user's checkout. All progress is in the store, so whoever
// opens the board next goes on where this process stopped.
import { isDeepStrictEqual } from "node:util";
import type { BoardPlan, ChainEvent, Policy } from "../../../../pkg/types.js";
import { messageOf } from "../../../host/errors.ts";
import { logToConsole } from "../../../host/supervisor/log.ts";
import { createSupervisor, type SupervisorOptions } from "../../../host/supervisor/supervisor.ts";
import { stateDir as defaultStateDir } from "../../state-dir.ts";
import {
  boardIdOf,
  boardKeyOf,
  type ChainDecision,
  type ChainSummary,
  chainIdOf,
  chainSummaries,
  isChainKey,
} from "./chains.ts";
import { chainDriver } from "./driver.ts";
import { noticeMerges } from "./merged.ts";
import { freeDamagedSlots } from "./slots.ts";
import { supervisorPort } from "./supervisor-port.ts";
import type { CardOptions } from "./work-card.ts";

export interface BoardOptions
  extends Omit<CardOptions, "onError">,
    Pick<SupervisorOptions, "onAction" | "onPlan" | "log"> {
  /** A function is asked before each decision, so that a change needs no restart. */
  policy: Policy | (() => Promise<Policy>);
  /** Holds the worktrees. */
  stateDir?: string;
  /** Called after each decision of a chain. Its `id` is the chain's. */
  onDecision?(decision: ChainDecision): void;
}

export interface Board {
  /** Resolves once no chain can go further without a person, or the board is closed. */
  settled(): Promise<void>;
  /** Ends agents and checks, and hands their work back. The store stays open. */
  close(): Promise<void>;
}

const isBusy = ({ status, due_at }: ChainSummary): boolean =>
  ["waiting", "working", "landing"].includes(status) || due_at !== null;

const hasWork = ({ actions, owed_comments, delayed }: BoardPlan): boolean =>
  actions.length + owed_comments.length + delayed.length > 0;

const policyReader = ({ policy }: BoardOptions): (() => Promise<Policy>) =>
  typeof policy === "function" ? policy : async () => policy;

/** The supervisor of a folder's chains. Without `send`, it makes a dry run. */
export function ownSupervisor(
  dir: string,
  options: BoardOptions,
  send?: (key: string, event: ChainEvent) => Promise<unknown>,
) {
  const { store, onAction, onPlan, log = logToConsole } = options;
  const refuse = () => Promise.reject(new Error("a dry run writes nothing"));
  return createSupervisor({
    boards: supervisorPort(dir, store, send ?? refuse, log),
    store,
    scope: boardIdOf(dir),
    settings: async () => (await policyReader(options)()).kanban,
    ownBoard: true,
    dryRun: !send,
    onAction,
    onPlan,
    log,
  });
}

/** Runs the workers and the supervisor of the project in `dir`, a real path, until `close`. */
export async function openBoard(dir: string, options: BoardOptions): Promise<Board> {
  const { store, stateDir = defaultStateDir(), log = logToConsole } = options;
  const currentPolicy = policyReader(options);
  const onError = (error: unknown, id = "board") => log(`${id}: ${messageOf(error)}`, "fault");
  const forCaller = (decision: ChainDecision) => ({ ...decision, id: chainIdOf(decision.id) });
  const closing = new AbortController();
  let lastPlan: BoardPlan | undefined;
  let onMove = () => {};

  const driver = await chainDriver(
    dir,
    { ...options, stateDir, currentPolicy, onError, log },
    true,
  );
  const onPlan: BoardOptions["onPlan"] = (plan) => {
    lastPlan = plan;
    options.onPlan?.(plan);
  };
  const supervisor = await ownSupervisor(dir, { ...options, onPlan }, driver.send.bind(driver));
  const pass = () => supervisor.pass(closing.signal).catch(onError);

  driver.listen((decision) => {
    onMove();
    if (!isChainKey(decision.id)) return;
    if (decision.reasons.some(({ code }) => code === "awaiting_supervisor")) void pass();
    options.onDecision?.(forCaller(decision));
  });
  await noticeMerges(store, dir).catch(onError);
  driver.watch();
  await driver.tick().catch(onError);
  const supervising = supervisor.run({ signal: closing.signal });

  async function freeSlotsEachTick(): Promise<void> {
    do {
      for (const queue of [boardKeyOf(dir), `${boardKeyOf(dir)}-landing`]) {
        await freeDamagedSlots(store, queue, driver.send.bind(driver)).catch(onError);
      }
    } while (await driver.nextChange(""));
  }
  const freeing = freeSlotsEachTick();

  async function isAtRest(): Promise<boolean> {
    const before = await chainSummaries(store, dir);
    if (before.every(({ status }) => status !== "deciding")) return !before.some(isBusy);
    // A chain that the supervisor leaves alone stays `deciding`, so only a plan can tell.
    lastPlan = undefined;
    await pass();
    const plan = lastPlan as BoardPlan | undefined;
    const now = await chainSummaries(store, dir);
    return !!plan && !hasWork(plan) && !now.some(isBusy) && isDeepStrictEqual(before, now);
  }

  /** Waits for any decision, or for the next tick, which alone ends `nextChange("")`. False once closed. */
  const nextMove = () =>
    new Promise<boolean>((resolve) => {
      onMove = () => resolve(true);
      void driver.nextChange("").then(resolve);
    });

  return {
    async settled() {
      do await driver.idle();
      while (!closing.signal.aborted && !(await isAtRest()) && (await nextMove()));
    },
    async close() {
      closing.abort();
      await supervising;
      // Passes run in order, so waiting for one more waits for any that a chain has started.
      await pass();
      await driver.close();
      await freeing;
    },
  };
}
