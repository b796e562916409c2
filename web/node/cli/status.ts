import type { JournalLine, Reason, ReasonCode, Summary, Verdict } from "../../../pkg/types.js";
import { exportJournal } from "../../host/journal.ts";
import { postTaskState } from "../../host/post-task.ts";
import type { Store } from "../../host/store.ts";
import { isUnreadable, summariesOf, viewOf, withDamageSeen } from "../../host/views.ts";
import { causesOf } from "../../host/wording.ts";
import type { WorkstreamSummary } from "../../host/workstreams.ts";
import { keyOf, withExistingStore } from "../runtime/store.ts";
import { withDriverSeen, withWorkstream } from "../runtime/summaries.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printable, printEvidence, printJson } from "../terminal/output.ts";
import {
  counted,
  howToRepin,
  howToResume,
  isNews,
  STATUSES,
  sentences,
} from "../terminal/wording.ts";

const RECENT_DECISIONS = 8;

const idOf = ({ key }: WorkstreamSummary): string => key.slice(keyOf("").length);
const time = (at: number): string => new Date(at).toLocaleString("sv");

function asJson(summary: WorkstreamSummary) {
  const { status, title, dir, turns, reasons, updated_at } = summary;
  return { workstream: idOf(summary), status, title, dir, turns, reasons, updated_at };
}

export async function status({ all, json }: { all?: boolean; json?: boolean }): Promise<number> {
  const shown: WorkstreamSummary[] = [];
  let elsewhere = 0;
  // A conversation's work in another git work tree has the conversation's id, and `@` and more.
  const isFollowed = ({ key }: Summary) =>
    key.includes("@") && shown.some((own) => key.startsWith(`${own.key}@`));
  await withExistingStore(async (store) => {
    for await (const summary of summariesOf(store, keyOf(""), Date.now())) {
      // A damaged summary does not say its folder, so it is listed in all of them.
      if (all || summary.dir === process.cwd() || isUnreadable(summary) || isFollowed(summary)) {
        const checked = await withDamageSeen(store, summary);
        shown.push(await withDriverSeen(store, checked as WorkstreamSummary));
      } else elsewhere += 1;
    }
  });
  const rank = (summary: WorkstreamSummary) => Object.keys(STATUSES).indexOf(summary.status);
  shown.sort((a, b) => rank(a) - rank(b) || b.updated_at - a.updated_at);
  if (json) {
    printJson(shown.map(asJson));
    return EXIT.ok;
  }
  for (const summary of shown) {
    const { label, style } = STATUSES[summary.status];
    const columns = [paint(style, label.padEnd(9)), paint("dim", time(summary.updated_at))];
    console.log(`${printable(idOf(summary))}  ${columns.join("  ")}  ${printable(summary.title)}`);
    const lines = [all && summary.dir, summary.reasons.at(-1)?.message];
    for (const line of lines) if (line) console.log(paint("dim", `          ${printable(line)}`));
  }
  if (shown.length === 0) console.log(`No workstreams${all ? "" : " in this folder"}.`);
  if (elsewhere > 0) console.log(`${elsewhere} elsewhere; --all lists them.`);
  return EXIT.ok;
}

/** The latest decisions worth showing, and the verdict on the last turn if there is one. */
async function historyOf(store: Store, key: string) {
  const recent: { at: number; reasons: Reason[] }[] = [];
  let verdict: Verdict | undefined;
  for await (const line of exportJournal(store, key)) {
    const { at, decision }: JournalLine = JSON.parse(line);
    const reasons = decision.reasons.filter(isNews);
    const has = (code: ReasonCode, among = reasons) => among.some((reason) => reason.code === code);
    if (has("turn_started")) verdict = undefined;
    verdict = decision.output?.verdict ?? verdict;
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
  return { id, status, stop_reason, stages, ledger, waits };
}

function printPostTask(work: NonNullable<Awaited<ReturnType<typeof postTaskOf>>>): void {
  const { status, stop_reason, stages, ledger, waits } = work;
  const cost = ledger.reduce((sum, row) => sum + row.cost, 0);
  const wait = waits.find(({ resolution }) => !resolution);
  const notes = [
    counted(ledger.length, "call"),
    cost > 0 && `cost up to ${Number(cost.toPrecision(3))}`,
    wait && `waiting (${wait.reason})`,
    stop_reason,
  ];
  console.log(printable(`\nPost-task work: ${status} (${notes.filter(Boolean).join(", ")})`));
  for (const { name, outcome, errors } of stages) {
    const error = errors.find(({ resolution }) => !resolution);
    console.log(
      paint("dim", printable(`  ${name}: ${outcome}${error ? ` (${error.message})` : ""}`)),
    );
  }
}

function printUnreadable(summary: WorkstreamSummary, json?: boolean): number {
  const id = idOf(summary);
  if (json) printJson({ ...asJson(summary), recent: [] });
  else {
    console.log(`${paint("yellow", `${id} needs you.`)} ${sentences(summary.reasons)}`);
    console.log(`It is left untouched. To see its journal: afterturn export ${id}`);
  }
  return EXIT.ok;
}

export function why(id: string, { json }: { json?: boolean }): Promise<number> {
  return withWorkstream(id, async (store, summary) => {
    if (isUnreadable(summary)) return printUnreadable(summary, json);
    const { verdict, recent } = await historyOf(store, summary.key);
    const post_task = await postTaskOf(store, summary.key);
    if (json) {
      printJson({ ...asJson(summary), verdict, recent, post_task });
      return EXIT.ok;
    }

    const { status, reasons, title, turns } = summary;
    const { verb, style } = STATUSES[status];
    const answer = sentences(causesOf(reasons));
    console.log(`${paint(style, `${id} ${verb}.`)} ${answer}`);
    if (verdict) printEvidence(verdict);
    if (["needs_human", "failed", "paused"].includes(status)) {
      // Only its own client can give a hook's agent a turn.
      const inClient = status !== "paused" && summary.place.startsWith("caller:hook");
      const toAgent = howToRepin(id, verdict) ?? "To go on, write to the agent.";
      console.log(inClient ? toAgent : howToResume(id, reasons, verdict));
    }
    console.log(`\nTask: ${printable(title)} (${counted(turns, "turn")})`);
    for (const { at, reasons } of recent) {
      console.log(paint("dim", `  ${time(at)}  ${sentences(reasons)}`));
    }
    if (post_task) printPostTask(post_task);
    return EXIT.ok;
  });
}
