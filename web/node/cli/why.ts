import type { Reason, ReasonCode, Verdict } from "../../../pkg/types.js";
import { historyOf } from "../../host/journal.ts";
import type { ChainRow } from "../../host/page-api.ts";
import { postTaskState, reflectionOf, shortfallOf } from "../../host/post-task.ts";
import type { Store } from "../../host/store.ts";
import { isUnreadable, viewOf } from "../../host/views.ts";
import { causesOf } from "../../host/wording.ts";
import type { WorkstreamDecision, WorkstreamSummary } from "../../host/workstreams.ts";
import { chainOf, chainRow } from "../runtime/board/chains.ts";
import { noticeMerges } from "../runtime/board/merged.ts";
import { chainReceipt } from "../runtime/board/receipt.ts";
import { sendInBackground } from "../runtime/notifications.ts";
import { receiptOf, taskViewOf } from "../runtime/receipt.ts";
import { idOf, keyOf, withExistingStore } from "../runtime/store.ts";
import { requireSummary } from "../runtime/summaries.ts";
import { describeChain } from "../terminal/cards.ts";
import { EXIT } from "../terminal/exit.ts";
import {
  paint,
  printable,
  printEvidence,
  printJson,
  printNotes,
  warn,
} from "../terminal/output.ts";
import { inMarkdown, printReceipt } from "../terminal/receipt.ts";
import {
  counted,
  howToRepin,
  howToResume,
  isNews,
  STATUSES,
  sentences,
} from "../terminal/wording.ts";
import { printWhatRepinAccepts } from "./acceptance.ts";
import { asJson, time } from "./status.ts";

const RECENT_DECISIONS = 8;

/** The latest decisions worth showing, and the verdict on the last turn if there is one. */
async function latestOf(store: Store, key: string) {
  const recent: { at: number; reasons: Reason[] }[] = [];
  let verdict: Verdict | undefined;
  for await (const { at, ...decision } of historyOf<WorkstreamDecision>(store, key)) {
    const reasons = decision.reasons.filter(isNews);
    const has = (code: ReasonCode, among = reasons) => among.some((reason) => reason.code === code);
    if (has("turn_started")) verdict = undefined;
    verdict = decision.verdict ?? verdict;
    // A turn's end replaces its start in the list.
    if (has("turn_ended") && has("turn_started", recent.at(-1)?.reasons ?? [])) recent.pop();
    if (reasons.length > 0 && recent.push({ at, reasons }) > RECENT_DECISIONS) recent.shift();
  }
  return { verdict, recent };
}

/** How the post-task work on a workstream's latest task stands, if it has any. */
async function postTaskOf(store: Store, key: string) {
  const id = (await viewOf(store, "workstream", key))?.post_task;
  if (!id) return undefined;
  const state = await postTaskState(store, id);
  const { post_task_stop_reason: stop_reason, stages = [], ledger = [], waits = [] } = state ?? {};
  const status = state?.post_task_synthesis ?? "pending_once";
  const reflection = state && reflectionOf(state);
  const shortfall = await shortfallOf(store, id);
  return { id, status, stop_reason, shortfall, reflection, stages, ledger, waits };
}

function printPostTask(work: NonNullable<Awaited<ReturnType<typeof postTaskOf>>>): void {
  const { status, shortfall, reflection, stages, ledger, waits } = work;
  const cost = ledger.reduce((sum, row) => sum + row.cost, 0);
  const wait = waits.find(({ resolution }) => !resolution);
  const notes = [
    counted(ledger.length, "call"),
    cost > 0 && `cost up to ${Number(cost.toPrecision(3))}`,
    wait && `waiting (${wait.reason})`,
  ];
  console.log(printable(`\nPost-task work: ${status} (${notes.filter(Boolean).join(", ")})`));
  if (shortfall) console.log(printable(shortfall));
  for (const { name, outcome, errors } of stages) {
    const error = errors.find(({ resolution }) => !resolution);
    console.log(
      paint("dim", printable(`  ${name}: ${outcome}${error ? ` (${error.message})` : ""}`)),
    );
  }
  if (reflection) console.log(`Reflection:\n${printable(reflection).replace(/^/gm, "  | ")}`);
}

