// The `board` commands.
import type { CardEdit } from "../../host/page-api.ts";
import { BadInput } from "../errors.ts";
import { carryOut } from "../runtime/board/act.ts";
import {
  addCards,
  editCard,
  faultOfAgents,
  newCardId,
  requireChain,
  vetCards,
} from "../runtime/board/cards.ts";
import {
  chainIdOf,
  chainKeyOf,
  chainRow,
  isChainKey,
  listChains,
  tellChain,
} from "../runtime/board/chains.ts";
import { noticeMerges } from "../runtime/board/merged.ts";
import { localPolicy } from "../runtime/policy.ts";
import { withExistingStore, withStore } from "../runtime/store.ts";
import { describeChain, printCardDecision } from "../terminal/cards.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { paint, printable, printJson, warn } from "../terminal/output.ts";
import { sentences } from "../terminal/wording.ts";
import { targetIn } from "../worktrees/git.ts";
import { newCardsOf, readList } from "./from-list.ts";

interface CardOptions {
  title?: string;
  body?: string;
  assignee?: string;
  maxTurns?: string;
  /** False for `--no-after`. */
  after?: string[] | false;
  from?: string;
  inOrder?: boolean;
  json?: boolean;
}

function draftOf({ title, body, assignee, maxTurns, after }: CardOptions): CardEdit {
  if (maxTurns !== undefined && !/^\d+$/.test(maxTurns))
    throw new BadInput("--max-turns needs a whole number");
  const max_turns = maxTurns === undefined ? undefined : Number(maxTurns);
  return { title, body, assignee, max_turns, after: after === false ? [] : after };
}

const boardHere = async () => ({
  dir: process.cwd(),
  policy: await localPolicy(process.cwd(), undefined),
});

export async function add(title: string | undefined, options: CardOptions): Promise<number> {
  const { from, inOrder, body, json } = options;
  if (from === undefined ? title === undefined || inOrder : (title ?? body) !== undefined) {
    throw new BadInput("give a title, or else --from FILE, which alone takes --in-order");
  }
  const [draft, board] = [draftOf(options), await boardHere()];
  const listed = from === undefined ? undefined : await readList(from, inOrder);
  const cards = listed
    ? newCardsOf(listed, await withExistingStore((store) => listChains(store, board.dir)), draft)
    : [{ ...draft, id: newCardId(), title: title ?? "" }];
  await vetCards(board, cards);
  const decisions = await withStore((store) => addCards(store, board, cards));
  const titles = new Map(cards.map(({ id, title }) => [id, title]));
  for (const { id, ...decision } of decisions) {
    if (listed && !json) console.log(printable(`${id}  ${decision.status}  ${titles.get(id)}`));
    else printCardDecision(id, decision, json);
  }
  if (listed && !json) console.log(`Added ${cards.length} of its ${listed.length} open tasks.`);
  const fault = faultOfAgents(board, draft.assignee);
  if (fault) warn(fault);
  return EXIT.ok;
}

export async function edit(id: string, options: CardOptions): Promise<number> {
  const [draft, board] = [draftOf(options), await boardHere()];
  if (Object.values(draft).every((value) => value === undefined)) {
    throw new BadInput("say what to change, such as with --title");
  }
  printCardDecision(
    id,
    await withExistingStore((store) => editCard(store, board, id, draft)),
    options.json,
  );
  return EXIT.ok;
}

export const accept = (id: string, { json }: CardOptions): Promise<number> =>
  withExistingStore(async (store) => {
    await requireChain(store, id);
    printCardDecision(id, await tellChain(store, chainKeyOf(id), { type: "accept" }), json);
    return EXIT.ok;
  });

export const land = (id: string, { json }: CardOptions): Promise<number> =>
  withExistingStore(async (store) => {
    const { dir } = await requireChain(store, id);
    await noticeMerges(store, dir);
    await carryOut(
      store,
      id,
      { type: "land", checked_out: await targetIn(dir) },
      {
        log: warn,
        stopped: new Promise(onInterrupt),
        onDecision({ id: key, reasons }) {
          const steps = reasons.filter(({ code }) =>
            (key === chainKeyOf(id) ? /^landing(_failed)?$/ : /^land/).test(code),
          );
          if (!isChainKey(key) || steps.length === 0) return;
          console.error(`${paint("dim", chainIdOf(key), process.stderr)}  ${sentences(steps)}`);
        },
      },
    );
    const row = await chainRow(store, id);
    if (row) printCardDecision(id, row, json);
    return row?.status === "landed" ? EXIT.ok : EXIT.needsPerson;
  });

export async function list({ json }: CardOptions): Promise<number> {
  const chains = await withExistingStore(async (store) => {
    await noticeMerges(store, process.cwd()).catch(warn);
    return listChains(store, process.cwd());
  });
  if (json) printJson(chains);
  else if (chains.length === 0) console.log("No cards in this folder.");
  else console.log(chains.map(describeChain).join("\n\n"));
  return EXIT.ok;
}
