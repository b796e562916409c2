import type { ChainEvent, ChainState, ChainStatus, Summary } from "../../../../pkg/types.js";
import type { Decision } from "../../../host/decision.ts";
import { isDamage } from "../../../host/errors.ts";
import type { ChainRow } from "../../../host/page-api.ts";
import type { Store } from "../../../host/store.ts";
import {
  isUnreadable,
  summariesOf,
  summaryOf,
  viewOf,
  withDamageSeen,
} from "../../../host/views.ts";
import { sha256 } from "../../text.ts";
import { commitEvent } from "../commit.ts";
import { machineId } from "../machine.ts";
import { keyOf } from "../store.ts";

const PREFIX = "chain/";

export type ChainDecision = Decision<ChainStatus>;
export type ChainSummary = Summary & { status: ChainStatus };

/** Names the board of a project's folder. */
export const boardIdOf = (dir: string): string => sha256(`${machineId() ?? ""}${dir}`).slice(0, 16);

export const boardKeyOf = (dir: string): string => `board/${boardIdOf(dir)}`;

export const placeOf = (dir: string): string => `machine:${boardIdOf(dir)}`;

/** The key of a card's chain. A card's id is its chain's id, alone or followed by a dash and more. */
export const chainKeyOf = (card: string): string => `${PREFIX}${card.split("-")[0]}`;

export const chainIdOf = (key: string): string => key.slice(PREFIX.length);

export const isChainKey = (key: string): boolean => key.startsWith(PREFIX);

export const isPastReview = (status: string): boolean =>
  ["ready", "escalated", "landing", "landed", "cancelled"].includes(status);

/** Commits an event to a chain that exists. Whoever drives its board performs what follows. */
export const tellChain = (store: Store, key: string, event: ChainEvent): Promise<ChainDecision> =>
  commitEvent({ store, place: "caller:person" }, key, event);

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
    const isOver = isPastReview(summary.status) && summary.due_at === null;
    summaries.push(isOver ? (summary as ChainSummary) : await blockedIfDamaged(store, summary));
  }
  return summaries;
}

export const chainState = async (store: Store, key: string): Promise<ChainState | undefined> =>
  (await viewOf(store, "chain", key))?.state;

/** The chain that holds the card. */
export async function chainOf(store: Store, card: string): Promise<ChainState | undefined> {
  const chain = await chainState(store, chainKeyOf(card));
  return chain?.cards.some(({ id }) => id === card) ? chain : undefined;
}

const UNREADABLE: ChainState = {
  status: "blocked",
  cards: [],
  dir: "",
  branch: "",
  base: null,
  head: null,
  has_worktree: false,
  worktree_kept: null,
};

async function rowOf(store: Store, stored: Summary): Promise<ChainRow> {
  const summary = await blockedIfDamaged(store, stored);
  const { key, title, reasons, updated_at } = summary;
  const view = isUnreadable(summary) ? undefined : await viewOf(store, "chain", key);
  const {
    state: { dir, notes, ...state } = UNREADABLE,
    findings = [],
    is_editable = false,
  } = view ?? {};
  const last = state.cards.at(-1);
  const workstream = last && (await summaryOf(store, keyOf(last.id), Date.now()))?.status;
  return {
    chain: chainIdOf(key),
    title,
    reasons,
    updated_at,
    ...state,
    findings,
    is_editable,
    workstream,
  };
}

export async function chainRow(store: Store, card: string): Promise<ChainRow | undefined> {
  const summary =
    (await chainOf(store, card)) && (await summaryOf(store, chainKeyOf(card), Date.now()));
  return summary && rowOf(store, summary);
}

/** Oldest first. */
export async function listChains(store: Store, dir: string): Promise<ChainRow[]> {
  const rows: ChainRow[] = [];
  for (const summary of await chainSummaries(store, dir)) rows.push(await rowOf(store, summary));
  const born = ({ cards }: ChainRow): number => cards[0]?.created_at ?? 0;
  return rows.sort((a, b) => born(a) - born(b));
}
