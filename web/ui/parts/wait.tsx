import type { ModelWait, WaitReason } from "../../host/types.ts";
import { call } from "../api.ts";
import type { Outcome, Question } from "./dialog.tsx";
import { Action } from "./overlays.tsx";
import { Clock } from "./time.tsx";

const CAUSES: Record<WaitReason, string> = {
  quota: "is rate limited",
  auth: "refused the key",
  unavailable: "is unavailable",
  unknown_model: "is not a model at that address",
};

export function WaitCause({ wait: { route, reason, next_at } }: { wait: ModelWait }) {
  return (
    <>
      <strong>{route.model}</strong> {CAUSES[reason]}.{" "}
      {next_at === null ? (
        "It waits for you."
      ) : (
        <>
          The next try is at <Clock at={next_at} />.
        </>
      )}
    </>
  );
}

/** `id` names the post-task work that waits. */
export function WaitButtons({ id, wait }: { id: string; wait: ModelWait }) {
  const { decision_id, revision, route } = wait;

  async function retry(): Promise<Outcome> {
    const body = {
      request_id: `page-${Date.now()}`,
      decision_id,
      revision,
      action: "retry" as const,
    };
    const { note } = await call("POST /api/post-tasks/:id/decisions", { id, body });
    return { text: `Asked to try ${route.model}.`, note };
  }

  // It names no one wait, since the model is tried again while the person types.
  const switching: Question = {
    subject: `model ${id}`,
    title: "Switch model",
    verb: "Switch",
    async submit({ model = "" }) {
      const body = { from: route.model, to: model.trim() };
      const { note } = await call("POST /api/page/post-tasks/:id/model", { id, body });
      return { text: `Asked to try ${body.to}.`, note };
    },
    fields: (
      <label>
        Model <span class="muted">(in place of {route.model}, for the rest of this task)</span>
        <input name="model" required autoComplete="off" />
      </label>
    ),
  };
  return (
    <>
      <Action asks={switching}>Switch model…</Action>
      <Action does={retry}>Retry</Action>
    </>
  );
}
