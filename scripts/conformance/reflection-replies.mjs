import assert from "node:assert/strict";
import "afterturn";
import { core, loadCore } from "../../dist/host/core.js";

export async function verify({ reply, expect }) {
  await loadCore();
  const entry = core(({ read_reflection }) => read_reflection(reply));
  const read = entry && {
    error: false,
    reflection: entry.reflection,
    backlog_summaries: entry.backlog_candidates.map(({ summary }) => summary),
    memory_action_count: entry.memory_actions.length,
  };
  assert.deepEqual(read ?? { error: true }, { error: false, ...expect });
}
