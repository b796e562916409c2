import { BadInput } from "../errors.ts";
import {
  type ChainDecision,
  type ChainView,
  chainIdOf,
  listChains,
  placeOf,
  startOfChain,
} from "../runtime/board/chains.ts";
import { commitEvent } from "../runtime/commit.ts";
import { localPolicy } from "../runtime/policy.ts";
import { withExistingStore, withStore } from "../runtime/store.ts";
import { printCardDecision } from "../terminal/cards.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printable, printJson, type Style } from "../terminal/output.ts";
import { sentences } from "../terminal/wording.ts";

const STYLES: Record<ChainView["status"], Style> = {
  waiting: "bold",
  working: "bold",
  deciding: "bold",
  blocked: "yellow",
  escalated: "yellow",
  ready: "green",
};

interface AddOptions {
  body?: string;
  assignee?: string;
  maxTurns?: string;
  json?: boolean;
}

export async function addCard(title: string, options: AddOptions): Promise<number> {
  const { body, assignee, maxTurns = "0", json } = options;
  if (!/^\d+$/.test(maxTurns)) throw new BadInput("--max-turns needs a whole number");
  const dir = process.cwd();
  const policy = await localPolicy(dir, undefined);
  const [key, event] = await startOfChain(dir, { title, body, assignee, maxTurns: +maxTurns });
  const decision = await withStore((store) =>
    commitEvent<ChainDecision>({ store, policy, place: placeOf(dir) }, key, event),
  );
  printCardDecision(chainIdOf(key), decision, json);
  return EXIT.ok;
}

export async function listCards({ json }: { json?: boolean }): Promise<number> {
  const chains = await withExistingStore((store) => listChains(store, process.cwd()));
  if (json) printJson(chains);
  else if (chains.length === 0) console.log("No cards in this folder.");
  else console.log(chains.map(describe).join("\n\n"));
  return EXIT.ok;
}

function describe({ chain, status, title, reasons, cards, worktree_kept }: ChainView): string {
  const width = Math.max(...cards.map(({ id }) => id.length));
  const rows = cards.map(
    ({ id, status, assignee }) => `  ${id.padEnd(width)}  ${status.padEnd(7)}  ${assignee ?? ""}`,
  );
  return [
    `${chain}  ${paint(STYLES[status], status.padEnd(9))}  ${printable(title)}`,
    paint("dim", printable(rows.join("\n"))),
    `  ${sentences(reasons)}`,
    ...(worktree_kept ? [`  ${printable(worktree_kept)}`] : []),
    ...(status === "blocked" && cards.length > 0
      ? [`  To go on: afterturn resume ${cards.at(-1)?.id}`]
      : []),
  ].join("\n");
}
