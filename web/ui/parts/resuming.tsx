// The dialog for going on with a workstream or a card that is held.
import type { Acceptance, Resume, WorkstreamRow } from "../../host/page-api.ts";
import { call } from "../api.ts";
import { announce, useFetched } from "../live.ts";
import { Said } from "./decision.tsx";
import type { Outcome, Question } from "./dialog.tsx";
import { Diff } from "./diff.tsx";
import { why } from "./outcome.ts";
import { Action } from "./overlays.tsx";
import { Problem } from "./states.tsx";

type Held = Pick<WorkstreamRow, "id" | "title" | "reasons" | "hooked">;

const REFUSED = "resume was refused";

const isAsked = ({ reasons, hooked }: Held): boolean =>
  !hooked && reasons.some(({ code }) => code === "question");

export function ResumeButton(props: { held: Held; resume(body: Resume): Promise<Outcome> }) {
  const { held, resume } = props;
  const verb = isAsked(held) ? "Answer" : "Resume";
  const question: Question = {
    subject: `message ${held.id}`,
    title: `${verb} “${held.title}”`,
    verb,
    submit: ({ text, shown }) =>
      resume({ text, repin: Boolean(shown), shown }).catch((error) => {
        announce([REFUSED]);
        throw error;
      }),
    fields: <Fields held={held} />,
  };
  return <Action primary asks={question}>{`${verb}…`}</Action>;
}

function Fields({ held }: { held: Held }) {
  const { id, reasons, hooked } = held;
  // Not live, so that nothing changes while it is being read.
  const { value: { request, acceptance, caution } = {}, error } = useFetched(
    () => call("GET /api/page/workstreams/:id/resumption", { id }),
    (key) => key === REFUSED,
  );
  return (
    <>
      {!(request && isAsked(held)) && <p class="notice warn">{why(reasons)}</p>}
      {request && <Said text={request}>The agent asks</Said>}
      {error && <Problem>{error}</Problem>}
      {acceptance && <Accepting key={acceptance.digest} acceptance={acceptance} held={held} />}
      {hooked ? (
        <p class="muted">To write to the agent, type in its own client.</p>
      ) : (
        <label>
          Message for the agent <span class="muted">(optional)</span>
          <textarea name="text" rows={4} />
        </label>
      )}
      {caution && <p class="muted">{caution}</p>}
    </>
  );
}

function Accepting({ acceptance, held }: { acceptance: Acceptance; held: Held }) {
  const { policy, files, digest } = acceptance;
  const changed = policy ? [policy, ...files] : files;
  const isUnverified = held.reasons.some(({ code }) => code === "verification_inconclusive");
  if (changed.length === 0 && !isUnverified) return null;
  return (
    <>
      {changed.length > 0 && <Diff files={changed} />}
      <label class="row">
        <input type="checkbox" name="shown" value={digest} />
        {changed.length > 0
          ? "Accept these changes to the checks"
          : "Accept the checks as they are now"}
      </label>
    </>
  );
}
