// What a person does to the board from the page. Each act is one commit, and a worker does the rest.
import { Hono } from "hono";
import { z } from "zod";
import type { ChainStatus } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import type { BoardView, CardAction, CardRequest, Resume, Steered } from "../../host/page-api.ts";
import { shownPatches } from "../checks/patch.ts";
import { addCards, editCard, faultOfAgents, newCardId, vetCards } from "../runtime/board/cards.ts";
import {
  type ChainDecision,
  chainKeyOf,
  chainOf,
  chainRow,
  listChains,
  tellChain,
} from "../runtime/board/chains.ts";
import { noticeMerges } from "../runtime/board/merged.ts";
import { chainReceipt, chainWork } from "../runtime/board/receipt.ts";
import { localPolicy } from "../runtime/policy.ts";
import { LISTED_FILES } from "../runtime/receipt.ts";
import { acceptAsShown, resumeChain } from "../runtime/steering.ts";
import { targetIn } from "../worktrees/git.ts";
import { logError, type ServerContext } from "./context.ts";
import { bodyOf, Refusal } from "./requests.ts";

export const text = z.string().regex(/\S/, "it cannot be blank");
export const Resumption = z.strictObject({
  text: text.optional(),
  repin: z.boolean().optional(),
  shown: z.string().optional(),
});
const Draft = z.strictObject({
  title: text,
  body: z.string().optional(),
  assignee: z.string().optional(),
  max_turns: z.int().positive().optional(),
  after: z.array(z.string()).optional(),
});
const Card = Draft.extend({
  id: z
    .string()
    .regex(/^[0-9a-f]{8}$/)
    .optional(),
});
const Action = z.discriminatedUnion("action", [
  z.strictObject({ action: z.literal(["land", "accept", "cancel"]) }),
  Draft.partial().extend({ action: z.literal("edit") }),
]);

export const boardRoutes = (context: ServerContext): Hono =>
  new Hono()
    .get("/board", async (c) => c.json(await boardOf(context)))
    .post("/cards", async (c) => c.json(await addCard(context, await bodyOf(c, Card))))
    .post("/cards/:id/resume", async (c) =>
      c.json(await resumeCard(context, c.req.param("id"), await bodyOf(c, Resumption))),
    )
    .post("/cards/:id/act", async (c) =>
      c.json(await actOnCard(context, c.req.param("id"), await bodyOf(c, Action))),
    )
    .get("/cards/:id/receipt", async (c) => {
      const row = await chainRow(context.store, c.req.param("id"));
      return c.json((row && (await chainReceipt(context.store, row))) ?? null);
    })
    .get("/cards/:id/diff", async (c) => {
      const { tree, span, changes } = await chainWork(context.store, c.req.param("id"));
      return c.json(await shownPatches(tree, span, changes.slice(0, LISTED_FILES)));
    });

async function boardOf({ store, dir }: ServerContext): Promise<BoardView> {
  await noticeMerges(store, dir).catch(logError);
  const chains = await listChains(store, dir);
  try {
    const policy = await localPolicy(dir, undefined);
    return {
      dir,
      agents: Object.keys(policy.agents ?? {}),
      fault: faultOfAgents({ dir, policy }),
      chains,
    };
  } catch (error) {
    // A broken policy file must not hide the board.
    return { dir, agents: [], fault: messageOf(error), chains };
  }
}

export const boardNote = (context: ServerContext, dir: string): string | undefined =>
  dir === context.dir
    ? undefined
    : `Its board goes on when this runs in ${dir}: afterturn supervise`;

async function addCard(
  { store, dir }: ServerContext,
  request: CardRequest,
): Promise<Steered<ChainStatus>> {
  const board = { dir, policy: await localPolicy(dir, undefined) };
  const card = { ...request, id: request.id ?? newCardId() };
  await vetCards(board, [card]);
  const fault = faultOfAgents(board, card.assignee);
  if (fault) throw new Refusal("refused", "", fault);
  await addCards(store, board, [card]);
  const { status = "waiting", reasons = [] } = (await chainRow(store, card.id)) ?? {};
  return { id: card.id, status, reasons };
}

async function onChain(
  context: ServerContext,
  id: string,
  act: (dir: string) => Promise<ChainDecision>,
): Promise<Steered<ChainStatus>> {
  const chain = await chainOf(context.store, id);
  if (!chain) throw new Refusal("not_found", "id", "there is no such card");
  const { status, reasons } = await act(chain.dir);
  return { id, status, reasons, note: boardNote(context, chain.dir) };
}

export const resumeCard = (context: ServerContext, id: string, { text, repin, shown }: Resume) =>
  onChain(context, id, async () =>
    resumeChain(
      context.store,
      id,
      text,
      repin ? await acceptAsShown(context.store, id, shown) : undefined,
    ),
  );

export const actOnCard = (context: ServerContext, id: string, { action, ...edit }: CardAction) =>
  onChain(context, id, async (dir) => {
    const [{ store }, key] = [context, chainKeyOf(id)];
    if (action === "edit")
      return editCard(store, { dir, policy: await localPolicy(dir, undefined) }, id, edit);
    if (action !== "land") return tellChain(store, key, { type: action });
    await noticeMerges(store, dir);
    return tellChain(store, key, { type: "land", checked_out: await targetIn(dir) });
  });
