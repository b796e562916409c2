import type { BacklogView } from "../../host/page-api.ts";
import { call } from "../api.ts";
import { useFetched } from "../live.ts";
import { Badge } from "../parts/badge.tsx";
import { AddCard } from "../parts/card-form.tsx";
import { Empty, Loading, Problem } from "../parts/states.tsx";

export function Backlog() {
  const { value: backlog, error } = useFetched(
    () => call("GET /api/page/backlog"),
    (key) => key.startsWith("post_task/"),
  );
  if (!backlog) return error ? <Problem>{error}</Problem> : <Loading />;
  return (
    <>
      <div>
        <h1>Backlog</h1>
        <p class="muted">
          Improvements that came up in reflection. Edit them in <code>{backlog.file}</code>
        </p>
      </div>
      {error && <Problem>{error}</Problem>}
      {backlog.items.length === 0 ? (
        <Empty title="Nothing in the backlog">
          With <code>post_task.model</code> set in <code>afterturn.yaml</code>, a model reflects on
          each task and lists here what would have made it easier.
        </Empty>
      ) : (
        <ul class="panel list">
          {backlog.items.map((item) => (
            <Item key={item.id} item={item} />
          ))}
        </ul>
      )}
    </>
  );
}

function Item({ item }: { item: BacklogView["items"][number] }) {
  const { id, priority = "med", status = "open", count = "1", category } = item;
  const { summary = id, proposed_next_step: next, evidence } = item;
  const body = [next, evidence && `Evidence: ${evidence}`].filter(Boolean).join("\n\n");
  return (
    <li class="backlog-item">
      <Badge status={priority} tone={/^high/i.test(priority) ? "warn" : "quiet"} />
      <div>
        <strong>{summary}</strong>
        {next && <p>Next: {next}</p>}
        {evidence && <p class="muted">Evidence: {evidence}</p>}
      </div>
      <div class="facts muted">
        <span>{[category, status, `seen ${count}×`].filter(Boolean).join(" · ")}</span>
        <code>{id}</code>
      </div>
      <div class="actions row">
        <AddCard from={{ title: summary, body }} label="Make a card…" />
      </div>
    </li>
  );
}
