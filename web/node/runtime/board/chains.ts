import { randomBytes } from "node:crypto";
import type { ChainEvent, ChainState, ChainStatus, Summary } from "../../../../pkg/types.js";
import type { Decision } from "../../../host/decision.ts";
import { AfterturnError, isDamage } from "../../../host/errors.ts";
import type { Store } from "../../../host/store.ts";
import { isUnreadable, summariesOf, viewOf, withDamageSeen } from "../../../host/views.ts";
import { sha256 } from "../../tree/snapshot.ts";
import { hasCommit } from "../../worktrees/git.ts";
import { machineId } from "../machine.ts";

const PREFIX = "chain/";

export type ChainDecision = Decision<ChainStatus>;
export type ChainSummary = Summary & { status: ChainStatus };

export interface NewChain {
  title: string;
  body?: string;
  /** A name under `agents`. It may be left out if only one of them is not the reviewer. */
  assignee?: string;
  maxTurns?: number;
}

/** A chain, with the reasons why it is where it is. */
export type ChainView = { chain: string } & Pick<Summary, "title" | "reasons" | "updated_at"> &
  Omit<ChainState, "dir">;

/** Names the board of a project's folder. */
export const boardIdOf = (dir: string): string => sha256(`${machineId() ?? ""}${dir}`).slice(0, 16);

export const boardKeyOf = (dir: string): string => `board/${boardIdOf(dir)}`;

export const placeOf = (dir: string): string => `machine:${boardIdOf(dir)}`;

/** The key of a card's chain. A card's id is its chain's id, alone or followed by a dash and more. */
export const chainKeyOf = (card: string): string => `${PREFIX}${card.split("-")[0]}`;

export const chainIdOf = (key: string): string => key.slice(PREFIX.length);

export const isChainKey = (key: string): boolean => key.startsWith(PREFIX);

/** The key and the first event of a new chain. */
export async function startOfChain(
  dir: string,
  { title, body, assignee, maxTurns }: NewChain,
): Promise<[string, ChainEvent]> {
  if (!(await hasCommit(dir))) {
    const hint = `${dir} is not in a git repository that has a commit, which each card starts from`;
    throw new AfterturnError({ code: "refused", path: "", hint });
  }
  const board = boardKeyOf(dir);
  return [
    chainKeyOf(randomBytes(4).toString("hex")),
    { type: "added", board, dir, title, body, assignee, goal_max_turns: maxTurns },
  ];
}

async function blockedIfDamaged(store: Store, summary: Summary): Promise<ChainSummary> {
  const checked = await withDamageSeen(store, summary);
  return (isUnreadable(checked) ? { ...checked, status: "blocked" } : checked) as ChainSummary;
}

/** Whether a chain with a damaged summary may belong to `board`. True if its state is damaged too. */
async function mayBeOn(board: string, store: Store, key: string): Promise<boolean> {
  try {
    return ((await viewOf(store, "chain", key))?.board || board) === board;
  } catch (error) {
    if (!isDamage(error)) throw error;
    return true;
  }
}

export async function chainSummaries(store: Store, dir: string): Promise<ChainSummary[]> {
  const place = placeOf(dir);
  const summaries: ChainSummary[] = [];
  for await (const summary of summariesOf(store, PREFIX, Date.now())) {
    const isOurs = isUnreadable(summary)
      ? await mayBeOn(boardKeyOf(dir), store, summary.key)
      : summary.place === place;
    if (!isOurs) continue;
    const isOver = ["ready", "escalated"].includes(summary.status) && summary.due_at === null;
    summaries.push(isOver ? (summary as ChainSummary) : await blockedIfDamaged(store, summary));
  }
  return summaries;
}

export const chainState = async (store: Store, key: string): Promise<ChainState | undefined> =>
  (await viewOf(store, "chain", key))?.state;

const UNREADABLE: Omit<ChainState, "dir"> = {
  status: "blocked",
  cards: [],
  branch: "",
  base: null,
  head: null,
  has_worktree: false,
  worktree_kept: null,
};

/** Oldest first. */
export async function listChains(store: Store, dir: string): Promise<ChainView[]> {
  const views: ChainView[] = [];
  for (const stored of await chainSummaries(store, dir)) {
    const summary = await blockedIfDamaged(store, stored);
    const { key, title, reasons, updated_at } = summary;
    const state = isUnreadable(summary) ? UNREADABLE : await chainState(store, key);
    if (!state) continue;
    const { status, branch, base, head, has_worktree, worktree_kept, cards } = state;
    const place = { branch, base, head, has_worktree, worktree_kept };
    views.push({ chain: chainIdOf(key), status, title, reasons, updated_at, ...place, cards });
  }
  const born = ({ cards }: ChainView): number => cards[0]?.created_at ?? 0;
  return views.sort((a, b) => born(a) - born(b));
}
