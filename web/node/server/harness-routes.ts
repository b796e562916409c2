// The public API, which docs/http-api.md describes.

import { Hono } from "hono";
import { z } from "zod";
import type { DecisionAnswer, WaitDecision } from "../../../pkg/types.js";
import { AfterturnError, hasCode } from "../../host/errors.ts";
import { type PostTaskDecision, postTaskKey, postTaskState } from "../../host/post-task.ts";
import { isUnreadable } from "../../host/views.ts";
import { redactJson } from "../processes/secrets.ts";
import { commitEvent, commitToWorkstream, previewEcho } from "../runtime/commit.ts";
import { outsider, placesOf, type ServerContext } from "./context.ts";
import { harnessHost } from "./hosts.ts";
import { rowOf } from "./overview.ts";
import { bodyOf, checkReadable, findWorkstream, Refusal, requireWorkstream } from "./requests.ts";
import { pollingStream } from "./streams.ts";
import { noteOnPostTask } from "./waits.ts";
import { wakeOf, wokenSince } from "./wakes.ts";

/** Many clients write null for what they leave out. */
const optional = <T>(schema: z.ZodType<T>) =>
  schema.nullish().transform((value) => value ?? undefined);

const Task = z.object({
  id: optional(z.union([z.string(), z.int()])),
  status: z.enum(["pending", "in_progress", "needs_user", "blocked", "done"]),
  title: optional(z.string()),
});

const Child = z.object({
  ws_id: z.string().min(1),
  state: z.enum(["thinking", "running", "attention", "idle", "error"]),
});

/** The core checks the event itself. */
const Posting = z.strictObject({
  event: z.looseObject({ type: z.string() }),
  event_id: optional(z.string().min(1)),
  tasks: optional(z.array(Task)),
  children: optional(z.array(Child)),
  gate: optional(z.boolean()),
});

/** The core refuses the same, but does not say which field is at fault. */
const Choice = z
  .strictObject({
    request_id: z.string().min(1),
    decision_id: z.string().startsWith("model_wait:"),
    revision: z.uint32().min(1),
    action: z.enum(["retry", "switch", "auto_continue"]),
    model: z.string().nullish(),
    credential_profile_id: z.string().nullish(),
    use_local: z.boolean().nullish(),
    persist_role: z.boolean().nullish(),
  })
  .refine(({ action, model }) => action !== "switch" || model?.trim(), {
    path: ["model"],
    error: "a switch needs one",
  });

const MARK = "after-";

function markIn(eventId: string | undefined): string | undefined {
  if (!eventId) return undefined;
  if (eventId.startsWith(MARK)) return eventId.slice(MARK.length);
  throw new Refusal("invalid_request", "Last-Event-ID", "expected an id from this stream");
}

export function harnessRoutes(context: ServerContext, closing: AbortSignal): Hono {
  const { store } = context;
  return new Hono()
    .post("/workstreams/:id/events", async (c) => {
      const posted = await post(context, c.req.param("id"), await bodyOf(c, Posting));
      const { id, seq, status, reasons, outcome = null, verdict = null } = posted;
      return c.json({ id, seq, status, reasons, outcome, verdict });
    })
    .get("/workstreams/:id", async (c) => {
      const id = c.req.param("id");
      const summary = await requireWorkstream(context, id);
      const wake = isUnreadable(summary) ? undefined : await wakeOf(store, id);
      return c.json({ ...rowOf(summary), wake: wake ?? null });
    })
    .get("/wakes", (c) => {
      let last = markIn(c.req.header("Last-Event-ID"));
      return pollingStream(c, closing, async (emit) => {
        const { ids, mark } = await wokenSince(store, c.req.query("prefix") ?? "", last);
        for (const id of ids) {
          // Read only now, so that a slow client holds one message and gets no withdrawn one.
          const wake = await wakeOf(store, id);
          // Only the last of a batch moves the mark, so a client cut off midway misses nothing.
          const reached = id === ids.at(-1) ? mark : last;
          if (wake) await emit("wake", wake, reached && MARK + reached);
        }
        last = mark;
      });
    })
    .post("/post-tasks/:id/decisions", async (c) => {
      const answer = await decideWait(context, c.req.param("id"), await bodyOf(c, Choice));
      return c.json(answer, answer.status as 200 | 202 | 400 | 404 | 409);
    });
}

/** Ids and paths are left alone, since they are matched with others. */
const TEXT_FIELDS = ["text", "result", "task", "title", "command"];

const withTextRedacted = <T extends object>(fields: T): T => ({
  ...fields,
  ...redactJson(
    Object.fromEntries(Object.entries(fields).filter(([name]) => TEXT_FIELDS.includes(name))),
  ),
});

async function post(context: ServerContext, id: string, posting: z.infer<typeof Posting>) {
  const { event, event_id, gate, ...posted } = posting;
  const places = placesOf(context);
  const summary = await findWorkstream(context, id);
  if (summary) await checkReadable(context, summary);
  const place = summary?.place ?? (gate ? places.gated : places.harness);
  if (place !== places.harness && place !== places.gated) {
    throw new Refusal("refused", "id", "this workstream belongs to a run, a hook or another host");
  }
  const gated = place === places.gated;
  if (gate !== undefined && gate !== gated) {
    throw new Refusal("refused", "gate", `the workstream's first event set this to ${gated}`);
  }
  // The harness ran the agent, so its output has not been through `runProcess`.
  const redacted = event.type === "turn_ended" ? redactJson(event) : withTextRedacted(event);
  const tasks = posted.tasks?.map(withTextRedacted);
  const host = harnessHost(context, { gated, posted: { ...posted, tasks } });
  async function decide() {
    const mayHideEcho = event.type === "human_message" && redacted.text !== event.text;
    const echo = mayHideEcho ? await previewEcho(host, id, event) : undefined;
    return echo ?? commitToWorkstream(host, id, redacted, { eventId: event_id });
  }
  return decide().catch((error) => {
    if (!hasCode(error, "invalid_event")) throw error;
    const { code, path, hint } = error as AfterturnError;
    throw new AfterturnError({ code, path: path ? `event.${path}` : "event", hint });
  });
}

async function decideWait(
  context: ServerContext,
  id: string,
  decision: WaitDecision,
): Promise<DecisionAnswer & { note?: string }> {
  const state = await postTaskState(context.store, id);
  if (!state) return { status: 404, reason: "model_wait_not_found" };
  const event = { type: "wait_decision", decision };
  const decided = await commitEvent<PostTaskDecision>(outsider(context), postTaskKey(id), event);
  const answer = decided.answer as DecisionAnswer;
  return { ...answer, note: answer.status === 202 ? noteOnPostTask(context, state) : undefined };
}
