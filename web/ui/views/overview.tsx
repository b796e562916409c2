import type { ComponentChildren } from "preact";
import type {
  ChainRow,
  Overview,
  OverviewQuery,
  WaitRow,
  WorkstreamRow,
} from "../../host/page-api.ts";
import type { WorkstreamStatus } from "../../host/types.ts";
import { chainInWords, counted } from "../../host/wording.ts";
import { folderNames } from "../folders.ts";
import { Badge, labelOf, toneOf } from "../parts/badge.tsx";
import { AddCard } from "../parts/card-form.tsx";
import { why } from "../parts/outcome.ts";
import { Empty } from "../parts/states.tsx";
import { SteeringButtons } from "../parts/steering.tsx";
import { Ago } from "../parts/time.tsx";
import { WaitButtons, WaitCause } from "../parts/wait.tsx";
import { href } from "../route.ts";

const GROUPS = {
  attention: ["needs_human", "failed"],
  paused: ["paused"],
  active: ["working", "checking", "waiting"],
  done: ["done"],
  cancelled: ["cancelled"],
} satisfies Record<string, WorkstreamStatus[]>;

const MORE_ROWS = 200;
const MOST_ROWS = 1_000;

/** A card whose own workstream needs a person is counted as that. */
const heldAmong = (chains: ChainRow[]): ChainRow[] =>
  chains.filter(
    ({ status, workstream }) =>
      (status === "blocked" || status === "escalated") &&
      !GROUPS.attention.some((held) => held === workstream),
  );

export const needingYou = ({ counts }: Overview, chains: ChainRow[]): number =>
  GROUPS.attention.reduce((sum, status) => sum + counts[status], heldAmong(chains).length);

interface Props {
  overview: Overview;
  waits: WaitRow[];
  chains: ChainRow[];
  query: OverviewQuery;
  onQuery(query: OverviewQuery): void;
}

export function OverviewView({ overview, waits, chains, query, onQuery }: Props) {
  const { rows, matching } = overview;
  const held = heldAmong(chains);
  const counts = { ...overview.counts, needs_human: overview.counts.needs_human + held.length };
  const cards = held.filter(
    ({ title }) =>
      (query.status ?? "needs_human") === "needs_human" &&
      title.toLowerCase().includes(query.q?.trim().toLowerCase() ?? ""),
  );
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const limit = Math.min(rows.length + MORE_ROWS, MOST_ROWS);
  const among = (statuses: WorkstreamStatus[]) =>
    rows.filter((row) => statuses.includes(row.status));
  const names = folderNames([...rows, ...waits].flatMap(({ dir }) => dir ?? []));
  const folder = (dir: string | null) => dir && <span title={dir}>{names.get(dir)}</span>;
  const draw = (row: WorkstreamRow) => <Row key={row.id} row={row} folder={folder(row.dir)} />;
  return (
    <>
      <div class="heading">
        <h1>Workstreams</h1>
        <div class="row tools">
          <input
            type="search"
            aria-label="Search workstreams"
            placeholder="Search"
            maxLength={200}
            value={query.q ?? ""}
            onInput={({ currentTarget }) =>
              onQuery({ status: query.status, q: currentTarget.value })
            }
          />
          <AddCard />
        </div>
      </div>
      {total === 0 ? (
        <Empty title="No workstreams yet">
          Add a card, or start one with <code>afterturn run "TASK" -- my-agent</code>. It appears
          here at once.
        </Empty>
      ) : (
        <div class="heading">
          <Filters {...{ counts, total, query, onQuery }} />
          <BoardNews chains={chains} />
        </div>
      )}
      {total > 0 && rows.length + cards.length === 0 && (
        <Empty title="Nothing matches">
          <button type="button" onClick={() => onQuery({})}>
            Show all
          </button>
        </Empty>
      )}
      <Group
        name="Needs attention"
        items={[
          ...among(GROUPS.attention).map(draw),
          ...cards.map((row) => <HeldCard key={row.chain} row={row} />),
        ]}
      />
      {!query.q && !query.status && (
        <Group
          name="Post-task work that needs attention"
          items={waits.map((row) => <Wait key={row.id} row={row} folder={folder(row.dir)} />)}
        />
      )}
      <Group name="Paused" items={among(GROUPS.paused).map(draw)} />
      <Group name="In progress" items={among(GROUPS.active).sort(byName).map(draw)} />
      <Group name="Done" items={among(GROUPS.done).map(draw)} />
      <Group name="Cancelled" items={among(GROUPS.cancelled).map(draw)} />
      {rows.length > 0 && (
        <footer class="heading muted">
          <span class="row">
            {rows.length.toLocaleString()} of {matching.toLocaleString()} shown
            {rows.length < Math.min(matching, limit) && (
              <button type="button" onClick={() => onQuery({ ...query, limit })}>
                Show more
              </button>
            )}
          </span>
          <span class="keys">
            <kbd>j</kbd> <kbd>k</kbd> move · <kbd>Enter</kbd> opens · <kbd>/</kbd> searches
          </span>
        </footer>
      )}
    </>
  );
}

