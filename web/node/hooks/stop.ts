// The one hook that performs effects: it runs the checks, and claims the turn that it then asks for.

import type { HookEvent, Note, ReasonCode } from "../../../pkg/types.js";
import type { Store } from "../../host/store.ts";
import { causesOf } from "../../host/wording.ts";
import type { WorkstreamDecision } from "../../host/workstreams.ts";
import { STOP_SIGNALS } from "../processes/signals.ts";
import type { WorkstreamConfig } from "../runtime/config.ts";
import { type HostDecision, openHost } from "../runtime/host.ts";
import { howToRepin, sentences } from "../terminal/wording.ts";
import type { Reply } from "./clients/client.ts";
import type { Conversation } from "./conversation.ts";
import { backgroundNotices, sentenceOf, toPerson } from "./notices.ts";

/** Time to end the checks and answer before the client's own timeout. */
const MARGIN_SECONDS = 10;
/** Reasons that a stop gives when no prompt was reported before it. The person is not shown them. */
const CATCHING_UP: ReasonCode[] = ["task_started", "checks_pinned", "turn_started"];
const SHOWN_LINES = 30;
const POLICY_FILE = /^afterturn\.ya?ml$/;
const NEW_POLICY =
  'The policy\'s "checks", "gate" or "notify" changed during this task, and the next is judged by the change. Review it if it is not yours.';

interface Stop extends Conversation {
  store: Store;
  place: string;
  config: WorkstreamConfig;
  /** Whether the file's `checks`, `gate` or `notify` now differ from the task's. */
  hasPolicyChanged(): Promise<boolean>;
}

export async function answerStop(
  { id, root, store, place, config, hasPolicyChanged, onFault }: Stop,
  event: Extract<HookEvent, { type: "hook_stop" }>,
): Promise<Reply> {
  const decisions: HostDecision[] = [];
  let reason: string | undefined;
  const host = await openHost({
    store,
    place,
    config: {
      ...config,
      // The client runs the turn: blocking its stop, with this as the reason, starts it.
      turn({ message }) {
        reason = message;
        return undefined;
      },
    },
    onDecision: (decision) => decisions.push(decision),
    onError: onFault,
  });
  // Exiting ends the checks' processes, which a signal's default would leave running.
  for (const signal of STOP_SIGNALS) process.on(signal, () => process.exit(0));
  const seconds = event.timeout_seconds - Math.min(MARGIN_SECONDS, event.timeout_seconds / 4);
  const deadline = setTimeout(
    () => host.send(id, { type: "hook_timeout" }).catch(onFault),
    (seconds - process.uptime()) * 1000,
  );
  try {
    await host.send(id, event, { adopt: true });
    await host.idle();
  } finally {
    clearTimeout(deadline);
    await host.close();
  }
  const lastRun = decisions.findLast(({ last_run }) => last_run)?.last_run;
  try {
    if (lastRun) (await import("./last-run.ts")).lastRunOf(root).write(lastRun);
  } catch (error) {
    onFault(error);
  }
  const notices = decisions.flatMap(({ background }) => backgroundNotices(background));
  if (reason) return { decision: "block", reason, ...toPerson(notices) };
  const last = decisions.findLast(({ outcome }) => outcome);
  if (last?.reasons.some(({ code }) => code === "checking_in_background")) {
    (await import("./background.ts")).startInBackground(id, onFault);
  }
  if (last && isWorthTelling(last)) notices.push(noticeOf(last));
  const notes = last?.verdict?.notes ?? [];
  const isDone = lastRun && last?.outcome === "done";
  const isNewPolicy = isDone && (await hasPolicyChanged().catch(onFault));
  if (isNewPolicy) notices.push(NEW_POLICY);
  // That notice says more than the note on the same file.
  const isRepeat = ({ file }: Note) => isNewPolicy && POLICY_FILE.test(file ?? "");
  notices.push(...notes.filter((note) => !isRepeat(note)).map(sentenceOf));
  if (isNewPolicy || last?.verdict?.violations?.length) {
    notices.push(await changesNotice(store, id, Boolean(isNewPolicy)).catch(() => ""));
  }
  return toPerson(notices);
}

/** What the person's next message brings into force, before and after. */
async function changesNotice(store: Store, id: string, isOnlyPolicy: boolean): Promise<string> {
  const { acceptanceOf } = await import("../runtime/acceptance.ts");
  const { changedLines } = await import("../terminal/receipt.ts");
  const { policy, files } = await acceptanceOf(store, id);
  const lines = changedLines(isOnlyPolicy ? (policy ? [policy] : []) : files);
  const more = lines.length > SHOWN_LINES ? [`For the rest: afterturn why ${id}`] : [];
  return ["", ...lines.slice(0, SHOWN_LINES), ...more].join("\n");
}

const isWorthTelling = ({ outcome, verdict }: WorkstreamDecision): boolean =>
  outcome === "needs_human" ||
  outcome === "failed" ||
  verdict?.reason === "verification_no_new_failures";

function noticeOf({ id, reasons, verdict }: WorkstreamDecision): string {
  const advice = verdict?.violations?.length
    ? "Your next message accepts them as they are then, whatever it says. To refuse, restore them before you write."
    : (howToRepin(id, verdict ?? undefined) ?? "");
  const causes = causesOf(reasons.filter(({ code }) => !CATCHING_UP.includes(code)));
  // A command that ends the advice must not run into the next notice.
  return advice ? `${sentences(causes)} ${advice}\n` : sentences(causes);
}