function printUnreadable(summary: WorkstreamSummary, json?: boolean): number {
  const id = idOf(summary.key);
  if (json) printJson({ ...asJson(summary), recent: [] });
  else {
    console.log(`${paint("yellow", `${id} needs you.`)} ${sentences(summary.reasons)}`);
    console.log(`It is left untouched. To see its journal: afterturn export ${id}`);
  }
  return EXIT.ok;
}

async function printHowToGoOn(store: Store, summary: WorkstreamSummary, verdict?: Verdict) {
  const [id, { status, place, reasons }] = [idOf(summary.key), summary];
  if (status === "done" || status === "cancelled") return;
  await printWhatRepinAccepts(store, id, verdict);
  if (!["needs_human", "failed", "paused"].includes(status)) return;
  // Only its own client can give a hook's agent a turn.
  const inClient = status !== "paused" && place.startsWith("caller:hook");
  const toAgent = howToRepin(id, verdict) ?? "To go on, write to the agent.";
  console.log(inClient ? toAgent : howToResume(id, reasons, verdict));
}

interface WhyOptions {
  task?: number;
  json?: boolean;
  markdown?: boolean;
}

/** A chain's id is also its first card's, whose own receipt `--task` gives. */
async function whyOfChain(
  store: Store,
  row: ChainRow,
  { json, markdown }: WhyOptions,
): Promise<number> {
  const receipt = await chainReceipt(store, row);
  if (json) printJson({ ...row, receipt });
  else if (markdown && receipt) console.log(inMarkdown(receipt));
  else {
    console.log(describeChain(row));
    for (const check of receipt?.checks ?? []) console.log(`  ${printable(check)}`);
    if (receipt) printNotes(receipt);
    if (receipt) printReceipt(receipt);
  }
  return EXIT.ok;
}

export function why(id: string, options: WhyOptions): Promise<number> {
  const { task, json, markdown } = options;
  return withExistingStore(async (store) => {
    const { dir } = (await chainOf(store, id)) ?? {};
    if (dir) await noticeMerges(store, dir).catch(warn);
    const row = task === undefined ? await chainRow(store, id) : undefined;
    const isWhole =
      row?.chain === id && !json && (row.cards.length > 1 || row.status === "cancelled");
    if (row && (isWhole || !(await store.load(keyOf(id))))) return whyOfChain(store, row, options);
    const summary = await requireSummary(store, id);
    if (isUnreadable(summary)) return printUnreadable(summary, json);
    await sendInBackground(store, process.cwd(), warn);
    const { receipt: latest, earlier, unsent } = await taskViewOf(store, summary.key);
    const isLatest = task === undefined || task === latest.task;
    // The summary knows more than the record does, such as that its driver has gone.
    const standing = isLatest && { status: summary.status, reasons: summary.reasons };
    const receipt = { ...(await receiptOf(store, id, task)), ...standing };
    if (markdown) {
      console.log(inMarkdown(receipt));
      return EXIT.ok;
    }
    const { verdict, recent } = await latestOf(store, summary.key);
    const post_task = await postTaskOf(store, summary.key);
    if (json) {
      printJson({ ...asJson(summary), receipt, verdict, recent, post_task });
      return EXIT.ok;
    }

    const { verb, style } = STATUSES[receipt.status];
    const name = isLatest ? id : `Task ${task} of ${id}`;
    console.log(
      `${paint(style, printable(`${name} ${verb}.`))} ${sentences(causesOf(receipt.reasons))}`,
    );
    if (isLatest && verdict) printEvidence(verdict);
    else printNotes(receipt);
    if (isLatest) await printHowToGoOn(store, summary, verdict);
    printReceipt(receipt);
    if (!isLatest) return EXIT.ok;
    if (unsent > 0)
      console.log(paint("yellow", `${counted(unsent, "notification")} still to send.`));
    console.log("\nLatest decisions:");
    for (const { at, reasons } of recent) {
      console.log(paint("dim", `  ${time(at)}  ${sentences(reasons)}`));
    }
    if (earlier.length > 0) console.log("\nEarlier tasks that changed files, for --task:");
    for (const { task, title } of earlier) console.log(`  ${task}  ${printable(title)}`);
    if (post_task) printPostTask(post_task);
    return EXIT.ok;
  });
}
