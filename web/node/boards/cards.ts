import type { ChainEvent, Policy } from "../../../pkg/types.js";
import { Decider } from "../../host/decider.ts";
import { decisionOf } from "../../host/decision.ts";
import { messageOf } from "../../host/errors.ts";
import { Records } from "../../host/records.ts";
import type { Store } from "../../host/store.ts";
import type { Log } from "../../host/supervisor/log.ts";
import { summaryOf } from "../../host/views.ts";
import { BadInput } from "../errors.ts";
import {
  type ChainDecision,
  type ChainView,
  chainIdOf,
  chainKeyOf,
  chainState,
  listChains,
  placeOf,
  startOfChain,
} from "../runtime/board/chains.ts";
import { localPolicy } from "../runtime/policy.ts";
import { keyOf, openStore, withStore } from "../runtime/summaries.ts";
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
  const store = await openStore();
  try {
    const { status, reasons } = await commit(store, key, event, { policy, place: placeOf(dir) });
    if (json) printJson({ card: chainIdOf(key), status, reasons });
    else console.log(`${sentences(reasons)} "afterturn supervise" runs the workers.`);
    return EXIT.ok;
  } finally {
    await store.close();
  }
}

export async function listCards({ json }: { json?: boolean }): Promise<number> {
  const chains = await withStore((store) => listChains(store, process.cwd()));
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

/** Whether `id` is a card whose workstream no worker is driving. */
export async function isIdleCard(store: Store, id: string): Promise<boolean> {
  const card = (await chainState(store, chainKeyOf(id)))?.cards.find((card) => card.id === id);
  const workstream = await summaryOf(store, keyOf(id), Date.now());
  return !!card && !(card.status === "running" && workstream && workstream.status !== "done");
}

/** Gives nothing unless `id` is an idle card. */
export function resumeCard(
  id: string,
  text: string | undefined,
  { repin, json }: { repin?: boolean; json?: boolean },
): Promise<number | undefined> {
  return withStore(async (store) => {
    if (!(await isIdleCard(store, id))) return undefined;
    const key = chainKeyOf(id);
    const event: ChainEvent = { type: "resume", text, repin };
    const { status, reasons } = await commit(store, key, event, { place: "caller:command-line" });
    if (json) printJson({ card: id, status, reasons });
    else console.log(`${sentences(reasons)} "afterturn supervise" runs the workers.`);
    return EXIT.ok;
  });
}

/** Commits an event, and leaves its effects to whoever runs the workers. */
export async function commit(
  store: Store,
  key: string,
  event: ChainEvent,
  options: { place: string; policy?: Policy },
): Promise<ChainDecision> {
  const decider = await Decider.create({ kind: "", callbacks: {} }, options);
  return decisionOf(key, await new Records(store, decider).submit(key, { type: "event", event }));
}

/** Reads the policy afresh each time. While the file is broken, the last good one stands. */
export async function followPolicy(dir: string, log: Log): Promise<() => Promise<Policy>> {
  let good = await localPolicy(dir, undefined);
  let complaint: string | undefined;
  return async () => {
    try {
      good = await localPolicy(dir, undefined);
      complaint = undefined;
    } catch (error) {
      if (complaint !== messageOf(error))
        log(`${messageOf(error)}; the last good policy stands`, "notice");
      complaint = messageOf(error);
    }
    return good;
  };
}
