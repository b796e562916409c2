import type { Card, Comment } from "../../../pkg/types.js";
import { connect } from "../stores/sqlite-driver.ts";

const BUSY_TIMEOUT_MS = 5_000;

// One statement, so one consistent view. A board that lacks a column fails here, naming it.
const CARDS = `
  SELECT
    task.id, task.status, task.title, task.assignee, task.created_at, task.completed_at,
    task.created_by, task.idempotency_key AS key, task.result, run.metadata, run.summary,
    task.tenant, task.workspace_kind, task.workspace_path, task.branch_name AS branch,
    (SELECT min(parent_id) FROM task_links WHERE child_id = task.id) AS parent,
    (SELECT json_group_array(json_object('author', author, 'body', CAST(body AS TEXT)))
     FROM task_comments WHERE task_id = task.id AND author = 'supervisor') AS comments
  FROM tasks AS task
  LEFT JOIN task_runs AS run
    ON run.id = (SELECT max(id) FROM task_runs WHERE task_id = task.id AND outcome = 'completed')
`;

/** Every card in a Hermes database. Its own `list` omits runs and keys, and changes cards. */
export function readCards(file: string): Card[] {
  const db = connect(file, { readOnly: true, timeoutMs: BUSY_TIMEOUT_MS });
  try {
    const rows = db.prepare<Omit<Card, "comments"> & { comments: string }>(CARDS).all();
    return rows.map((row) => ({ ...row, comments: JSON.parse(row.comments) as Comment[] }));
  } finally {
    db.close();
  }
}
