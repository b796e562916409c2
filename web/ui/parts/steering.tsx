import type { Steering, WorkstreamRow } from "../../host/page-api.ts";
import { call, Refused } from "../api.ts";
import { Instead, type Question } from "./dialog.tsx";
import { outcomeOf } from "./outcome.ts";
import { Action } from "./overlays.tsx";
import { ResumeButton } from "./resuming.tsx";

const steer = async (id: string, body: Steering) =>
  outcomeOf(await call("POST /api/page/workstreams/:id/steer", { id, body }));

const messageBox = (remark: string) => (
  <label>
    Message for the agent <span class="muted">({remark})</span>
    <textarea name="text" rows={4} required />
  </label>
);

const followUp = ({ id, title }: WorkstreamRow): Question => ({
  subject: `message ${id}`,
  title: `Follow up on “${title}”`,
  verb: "Send as a follow-up",
  submit: ({ text = "" }) => steer(id, { action: "follow_up", text }),
  fields: messageBox("it gets this with the task"),
});

const interjection = (row: WorkstreamRow): Question => ({
  subject: `message ${row.id}`,
  title: `Interject in “${row.title}”`,
  verb: "Send",
  submit: ({ text = "" }) =>
    steer(row.id, { action: "interject", text }).catch((error) => {
      const hasEnded = error instanceof Refused && error.code === "stale";
      throw hasEnded ? new Instead(error.message, followUp(row)) : error;
    }),
  fields: messageBox(
    `it hears this ${row.status === "paused" ? "once you resume" : "at its next turn"}`,
  ),
});

const cancelling = ({ id, title, hooked }: WorkstreamRow): Question => ({
  subject: `cancel ${id}`,
  title: `Cancel “${title}”`,
  verb: "Cancel the work",
  submit: () => steer(id, { action: "cancel" }),
  fields: (
    <p>
      {hooked
        ? "Its checks stop, and its agent is no longer sent back."
        : "Its agent and its checks stop now."}{" "}
      The files stay as they are.
    </p>
  ),
});

/** A list shows the usual ones, and a workstream's own page shows `all`. */
export function SteeringButtons({ row, all }: { row: WorkstreamRow; all?: boolean }) {
  const { id, status, hooked } = row;
  if (status === "done" || status === "cancelled") {
    return all && !hooked ? <Action asks={followUp(row)}>Follow up…</Action> : null;
  }
  const cancel = <Action asks={cancelling(row)}>Cancel…</Action>;
  if (status === "needs_human" || status === "failed") {
    return (
      <>
        {cancel}
        <ResumeButton held={row} resume={(body) => steer(id, { action: "resume", ...body })} />
      </>
    );
  }
  const action = status === "paused" ? "resume" : "pause";
  return (
    <>
      {all && cancel}
      {!hooked && <Action asks={interjection(row)}>Interject…</Action>}
      <Action does={() => steer(id, { action })}>{action === "pause" ? "Pause" : "Resume"}</Action>
    </>
  );
}
