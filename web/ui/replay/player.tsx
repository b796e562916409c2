import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../../host/errors.ts";
import type { Replayed } from "../../host/types.ts";
import { counted, finalStatus, outcomeOfReplay } from "../../host/wording.ts";
import { Problem } from "../parts/states.tsx";
import { entryAt, type Journal, replayUnder } from "./journal.ts";
import { PolicyEditor, printPolicy } from "./policy-editor.tsx";
import { StepDetail } from "./step-detail.tsx";
import { StepList } from "./step-list.tsx";

export function Player({ journal }: { journal: Journal }) {
  const recordedText = printPolicy(journal.policy);
  const [text, setText] = useState(recordedText);
  const [outcome, setOutcome] = useState({ text, steps: journal.steps });
  const [problem, setProblem] = useState<string>();
  const [wanted, setWanted] = useState(0);

  useEffect(() => {
    const run = new AbortController();
    const decide = async () =>
      text === recordedText ? journal.steps : replayUnder(journal, text, run.signal);
    decide().then(
      (steps) => {
        if (run.signal.aborted) return;
        setOutcome({ text, steps });
        setProblem(undefined);
        // Where it ends is where the policies part.
        const change = steps.at(-1)?.ends ? steps.length - 1 : steps.findIndex((s) => s.differs);
        if (change >= 0) setWanted(change);
      },
      (error) => run.signal.aborted || setProblem(messageOf(error).replace(/:?\n.*/s, "")),
    );
    return () => run.abort();
  }, [text]);

  const { steps } = outcome;
  // What was recorded can still be read past the point where a replay ends.
  const rows = [...steps, ...journal.steps.slice(steps.length)];
  const within = (index: number) => Math.max(0, Math.min(index, rows.length - 1));
  const at = within(wanted);
  const move = (by: number) => setWanted((from) => within(within(from) + by));
  const changes = steps.flatMap(({ differs }, index) => (differs ? [index] : []));
  const nextChange = changes.find((index) => index > at) ?? changes[0];
  useArrowKeys(move);

  return (
    <>
      <PolicyEditor
        recorded={journal.policy}
        defaults={journal.defaults}
        text={text}
        onEdit={setText}
      />
      {problem ? (
        <Problem>This policy cannot be used: {problem}</Problem>
      ) : (
        <Finding steps={steps} lines={journal.lines} edited={outcome.text !== recordedText} />
      )}
      <div class="row stepper">
        <button type="button" aria-disabled={at === 0} onClick={() => move(-1)}>
          ← Back
        </button>
        <button type="button" aria-disabled={at === rows.length - 1} onClick={() => move(1)}>
          Next →
        </button>
        {nextChange !== undefined && (
          <button type="button" onClick={() => setWanted(nextChange)}>
            Next change
          </button>
        )}
        {text !== recordedText && (
          <button type="button" onClick={() => setText(recordedText)}>
            Reset policy
          </button>
        )}
      </div>
      <div class="panes">
        <StepList rows={rows} reached={steps.length} at={at} onMove={move} />
        <StepDetail
          key={at}
          step={rows[at] as Replayed}
          entry={entryAt(journal.lines, at)}
          reached={at < steps.length}
        />
      </div>
    </>
  );
}

function Finding({
  steps,
  lines,
  edited,
}: {
  steps: Replayed[];
  lines: string[];
  edited: boolean;
}) {
  const changed = steps.filter(({ differs }) => differs).length;
  const reworded = steps.filter(({ reworded }) => reworded).length;
  const last = steps.at(-1) as Replayed;
  return (
    <p class={`notice ${changed > 0 ? "warn" : "quiet"}`} role="status">
      Replayed {steps.length} of {counted(lines.length, "decision")} under{" "}
      {edited ? "this" : "the recorded"} policy:{" "}
      <strong>{changed || "none"} came out differently.</strong>
      {reworded > 0 && ` ${reworded} would only be worded otherwise.`}
      {last.ends && ` The recorded facts stop being enough at decision ${last.seq}.`}
      {(edited || changed > 0) && ` ${outcomeOfReplay(last, finalStatus(lines))}`}
    </p>
  );
}

/** Left and right step from anywhere on the page, except where they move a caret. */
function useArrowKeys(move: (by: number) => void): void {
  useLayoutEffect(() => {
    const follow = (event: KeyboardEvent) => {
      const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (modified || (event.target as Element).matches("input, select, textarea")) return;
      if (event.key === "ArrowLeft") move(-1);
      if (event.key === "ArrowRight") move(1);
    };
    addEventListener("keydown", follow);
    return () => removeEventListener("keydown", follow);
  });
}
