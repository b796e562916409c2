import type { CardRequest } from "../../host/page-api.ts";
import { call } from "../api.ts";
import { useBoard } from "../live.ts";
import type { Question } from "./dialog.tsx";
import { outcomeOf } from "./outcome.ts";
import { Action } from "./overlays.tsx";

type Start = Partial<Pick<CardRequest, "title" | "body">>;

/** `from` fills the form in. */
export function AddCard({ from, label = "Add a card" }: { from?: Start; label?: string }) {
  const question: Question = {
    subject: `card ${from?.title ?? ""}`,
    title: "Add a card",
    verb: "Add card",
    fields: <Fields {...from} />,
    async submit({ title = "", body, assignee, turns }) {
      const card = { title, body, assignee, max_turns: turns ? Number(turns) : undefined };
      return outcomeOf(await call("POST /api/page/cards", { body: card }));
    },
  };
  return <Action asks={question}>{label}</Action>;
}

function Fields({ title, body }: Start) {
  const { value: board } = useBoard();
  return (
    <>
      <label>
        Title
        <input name="title" defaultValue={title} required autoComplete="off" />
      </label>
      <label>
        Details <span class="muted">(optional)</span>
        <textarea name="body" defaultValue={body} rows={4} />
      </label>
      <div class="pair">
        <label>
          Agent
          <select name="assignee">
            <option value="">Default</option>
            {board?.agents.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <label>
          Turn limit <span class="muted">(optional)</span>
          <input name="turns" type="number" min={1} />
        </label>
      </div>
      {board?.agents.length === 0 && (
        <p class="notice warn">
          First name an agent under <code>agents</code> in <code>{board.dir}/afterturn.yaml</code>.
        </p>
      )}
    </>
  );
}