function Filters(
  props: Pick<Props, "query" | "onQuery"> & Pick<Overview, "counts"> & { total: number },
) {
  const { counts, total, query, onQuery } = props;
  const statuses = Object.values(GROUPS)
    .flat()
    .filter((status) => counts[status] > 0 || status === query.status);
  return (
    <fieldset class="filters row" aria-label="Filter by status">
      {[undefined, ...statuses].map((status) => (
        <button
          key={status}
          type="button"
          class={toneOf(status ?? "")}
          aria-pressed={status === query.status}
          onClick={() => onQuery({ q: query.q, status })}
        >
          {labelOf(status ?? "all")} <b>{(status ? counts[status] : total).toLocaleString()}</b>
        </button>
      ))}
    </fieldset>
  );
}

/** Agents at work change all the time, and a button must not move from under the pointer. */
const byName = (a: WorkstreamRow, b: WorkstreamRow): number =>
  a.title.localeCompare(b.title) || a.id.localeCompare(b.id);

function BoardNews({ chains }: Pick<Props, "chains">) {
  const news = ["blocked", "proposed", "escalated", "ready"].flatMap((status) => {
    const { length } = chains.filter((chain) => chainInWords(chain) === status);
    return length > 0 ? [`${length} ${status}`] : [];
  });
  return news.length > 0 ? <a href={href("board")}>Cards: {news.join(", ")} →</a> : null;
}

function Group({ name, items }: { name: string; items: ComponentChildren[] }) {
  if (items.length === 0) return null;
  return (
    <section class="group" aria-label={name}>
      <h2>{name}</h2>
      <ul class="panel list">{items}</ul>
    </section>
  );
}

function Row({ row, folder }: { row: WorkstreamRow; folder: ComponentChildren }) {
  const { id, status, title, turns, reasons, updated_at } = row;
  return (
    <li class="workstream">
      <Badge status={status} />
      <div class="subject">
        <a href={href("workstream", id)} title={title} data-row>
          {title || id}
        </a>
        <p class="why clamped">{why(reasons)}</p>
      </div>
      <div class="facts muted">
        {folder || <span>{id}</span>}
        <span>
          {counted(turns, "turn")} · <Ago at={updated_at} />
        </span>
      </div>
      <div class="actions row">
        <SteeringButtons row={row} />
      </div>
    </li>
  );
}

function HeldCard({ row }: { row: ChainRow }) {
  return (
    <li class="workstream">
      <Badge status={chainInWords(row)} />
      <div class="subject">
        <a href={href("board")} title={row.title} data-row>
          {row.title}
        </a>
        <p class="why clamped">{why(row.reasons)}</p>
      </div>
      <div class="facts muted">
        <span>card {row.chain}</span>
        <Ago at={row.updated_at} />
      </div>
      <div class="actions row">
        <a class="button" href={href("board")}>
          Open the board
        </a>
      </div>
    </li>
  );
}

function Wait({ row, folder }: { row: WaitRow; folder: ComponentChildren }) {
  const { id, wait, title, workstream } = row;
  return (
    <li class="workstream">
      <Badge status="needs_human" />
      <div class="subject">
        {workstream ? (
          <a href={href("workstream", workstream)} title={title} data-row>
            {title}
          </a>
        ) : (
          <strong class="clamped">{title}</strong>
        )}
        <p class="why clamped">
          <WaitCause wait={wait} />
        </p>
      </div>
      <div class="facts muted">
        {folder}
        <Ago at={wait.since} />
      </div>
      <div class="actions row">
        <WaitButtons id={id} wait={wait} />
      </div>
    </li>
  );
}
