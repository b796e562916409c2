// The routes that only the page uses. web/host/page-api.ts has their types.
import { Hono } from "hono";
import { streamText } from "hono/streaming";
import { z } from "zod";
import type { JournalLine } from "../../../pkg/types.js";
import { exportJournal, historyOf } from "../../host/journal.ts";
import type { JournalPage, PostTaskView, WorkstreamView } from "../../host/page-api.ts";
import { postTaskState, reflectionOf, shortfallOf } from "../../host/post-task.ts";
import { fromStore } from "../../host/records.ts";
import type { Store } from "../../host/store.ts";
import { shownPatches } from "../checks/patch.ts";
import { readBacklog } from "../runtime/backlog.ts";
import {
  chooseReceipt,
  LISTED_FILES,
  taskViewOf,
  treeOf,
  withFiles,
  workOf,
} from "../runtime/receipt.ts";
import { boardRoutes, Resumption, text } from "./cards.ts";
import { logError, type ServerContext } from "./context.ts";
import { Overviews, rowOf, STATUS_ORDER } from "./overview.ts";
import { bodyOf, parse, requireWorkstream } from "./requests.ts";
import { resumptionOf, steer } from "./steering.ts";
import { pollingStream } from "./streams.ts";
import { switchModel, waitsForPerson } from "./waits.ts";

const SHOWN_POST_TASKS = 10;

const limit = z.coerce.number().int().min(1).max(1_000);

const OverviewQuery = z.object({
  q: z.string().optional(),
  status: z.enum(STATUS_ORDER).optional(),
  limit: limit.optional(),
});
const JournalQuery = z.object({
  after: z.coerce.number().int().min(0).default(0),
  limit: limit.default(200),
});
const Steering = z.discriminatedUnion("action", [
  z.strictObject({ action: z.literal("pause") }),
  z.strictObject({ action: z.literal("cancel") }),
  Resumption.extend({ action: z.literal("resume") }),
  z.strictObject({ action: z.literal(["interject", "follow_up"]), text }),
]);
const TaskQuery = z.object({ task: z.coerce.number().int().min(1).optional() });
const Switch = z.strictObject({ from: text, to: text });

export function pageRoutes(context: ServerContext, closing: AbortSignal): Hono {
  const { store } = context;
  const overviews = new Overviews(context);
  overviews.refresh().catch(logError);
  return new Hono()
    .get("/overview", async (c) => {
      const query = parse(OverviewQuery, c.req.query());
      await overviews.refresh();
      return c.json(overviews.query(query));
    })
    .get("/live", (c) => {
      const query = parse(OverviewQuery, c.req.query());
      let seen: number | undefined;
      let shown = "";
      return pollingStream(c, closing, async (emit) => {
        await overviews.refresh();
        if (seen === overviews.version) return;
        const keys = seen === undefined ? undefined : overviews.changedSince(seen);
        seen = overviews.version;
        const overview = overviews.query(query);
        const json = JSON.stringify(overview);
        if (json !== shown) await emit("overview", overview);
        shown = json;
        if (keys !== undefined) await emit("changed", { keys });
      });
    })
    .get("/workstreams/:id", async (c) => {
      const summary = await requireWorkstream(context, c.req.param("id"));
      const view: WorkstreamView = {
        ...rowOf(summary),
        ...(await postTasksOf(store, summary.key)),
      };
      return c.json(view);
    })
    .get("/workstreams/:id/journal", async (c) => {
      const { after, limit } = parse(JournalQuery, c.req.query());
      const { key } = await requireWorkstream(context, c.req.param("id"));
      const found = await fromStore(() => store.journal(key, after, limit + 1));
      const entries = found
        .slice(0, limit)
        .map(({ text }): JournalLine => ({ ...JSON.parse(text), checkpoint: undefined }));
      return c.json<JournalPage>({ entries, more: found.length > limit });
    })
    .get("/workstreams/:id/export", async (c) => {
      const { key } = await requireWorkstream(context, c.req.param("id"));
      return streamText(c, async (stream) => {
        for await (const line of exportJournal(store, key)) await stream.writeln(line);
      });
    })
    .post("/workstreams/:id/steer", async (c) =>
      c.json(await steer(context, c.req.param("id"), await bodyOf(c, Steering))),
    )
    .get("/workstreams/:id/receipts", async (c) => {
      const id = c.req.param("id");
      const { receipt, earlier } = await taskViewOf(
        store,
        (await requireWorkstream(context, id)).key,
      );
      const tree = await treeOf(store, id).catch(() => undefined);
      const latestFirst = [receipt, ...earlier.toReversed()];
      return c.json(await Promise.all(latestFirst.map((one) => withFiles(tree, one))));
    })
    .get("/workstreams/:id/diff", async (c) => {
      const id = c.req.param("id");
      const view = await taskViewOf(store, (await requireWorkstream(context, id)).key);
      const receipt = chooseReceipt(view, parse(TaskQuery, c.req.query()).task);
      const { tree, span, changes } = await workOf(await treeOf(store, id), receipt);
      return c.json(await shownPatches(tree, span, changes.slice(0, LISTED_FILES)));
    })
    .get("/workstreams/:id/resumption", async (c) =>
      c.json(await resumptionOf(context, c.req.param("id"))),
    )
    .post("/post-tasks/:id/model", async (c) =>
      c.json(await switchModel(context, c.req.param("id"), await bodyOf(c, Switch))),
    )
    .get("/waits", async (c) => c.json(await waitsForPerson(context)))
    .route("/", boardRoutes(context))
    .get("/backlog", async (c) => c.json(await readBacklog()));
}

/** The journal says which tasks a workstream has handed over. */
async function postTasksOf(store: Store, key: string) {
  const ids = new Set<string>();
  let seq = 0;
  for await (const entry of historyOf(store, key)) {
    seq = entry.seq;
    for (const { work } of entry.effects) {
      if (work.type === "post_task") ids.add(work.task_id);
    }
  }
  const post_tasks: PostTaskView[] = [];
  for (const id of [...ids].slice(-SHOWN_POST_TASKS)) {
    const state = await postTaskState(store, id);
    if (!state) continue;
    const { post_task_synthesis, phase, stages, ledger, waits } = state;
    const told = { reflection: reflectionOf(state), shortfall: await shortfallOf(store, id) };
    post_tasks.push({ id, post_task_synthesis, phase, stages, ledger, waits, ...told });
  }
  return { seq, post_tasks };
}
