import type { Summary } from "../../../pkg/types.js";
import { isUnreadable, summariesOf, withDamageSeen } from "../../host/views.ts";
import type { WorkstreamSummary } from "../../host/workstreams.ts";
import { chainSummaries } from "../runtime/board/chains.ts";
import { sendInBackground } from "../runtime/notifications.ts";
import { idOf, keyOf, withExistingStore } from "../runtime/store.ts";
import { withDriverSeen } from "../runtime/summaries.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printable, printJson, warn } from "../terminal/output.ts";
import { STATUSES } from "../terminal/wording.ts";

export const time = (at: number): string => new Date(at).toLocaleString("sv");

export function asJson(summary: WorkstreamSummary) {
  const { status, title, dir, turns, reasons, updated_at } = summary;
  return { workstream: idOf(summary.key), status, title, dir, turns, reasons, updated_at };
}

export async function status({ all, json }: { all?: boolean; json?: boolean }): Promise<number> {
  const shown: WorkstreamSummary[] = [];
  let elsewhere = 0;
  // A conversation's work in another git work tree has the conversation's id, and `@` and more.
  const isFollowed = ({ key }: Summary) =>
    key.includes("@") && shown.some((own) => key.startsWith(`${own.key}@`));
  let heldCards = 0;
  await withExistingStore(async (store) => {
    const chains = await chainSummaries(store, process.cwd());
    heldCards = chains.filter(
      ({ status }) => status === "blocked" || status === "escalated",
    ).length;
    for await (const summary of summariesOf(store, keyOf(""), Date.now())) {
      // A damaged summary does not say its folder, so it is listed in all of them.
      if (all || summary.dir === process.cwd() || isUnreadable(summary) || isFollowed(summary)) {
        const checked = await withDamageSeen(store, summary);
        shown.push(await withDriverSeen(store, checked as WorkstreamSummary));
      } else elsewhere += 1;
    }
    await sendInBackground(store, process.cwd(), warn);
  });
  const rank = (summary: WorkstreamSummary) => Object.keys(STATUSES).indexOf(summary.status);
  shown.sort((a, b) => rank(a) - rank(b) || b.updated_at - a.updated_at);
  if (json) {
    printJson(shown.map(asJson));
    return EXIT.ok;
  }
  if (heldCards > 0) {
    const need = heldCards === 1 ? "1 card needs" : `${heldCards} cards need`;
    console.log(paint("yellow", `${need} you; "afterturn board list" says why.`));
  }
  for (const summary of shown) {
    const { label, style } = STATUSES[summary.status];
    const columns = [paint(style, label.padEnd(9)), paint("dim", time(summary.updated_at))];
    console.log(
      `${printable(idOf(summary.key))}  ${columns.join("  ")}  ${printable(summary.title)}`,
    );
    const lines = [all && summary.dir, summary.reasons.at(-1)?.message];
    for (const line of lines) if (line) console.log(paint("dim", `          ${printable(line)}`));
  }
  if (shown.length === 0) console.log(`No workstreams${all ? "" : " in this folder"}.`);
  if (elsewhere > 0) console.log(`${elsewhere} elsewhere; --all lists them.`);
  return EXIT.ok;
}
