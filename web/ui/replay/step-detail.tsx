import { useErrorBoundary } from "preact/hooks";
import type { Decision, JournalLine, Replayed } from "../../host/types.ts";
import { Badge } from "../parts/badge.tsx";
import { DecisionView, Spoken } from "../parts/decision.tsx";
import { Problem } from "../parts/states.tsx";
import { Clock } from "../parts/time.tsx";

interface Props {
  step: Replayed;
  entry: JournalLine;
  /** Whether the replay got this far. */
  reached: boolean;
}

export function StepDetail({ step, entry, reached }: Props) {
  const { seq, recorded, replayed, differs, reworded, ends } = step;
  const other = reached && (differs || reworded) && replayed;
  const { at, input, facts } = entry;
  return (
    <section class="step panel padded stack" aria-label="Decision">
      <div class="heading">
        <h2>Decision {seq}</h2>
        <span class="muted">
          <Clock at={at} />
        </span>
      </div>
      {!reached && <p class="notice quiet">The replay ended before this decision.</p>}
      {reached && ends && (
        <p class="notice warn">The recorded facts stop being enough here: {ends}.</p>
      )}
      <Spoken entry={entry} />
      <div class="sides">
        <Side title="Recorded" decision={recorded} />
        {other && <Side title="Replayed" decision={other} />}
      </div>
      {other && <Differences was={recorded} now={other} />}
      <details>
        <summary class="muted">Input and facts</summary>
        <pre class="raw">{JSON.stringify({ input, facts }, null, 2)}</pre>
      </details>
    </section>
  );
}

function Side({ title, decision }: { title: string; decision: Decision }) {
  // The module passes a recorded decision's `output` through unread, so a file can hold anything.
  const [damaged] = useErrorBoundary();
  return (
    <section class="stack" aria-label={title}>
      <h3 class="row">
        {title} <Badge status={decision.status} />
      </h3>
      {damaged ? (
        <Problem>This decision is damaged.</Problem>
      ) : (
        <DecisionView decision={decision} />
      )}
    </section>
  );
}

function Differences({ was, now }: { was: Decision; now: Decision }) {
  const alike = differences([was.status, was.reasons], [now.status, now.reasons]).length === 0;
  return (
    <details open={alike}>
      <summary class="muted">Fields that differ</summary>
      {differences(was, now).map(({ path, values }) => (
        <div key={path} class="difference">
          <code class="muted">{path}</code>
          <div class="sides">
            <Marked text={printed(values[0])} against={printed(values[1])} />
            <Marked text={printed(values[1])} against={printed(values[0])} />
          </div>
        </div>
      ))}
    </details>
  );
}

const printed = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "none");

/** Marks the words between the start and the end that the two texts share. */
function Marked({ text, against }: { text: string; against: string }) {
  const [words = [], others = []] = [text, against].map((one) => one.split(/(\s+)/));
  const shared = Math.min(words.length, others.length);
  let start = 0;
  while (start < shared && words[start] === others[start]) start++;
  let tail = 0;
  while (start + tail < shared && words.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const end = words.length - tail;
  return (
    <pre class="raw">
      {words.slice(0, start).join("")}
      <mark>{words.slice(start, end).join("")}</mark>
      {words.slice(end).join("")}
    </pre>
  );
}

const isNested = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

function differences(was: unknown, now: unknown, path = ""): { path: string; values: unknown[] }[] {
  if (!isNested(was) || !isNested(now)) return was === now ? [] : [{ path, values: [was, now] }];
  return Object.keys({ ...was, ...now }).flatMap((key) =>
    differences(was[key], now[key], path ? `${path}.${key}` : key),
  );
}
