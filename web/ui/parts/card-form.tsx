// The dialog that adds a card, and the one that edits it.
import { useRef } from "preact/hooks";
import type { CardEdit, ChainRow } from "../../host/page-api.ts";
import { call } from "../api.ts";
import { useBoard } from "../live.ts";
import type { Question } from "./dialog.tsx";
import { outcomeOf } from "./outcome.ts";
import { Action } from "./overlays.tsx";
import { Problem } from "./states.tsx";

const AFTER = "after ";

const newId = (): string =>
  [...crypto.getRandomValues(new Uint8Array(4))]
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("");

function cardOf({
  title = "",
  body = "",
  assignee,
  turns,
  ...ticked
}: Record<string, string | undefined>) {
  const after = Object.keys(ticked).map((name) => name.slice(AFTER.length));
  return { title, body, assignee, max_turns: turns ? Number(turns) : undefined, after };
}

/** `from` fills the form in. */
export function AddCard({ from, label = "Add a card" }: { from?: CardEdit; label?: string }) {
  // It lasts until a reply comes, so that trying again after a lost one adds no second card.
  const id = useRef(newId());
  const question: Question = {
    subject: `card ${from?.title ?? ""}`,
    title: "Add a card",
    verb: "Add card",
    fields: <Fields card={from ?? {}} />,
    async submit(values) {
      const added = await call("POST /api/page/cards", {
        body: { ...cardOf(values), id: id.current },
      });
      id.current = newId();
      return outcomeOf(added);
    },
  };
  return <Action asks={question}>{label}</Action>;
}

export function EditCard({
  row: { chain: id, task = "", cards, after: known = [] },
}: {
  row: ChainRow;
}) {
  const [title, ...paragraphs] = task.split("\n\n");
  const after = known.map(({ chain }) => chain);
  const card = {
    title,
    body: paragraphs.join("\n\n"),
    assignee: cards[0]?.assignee ?? undefined,
    after,
  };
  const question: Question = {
    subject: `edit ${id}`,
    title: "Edit the card",
    verb: "Save",
    fields: <Fields id={id} card={card} />,
    async submit(values) {
      const edit = cardOf(values);
      const isReordered = edit.after.toSorted().join() !== after.join();
      const body = {
        action: "edit" as const,
        ...edit,
        after: isReordered ? edit.after : undefined,
      };
      return outcomeOf(await call("POST /api/page/cards/:id/act", { id, body }));
    },
  };
  return <Action asks={question}>Edit…</Action>;
}

function Fields({ id, card }: { id?: string; card: CardEdit }) {
  const { value: board } = useBoard();
  const { title, body, assignee, after = [] } = card;
  const others = board?.chains.filter(
    ({ chain, status }) =>
      after.includes(chain) || (chain !== id && status !== "landed" && status !== "cancelled"),
  );
  return (
    <>
      {board?.fault && <Problem>{board.fault}</Problem>}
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
            <option value="">{assignee ?? "Default"}</option>
            {board?.agents.map((name) => name !== assignee && <option key={name}>{name}</option>)}
          </select>
        </label>
        <label>
          Turn limit <span class="muted">(optional)</span>
          <input name="turns" type="number" min={1} />
        </label>
      </div>
      {others && others.length > 0 && (
        <details open={after.length > 0}>
          <summary>Start after other cards</summary>
          {others.map(({ chain, title }) => (
            <label key={chain} class="choice">
              <input type="checkbox" name={AFTER + chain} defaultChecked={after.includes(chain)} />{" "}
              {title}
            </label>
          ))}
        </details>
      )}
    </>
  );
}
