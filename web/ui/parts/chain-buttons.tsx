import type { CardAction, ChainRow, Resume } from "../../host/page-api.ts";
import { chainInWords } from "../../host/wording.ts";
import { call } from "../api.ts";
import { EditCard } from "./card-form.tsx";
import type { Question } from "./dialog.tsx";
import { outcomeOf, why } from "./outcome.ts";
import { Action } from "./overlays.tsx";
import { ResumeButton } from "./resuming.tsx";

export function Findings({ findings }: Pick<ChainRow, "findings">) {
  if (findings.length === 0) return null;
  return (
    <ul class="findings" aria-label="Open findings">
      {findings.map((finding, index) => (
        <li key={index}>{finding}</li>
      ))}
    </ul>
  );
}

export function ChainButtons({ row }: { row: ChainRow }) {
  const { chain, title, status, reasons, cards, branch, target, findings, is_editable } = row;
  const id = cards.at(-1)?.id;
  if (!id || status === "landed" || status === "cancelled") return null;
  const act = async (body: CardAction) =>
    outcomeOf(await call("POST /api/page/cards/:id/act", { id, body }));
  const resume = async (body: Resume) =>
    outcomeOf(await call("POST /api/page/cards/:id/resume", { id, body }));
  const confirming = (
    action: "land" | "accept" | "cancel",
    verb: string,
    fields: Question["fields"],
  ): Question => ({
    subject: `${action} ${chain}`,
    title: `${verb}: “${title}”`,
    verb,
    fields,
    submit: () => act({ action }),
  });

  const cancelling = confirming(
    "cancel",
    "Cancel the card",
    <p>Its agent stops now. Any work stays on its branch.</p>,
  );
  const landing = confirming(
    "land",
    "Land",
    <p>
      This merges <code>{branch}</code> and the cards that it follows into{" "}
      <code>{target ?? "your branch"}</code>, if the checks pass on the result. Nothing is pushed.
    </p>,
  );
  const accepting = confirming(
    "accept",
    "Accept as it is",
    <>
      <p>It becomes ready to land without the review's approval.</p>
      <Findings findings={findings} />
    </>,
  );
  const round: Question = {
    subject: `message ${id}`,
    title: `Another round for “${title}”`,
    verb: "Start the round",
    submit: ({ text }) => resume({ text }),
    fields: (
      <>
        <p class="notice quiet">{why(reasons)}</p>
        <Findings findings={findings} />
        <label>
          Message for the agent {status === "escalated" && <span class="muted">(optional)</span>}
          <textarea name="text" rows={4} required={status === "ready"} />
        </label>
      </>
    ),
  };
  const standing = chainInWords(row);
  return (
    <>
      <Action asks={cancelling}>Cancel…</Action>
      {is_editable && <EditCard row={row} />}
      {standing === "proposed" && (
        <Action primary does={() => resume({})}>
          Start
        </Action>
      )}
      {standing === "blocked" && <ResumeButton held={{ id, title, reasons }} resume={resume} />}
      {status === "escalated" && <Action asks={accepting}>Accept…</Action>}
      {(status === "escalated" || status === "ready") && (
        <Action primary={status === "escalated"} asks={round}>
          Another round…
        </Action>
      )}
      {status === "ready" && (
        <Action primary asks={landing}>
          Land…
        </Action>
      )}
    </>
  );
}
