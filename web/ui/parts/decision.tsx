import type {
  Decision,
  Evidence,
  JournalLine,
  Note,
  SteeringEvent,
  Turn,
  TurnEnd,
  Verdict,
  WorkstreamEvent,
} from "../../host/types.ts";
import { isNews } from "../../host/wording.ts";
import { Badge, toneOf } from "./badge.tsx";

export const verdictOf = ({ output }: Decision): Verdict | undefined =>
  (output as { verdict?: Verdict | null } | undefined)?.verdict ?? undefined;

const turnsOf = ({ effects }: Decision): Turn[] =>
  effects.flatMap(({ work }) => (work.type === "turn" ? [work] : []));

/** Whether a decision only shows the machinery turning. */
export const isBookkeeping = (decision: Decision): boolean =>
  !decision.reasons.some(isNews) && !verdictOf(decision) && turnsOf(decision).length === 0;

/** One decision: why it was taken, the verdict that it reached and what it told the agent. */
export function DecisionView({ decision }: { decision: Decision }) {
  const verdict = verdictOf(decision);
  const news = decision.reasons.filter(isNews);
  return (
    <div class="decision">
      <ul class="reasons">
        {(news.length > 0 ? news : decision.reasons).map(({ code, message }) => (
          <li key={code + message} title={code}>
            {message}
          </li>
        ))}
      </ul>
      {verdict && <VerdictCard verdict={verdict} />}
      {turnsOf(decision).map(({ turn, wake, message }) => (
        <Said key={turn} tone={wake ? "nudge" : ""} text={message}>
          {wake ? "Nudge: the agent was told" : "The agent was told"}
        </Said>
      ))}
    </div>
  );
}

export function Said(props: { text: string; tone?: "nudge" | ""; children: string }) {
  return (
    <figure class={`said ${props.tone ?? ""}`}>
      <figcaption>{props.children}</figcaption>
      <pre>{props.text}</pre>
    </figure>
  );
}

/** What a person or the agent said to bring a decision about. */
export function Spoken({ entry }: { entry: JournalLine }) {
  const [who = "", text] = speechOf(entry) ?? [];
  // A journal that comes from a file can hold anything.
  return typeof text === "string" && text.trim() ? <Said text={text.trim()}>{who}</Said> : null;
}

function speechOf({ input, decision }: JournalLine): [who: string, text: unknown] | undefined {
  const has = (code: string) => decision.reasons.some((reason) => reason.code === code);
  if (input.type === "result" && has("turn_ended")) {
    return ["The agent answered", (input.result as TurnEnd | null)?.text];
  }
  if (input.type !== "event") return undefined;
  const event = input.event as WorkstreamEvent | SteeringEvent | null;
  if (event?.type === "turn_ended") return ["The agent answered", event.text];
  if (event?.type === "resume" || event?.type === "interject")
    return ["A person wrote", event.text];
  // A task that is yet to be delivered is shown when it is.
  if (event?.type === "human_message" && (event.delivered || !has("task_started"))) {
    return ["A person wrote", event.text];
  }
  return undefined;
}

const RULINGS = { accept: "Accepted", continue: "Sent back", stop: "Not accepted" };

function VerdictCard({ verdict }: { verdict: Verdict }) {
  const { result, confidence, evidence, violations = [], notes = [] } = verdict;
  return (
    <section class={`verdict ${toneOf(result)}`} aria-label="Verdict">
      <header>
        <strong>{RULINGS[result]}</strong>
        <span class="muted">
          {evidence.length === 0 ? "no checks ran" : `${confidence} confidence`}
        </span>
      </header>
      {evidence.map((one) => (
        <CheckEvidence key={one.dir + one.command} evidence={one} />
      ))}
      {violations.map((note) => (
        <NoteView key={note.message} note={note} tone="bad" />
      ))}
      {notes.map((note) => (
        <NoteView key={note.message} note={note} tone="warn" />
      ))}
    </section>
  );
}

export function NoteView({ note, tone }: { note: Note; tone: "bad" | "warn" }) {
  const { code, message, before, after } = note;
  const sides = [before && `was: ${before}`, after && `now: ${after}`].filter(Boolean);
  return (
    <details class="evidence" open>
      <summary>
        <Badge status={code} tone={tone} />
        <span>{message}</span>
      </summary>
      {sides.length > 0 && <pre>{sides.join("\n")}</pre>}
    </details>
  );
}

function CheckEvidence({ evidence }: { evidence: Evidence }) {
  const { command, dir, passed, skipped, preexisting, reading } = evidence;
  const notes = [dir && `in ${dir}`, preexisting && "failed before too", reading.detail];
  return (
    <details class="evidence" open={!passed && !skipped}>
      <summary>
        <Badge status={reading.outcome} tone={passed ? "good" : skipped ? "warn" : "bad"} />
        <code>{command}</code>
        <span class="muted">{notes.filter(Boolean).join(" · ")}</span>
      </summary>
      {reading.failing_tests.length > 0 && (
        <p class="bad toned clamped">Failing: {reading.failing_tests.join(", ")}</p>
      )}
      <pre>{reading.excerpt || "It printed nothing."}</pre>
    </details>
  );
}
