import { useState } from "preact/hooks";
import type { WorkstreamView } from "../../host/page-api.ts";
import type { JournalLine } from "../../host/types.ts";
import { counted } from "../../host/wording.ts";
import { call } from "../api.ts";
import { useFetched } from "../live.ts";
import { Badge, toneOf } from "../parts/badge.tsx";
import { why } from "../parts/outcome.ts";
import { Empty, Loading, Problem } from "../parts/states.tsx";
import { SteeringButtons } from "../parts/steering.tsx";
import { Ago } from "../parts/time.tsx";
import { href } from "../route.ts";
import { PostTask } from "./post-task.tsx";
import { Receipts } from "./receipt.tsx";
import { Timeline } from "./timeline.tsx";

const WINDOW = 200;

interface Loaded {
  view: WorkstreamView;
  entries: JournalLine[];
  /** Whether the journal may hold earlier entries. */
  earlier: boolean;
}

/** The first load takes the last `depth` entries, and each later one only what is new. */
async function load(id: string, depth: number, previous?: Loaded): Promise<Loaded> {
  const view = await call("GET /api/page/workstreams/:id", { id });
  const start = Math.max(view.seq - depth, 0);
  const entries = [...(previous?.entries ?? [])];
  for (let more = true; more; ) {
    const query = { after: entries.at(-1)?.seq ?? start };
    const page = await call("GET /api/page/workstreams/:id/journal", { id, query });
    entries.push(...page.entries);
    more = page.more;
  }
  const earlier = previous?.earlier ?? (start > 0 && entries[0]?.seq === start + 1);
  return { view, entries, earlier };
}

export function Workstream({ id }: { id: string }) {
  const [depth, setDepth] = useState(WINDOW);
  const { value, error } = useFetched<Loaded>(
    (previous) => load(id, depth, previous),
    // A task is named `ID.TURN`, or by a digest where that would be too long.
    (key) =>
      key === `workstream/${id}` ||
      key.startsWith(`post_task/${id}.`) ||
      /^post_task\/\w+$/.test(key),
    [depth],
  );
  if (!value) {
    return error ? <Empty title="This workstream cannot be shown">{error}</Empty> : <Loading />;
  }

  const { view, entries, earlier } = value;
  return (
    <>
      <div class="heading">
        <div class="titled">
          <h1 class="clamped">{view.title || id}</h1>
          <p class="muted">
            <code>{id}</code> · {view.dir && `${view.dir} · `}
            {counted(view.turns, "turn")} · <Ago at={view.updated_at} />
          </p>
        </div>
        <div class="row">
          <a class="button" href={href("replay", id)}>
            Replay
          </a>
          <SteeringButtons row={view} all />
        </div>
      </div>
      {error && <Problem>{error}</Problem>}
      <p class={`notice standing ${toneOf(view.status)}`}>
        <Badge status={view.status} /> {why(view.reasons)}
      </p>
      <Receipts id={id} />
      <div class="columns">
        <Timeline entries={entries} onEarlier={earlier ? () => setDepth(depth * 4) : undefined} />
        {view.post_tasks.length > 0 && (
          <aside class="stack">
            {view.post_tasks.toReversed().map((work) => (
              <PostTask key={work.id} work={work} />
            ))}
          </aside>
        )}
      </div>
    </>
  );
}
