import { useState } from "preact/hooks";
import type { ChainRow } from "../../host/page-api.ts";
import type { Card, ChainStatus } from "../../host/types.ts";
import { chainInWords, predecessorsOf } from "../../host/wording.ts";
import { useBoard } from "../live.ts";
import { Badge, type Tone, toneOf } from "../parts/badge.tsx";
import { AddCard } from "../parts/card-form.tsx";
import { ChainButtons, Findings } from "../parts/chain-buttons.tsx";
import { Said } from "../parts/decision.tsx";
import { why } from "../parts/outcome.ts";
import { Empty, Loading, Problem } from "../parts/states.tsx";
import { Ago } from "../parts/time.tsx";
import { href } from "../route.ts";
import { ChainReceipt } from "./receipt.tsx";

const SHOWN = 50;
const RANKS: Record<ChainStatus, number> = {
  blocked: 0,
  escalated: 0,
  ready: 1,
  landing: 1,
  working: 2,
  deciding: 2,
  waiting: 2,
  pending: 2,
  landed: 3,
  cancelled: 3,
};

const ENDS: Partial<Record<ChainStatus, string>> = {
  ready: "ready to merge",
  escalated: "escalated",
  landing: "landing",
  landed: "landed",
  cancelled: "cancelled",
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
          for you to land.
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
  if (card.status === "ready" || card.status === "todo") return ["queued", "quiet"];
  if (chainInWords(row) === "proposed") return ["proposed", "quiet"];
  if (card.status === "done" && roleOf(row, card).startsWith("review")) {
    const isCommentedOn = (key: string) =>
      row.cards.some(({ comments }) =>
        comments?.some(({ body }) => body.includes(`supervisor-key: ${key}`)),
      );
    const commit = card.key?.split(":").at(-2);
    if (isCommentedOn(`escalate:${card.id}:`)) return ["not approved", "warn"];
    if (isCommentedOn(`ship:${row.chain}:${commit}`)) return ["approved", "good"];
    if (card !== row.cards.at(-1)) return ["changes asked", "warn"];
  }
  return [card.status, toneOf(card.status)];
}

function Chain({ row }: { row: ChainRow }) {
  const { chain, title, status, reasons, cards, branch, head, worktree_kept, updated_at } = row;
  const [isOpen, setOpen] = useState(false);
  return (
    <li class="panel padded stack chain">
      <div class="heading">
        <h2>
          <Badge status={chainInWords(row)} /> {title}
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
        <li class={ENDS[status] ? `end ${toneOf(status)}` : "end ahead quiet"}>
          <strong>{ENDS[status] ?? ENDS.ready}</strong>
        </li>
      </ol>
      <div class="heading">
        <p class="titled">
          {why(reasons)} {predecessorsOf(row)} {worktree_kept}
        </p>
        <div class="row">
          <ChainButtons row={row} />
        </div>
      </div>
      <Findings findings={row.findings} />
      {row.base && (
        <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary class="muted">Receipt and diff</summary>
          {isOpen && <ChainReceipt id={chain} />}
        </details>
      )}
      <Reports row={row} />
    </li>
  );
}

function Step({ row, card }: { row: ChainRow; card: Card }) {
  const [standing, tone] = standingOf(row, card);
  const role = <strong>{roleOf(row, card)}</strong>;
  // Only a card that has started has a workstream.
  const started = card !== row.cards.at(-1) || row.workstream;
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
