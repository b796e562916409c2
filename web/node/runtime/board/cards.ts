// Adding and editing cards, for the command line and the page alike.
import { randomBytes } from "node:crypto";
import type { ChainEvent, Policy } from "../../../../pkg/types.js";
import { core } from "../../../host/core.ts";
import { AfterturnError, messageOf } from "../../../host/errors.ts";
import type { CardEdit, CardRequest } from "../../../host/page-api.ts";
import type { Store } from "../../../host/store.ts";
import { memoryStore } from "../../../host/stores/memory.ts";
import { agentOf } from "../../agents/agent.ts";
import { BadInput } from "../../errors.ts";
import { hasCommit } from "../../worktrees/git.ts";
import { requireCommand } from "../agent.ts";
import { commitEvent } from "../commit.ts";
import {
  boardKeyOf,
  type ChainDecision,
  chainIdOf,
  chainKeyOf,
  chainOf,
  listChains,
  placeOf,
} from "./chains.ts";

export interface BoardAt {
  dir: string;
  policy: Policy;
}

export const newCardId = (): string => randomBytes(4).toString("hex");

/** The ids of `cards`, each after those that it follows. Refuses an unknown id and a cycle. */
export async function inOrder(
  store: Store,
  dir: string,
  cards: Record<string, string[]>,
): Promise<string[]> {
  const isOrdered = Object.values(cards).some((after) => after.length > 0);
  if (!isOrdered) return Object.keys(cards);
  const chains = await listChains(store, dir);
  const known = chains.map(({ chain, after = [] }) => [chain, after.map(({ chain }) => chain)]);
  return core(({ start_order }) => start_order(Object.fromEntries(known), cards));
}

type NewCard = CardRequest & { id: string };

function commitCard(store: Store, { dir, policy }: BoardAt, card: NewCard) {
  const { id, max_turns: goal_max_turns, ...draft } = card;
  const event: ChainEvent = {
    type: "added",
    board: boardKeyOf(dir),
    dir,
    goal_max_turns,
    ...draft,
  };
  const sender = { store, policy, place: placeOf(dir) };
  // A request that is sent again, after its reply was lost, adds nothing.
  return commitEvent<ChainDecision>(sender, chainKeyOf(id), event, { eventId: "added" });
}

/** Refuses cards that could not be added, and stores nothing. */
export async function vetCards(board: BoardAt, cards: NewCard[]): Promise<void> {
  if (!(await hasCommit(board.dir))) {
    const hint = `${board.dir} is not in a git repository that has a commit, which each card starts from`;
    throw new AfterturnError({ code: "refused", path: "", hint });
  }
  for (const card of cards) await commitCard(memoryStore(), board, card);
}

/** For cards that have been vetted. Each decision's `id` is its card's. */
export async function addCards(
  store: Store,
  board: BoardAt,
  cards: NewCard[],
): Promise<ChainDecision[]> {
  const byId = new Map(cards.map((card) => [card.id, card]));
  const order = await inOrder(
    store,
    board.dir,
    Object.fromEntries(cards.map(({ id, after = [] }) => [id, after])),
  );
  const decisions: ChainDecision[] = [];
  for (const card of order.flatMap((id) => byId.get(id) ?? [])) {
    decisions.push({ ...(await commitCard(store, board, card)), id: card.id });
  }
  return decisions;
}

export async function requireChain(store: Store, card: string) {
  const chain = await chainOf(store, card);
  if (chain) return chain;
  throw new BadInput(`there is no card ${JSON.stringify(card)}; "board list" lists them`);
}

export async function editCard(store: Store, { dir, policy }: BoardAt, id: string, edit: CardEdit) {
  const { max_turns: goal_max_turns, ...draft } = edit;
  const [chain, key] = [await requireChain(store, id), chainKeyOf(id)];
  if (chain.dir !== dir) throw new BadInput(`that card is on the board of ${chain.dir}`);
  if (draft.after) await inOrder(store, dir, { [chainIdOf(key)]: draft.after });
  const event: ChainEvent = { type: "edited", goal_max_turns, ...draft };
  return commitEvent<ChainDecision>({ store, policy, place: placeOf(dir) }, key, event);
}

/** Why no card could go through work and review, if none could. */
export function faultOfAgents(
  { dir, policy: { agents = {}, kanban } }: BoardAt,
  assignee?: string,
): string | undefined {
  const reviewer = String(kanban?.supervise_review_assignee ?? "reviewer");
  const where = `under agents: in ${dir}/afterturn.yaml`;
  if (Object.keys(agents).length === 0) return `First name an agent ${where}.`;
  if (!agents[reviewer]) return `First name an agent called ${reviewer} ${where}.`;
  const workers = Object.keys(agents).filter((name) => name !== reviewer);
  for (const name of [reviewer, ...(assignee ? [assignee] : workers.length === 1 ? workers : [])]) {
    try {
      if (agents[name]) requireCommand(agentOf(agents[name]).command, dir);
    } catch (error) {
      return `The agent ${name} cannot start: ${messageOf(error)}.`;
    }
  }
  return undefined;
}
