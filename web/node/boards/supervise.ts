// `afterturn supervise`: runs the supervisor over a board until it is interrupted. The board is either
// this folder's own (runtime/board), whose workers then run here too, or a Hermes installation's
// (hermes.ts). cards.ts has the commands that add and list cards.
//
// It needs the store, which holds the supervisor's ledger. A fault on one board is logged and ends
// nothing, and a dry run writes nothing.
import { statSync } from "node:fs";
import type { ReasonCode } from "../../../pkg/types.js";
import type { Log } from "../../host/supervisor/log.ts";
import { createSupervisor, type SupervisorOptions } from "../../host/supervisor/supervisor.ts";
import { BadInput } from "../errors.ts";
import { type BoardOptions, openBoard, ownSupervisor } from "../runtime/board/board.ts";
import type { ChainDecision } from "../runtime/board/chains.ts";
import { sendInBackground, watchNotifications } from "../runtime/notifications.ts";
import { followPolicy } from "../runtime/policy.ts";
import { withExistingStore, withStore } from "../runtime/store.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { paint, printable, printJson, warn } from "../terminal/output.ts";
import { isNews, sentences } from "../terminal/wording.ts";
import { hermes } from "./hermes.ts";

/** Reasons that would only repeat the line printed for the supervisor's action. */
const UNPRINTED: ReasonCode[] = ["comment_added", "repeated_event"];

interface Options {
  hermes?: string;
  once?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export async function supervise(options: Options): Promise<number> {
  let faulted = false;
  const log: Log = (message, level) => {
    faulted ||= level === "fault";
    console.error(`afterturn: ${printable(message)}`);
  };
  if (options.hermes === undefined) await superviseOwnBoard(options, log);
  else await superviseHermes(options.hermes, options, log);
  return (options.once || options.dryRun) && faulted ? EXIT.failed : EXIT.ok;
}

async function superviseOwnBoard(options: Options, log: Log): Promise<void> {
  const dir = process.cwd();
  const shared = { ...printers(options), policy: await followPolicy(dir, log), log };
  if (options.dryRun) {
    await withExistingStore(async (store) =>
      (await ownSupervisor(dir, { ...shared, store })).pass(),
    );
    return;
  }
  const interrupted = new Promise<void>(onInterrupt);
  await withStore(async (store) => {
    // For a person, each chain's own progress says the same in plainer words.
    const onAction = options.json ? shared.onAction : undefined;
    const board = await openBoard(dir, { ...shared, ...progress(), onAction, store });
    const notifications = await watchNotifications(store, dir, warn);
    await Promise.race([interrupted, ...(options.once ? [board.settled()] : [])])
      .finally(board.close)
      .finally(notifications.close);
    await sendInBackground(store, dir, warn);
  });
}

async function superviseHermes(dir: string, options: Options, log: Log): Promise<void> {
  if (!isFolder(dir)) throw new BadInput(`--hermes: ${JSON.stringify(dir)} is not a folder`);
  const { once, dryRun } = options;
  await (dryRun ? withExistingStore : withStore)(async (store) => {
    const source = hermes(dir, log);
    const supervisor = await createSupervisor({ ...source, ...printers(options), store, dryRun });
    const stop = new AbortController();
    onInterrupt(() => stop.abort());
    const single = once || dryRun;
    await supervisor.run({ signal: stop.signal, ...(single && { maxTicks: 1, sleep() {} }) });
  });
}

function printers({ json, dryRun }: Options): Pick<SupervisorOptions, "onAction" | "onPlan"> {
  const print = (board: string, text: string) => console.log(printable(`${board}: ${text}`));
  return {
    onAction({ board, action, target, key }) {
      if (json) printJson({ board, action, target, key });
      else print(board, `${dryRun ? "would " : ""}${action} ${target} (${key})`);
    },
    onPlan({ board, actions, owed_comments, delayed, unresolved }) {
      if (json || !dryRun) return;
      for (const { key, reason } of delayed) print(board, `delayed by ${reason} (${key})`);
      for (const key of unresolved) print(board, `still needs a person (${key})`);
      for (const { target, key } of owed_comments)
        print(board, `owes ${target} a comment (${key})`);
      if (actions.length + owed_comments.length === 0) print(board, "nothing to do");
    },
  };
}

function progress(): Pick<BoardOptions, "onDecision" | "onCardDecision"> {
  const show = ({ id, reasons }: Pick<ChainDecision, "id" | "reasons">): void => {
    const news = reasons.filter((reason) => isNews(reason) && !UNPRINTED.includes(reason.code));
    if (news.length > 0) console.error(`${paint("dim", id, process.stderr)}  ${sentences(news)}`);
  };
  return { onDecision: show, onCardDecision: show };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
