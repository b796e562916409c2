import type { PostTaskState, Summary } from "../../../pkg/types.js";
import { changesOf } from "../../host/changes.ts";
import type { WaitRow } from "../../host/page-api.ts";
import { postTaskKey, postTaskState, taskIdOf } from "../../host/post-task.ts";
import { damageOf, summaryAt } from "../../host/views.ts";
import { commitEvent } from "../runtime/commit.ts";
import { nowAt, outsider, type ServerContext } from "./context.ts";
import { findWorkstream, Refusal } from "./requests.ts";

/** The waits for a model that will not be tried again unless a person asks. */
export async function waitsForPerson(context: ServerContext): Promise<WaitRow[]> {
  const now = nowAt(context);
  const running: Summary[] = [];
  await changesOf(
    context.store,
    { prefix: postTaskKey(""), status: "running" },
    ({ key, summary }) => running.push(summaryAt(key, summary, now)),
  );
  const rows: WaitRow[] = [];
  for (const { key, title, due_at } of running) {
    // A wait that is due has been answered or has expired, so it needs a host and not a person.
    if (due_at === null || due_at <= now || (await damageOf(context.store, key))) continue;
    const id = taskIdOf(key);
    const state = await postTaskState(context.store, id);
    const wait = state?.waits.find(({ resolution, next_at }) => !resolution && next_at === null);
    if (!wait) continue;
    // A workstream names its tasks `ID.TURN`.
    const workstream = id.replace(/\.\d+$/, "");
    const owner = await findWorkstream(context, workstream);
    rows.push({
      id,
      wait,
      title: owner?.title ?? title,
      dir: state?.result.project ?? null,
      workstream: owner && workstream,
    });
  }
  return rows;
}

/** What a person must do if no worker of this server takes up the task's post-task work. */
export function noteOnPostTask(
  context: ServerContext,
  { result }: PostTaskState,
): string | undefined {
  const folder = result.project ?? context.dir;
  if (folder === context.dir && context.policy.post_task?.model) return undefined;
  return `This takes effect once a command runs in ${folder}, such as: afterturn serve --port 0`;
}

export async function switchModel(
  context: ServerContext,
  id: string,
  models: { from: string; to: string },
) {
  const state = await postTaskState(context.store, id);
  if (!state) throw new Refusal("not_found", "id", "there is no such task");
  await commitEvent(outsider(context), postTaskKey(id), { type: "switch_model", ...models });
  return { note: noteOnPostTask(context, state) };
}
