import { useState } from "preact/hooks";
import type { ChainRow, Resume } from "../../host/page-api.ts";
import type { Card, ChainStatus } from "../../host/types.ts";
import { call } from "../api.ts";
import { useBoard } from "../live.ts";
import { AddCard } from "../parts/add-card.tsx";
import { Badge, type Tone, toneOf } from "../parts/badge.tsx";
import { Said } from "../parts/decision.tsx";
import { outcomeOf, why } from "../parts/outcome.ts";
import { ResumeButton } from "../parts/resuming.tsx";
import { Empty, Loading, Problem } from "../parts/states.tsx";
import { Ago } from "../parts/time.tsx";
import { href } from "../route.ts";

const SHOWN = 50;
/** Ready and escalated chains stay for good, so they follow those that can still move. */
const RANKS: Record<ChainStatus, number> = {
  blocked: 0,
  working: 1,
  deciding: 1,
  waiting: 1,
  escalated: 2,
  ready: 2,
};

export function Board() {
  const [shown, setShown] = useState(SHOWN);
  const { value: board, error } = useBoard();
  if (!board) return error ? <Problem>{error}</Problem> : <Loading />;
  const chains = board.chains.toReversed().sort((a, b) => RANKS[a.status] - RANKS[b.status]);
  return (
    <>
      <div class="heading">
        <div class="titled">
          <h1>Board</h1>
          <p class="muted">{board.dir}</p>
        </div>
        <AddCard />
      </div>
      {error && <Problem>{error}</Problem>}
      {chains.length === 0 && (
        <Empty title="No cards yet">
          A card gets a branch and an agent, and goes through review and repair until it is ready
          for you to merge.
        </Empty>
      )}
      <ul class="stack">
        {chains.slice(0, shown).map((chain) => (
          <Chain key={chain.chain} row={chain} />
        ))}
      </ul>
      {chains.length > shown && (
        <button type="button" onClick={() => setShown(shown + SHOWN)}>
          Show more
        </button>
      )}
    </>
  );
}

/** Cards are named `CHAIN`, `CHAIN-review1`, `CHAIN-repair1` and so on. */
const roleOf = ({ chain }: ChainRow, { id }: Card): string =>
  id.slice(chain.length + 1).replace(/\d+$/, " $&") || "implementation";

/** A review is told by what the supervisor made of it. */
function standingOf(row: ChainRow, card: Card): [string, Tone] {
  if (card.status === "ready") return ["queued", "quiet"];
  if (card.status === "done" && roleOf(row, card).startsWith("review")) {
    if (card !== row.cards.at(-1)) return ["changes asked", "warn"];
    return row.status === "ready"
      ? ["approved", "good"]
      : ["not approved", row.status === "escalated" ? "warn" : "quiet"];
  }
  return [card.status, toneOf(card.status)];
}

function Chain({ row }: { row: ChainRow }) {
  const { title, status, reasons, cards, branch, head, worktree_kept, updated_at } = row;
  const ended = status === "ready" || status === "escalated";
  const id = cards.at(-1)?.id ?? "";
  const resume = async (body: Resume) =>
    outcomeOf(await call("POST /api/page/cards/:id/resume", { id, body }));
  return (
    <li class="panel padded stack chain">
      <div class="heading">
        <h2>
          <Badge status={status} /> {title}
        </h2>
        <span class="muted">
          <code>
            {branch}
            {head && ` @ ${head.slice(0, 7)}`}
          </code>{" "}
          · <Ago at={updated_at} />
        </span>
      </div>
      <ol class="steps" aria-label="Cards">
        {cards.map((card) => (
          <Step key={card.id} row={row} card={card} />
        ))}
        <li class={ended ? `end ${toneOf(status)}` : "end ahead quiet"}>
          <strong>{status === "escalated" ? "escalated" : "ready to merge"}</strong>
        </li>
      </ol>
      <div class="heading">
        <p class="titled">
          {why(reasons)} {worktree_kept}
        </p>
        {status === "blocked" && <ResumeButton held={{ id, title, reasons }} resume={resume} />}
      </div>
      <Reports row={row} />
    </li>
  );
}

function Step({ row, card }: { row: ChainRow; card: Card }) {
  const [standing, tone] = standingOf(row, card);
  const role = <strong>{roleOf(row, card)}</strong>;
  // Only a card that has started has a workstream.
  const started = row.base !== null && card.status !== "ready";
  return (
    <li class={tone}>
      {started ? <a href={href("workstream", card.id)}>{role}</a> : role}
      <span class="muted">
        <span class="toned">{standing}</span> · {card.assignee}
      </span>
    </li>
  );
}

function Reports({ row }: { row: ChainRow }) {
  const reports = row.cards.flatMap((card) => {
    const role = roleOf(row, card);
    const { result } = card;
    const files = (result as { changed_files?: string[] } | null)?.changed_files;
    return [
      ...(typeof result === "string" ? [{ about: `The answer of ${role}`, text: result }] : []),
      ...(files ? [{ about: `Files changed by ${role}`, text: files.join("\n") }] : []),
      ...(card.comments ?? []).map(({ author, body }) => ({
        about: `${author}, on ${role}`,
        text: body,
      })),
    ];
  });
  if (reports.length === 0) return null;
  return (
    <details>
      <summary class="muted">Reports and comments</summary>
      <div class="stack">
        {reports.map(({ about, text }, index) => (
          <Said key={index} text={text.trim()}>
            {about}
          </Said>
        ))}
      </div>
    </details>
  );
}
