// Reading requests, and answering those that cannot be served.

import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import type { ErrorCode } from "../../../pkg/types.js";
import { AfterturnError, messageOf } from "../../host/errors.ts";
import type { ApiError } from "../../host/page-api.ts";
import { damageOf, isUnreadable, summaryOf } from "../../host/views.ts";
import type { WorkstreamSummary } from "../../host/workstreams.ts";
import { BadInput } from "../errors.ts";
import { keyOf } from "../runtime/store.ts";
import { withLiveDriverSeen } from "../runtime/summaries.ts";
import { logError, nowAt, type ServerContext } from "./context.ts";

const STATUSES = {
  invalid_request: 400,
  invalid_event: 400,
  invalid_id: 400,
  invalid_journal: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  invalid_policy: 409,
  refused: 409,
  stale: 409,
  too_large: 413,
  damaged_record: 500,
  internal: 500,
  newer_format: 500,
  read_failed: 503,
  store_failed: 503,
} as const satisfies Record<ErrorCode, number> & Record<string, ContentfulStatusCode>;

export class Refusal extends Error {
  constructor(
    readonly code: keyof typeof STATUSES,
    readonly path: string,
    hint: string,
  ) {
    super(path ? `${path}: ${hint}` : hint);
  }
}

function refusalOf(error: Error): Refusal | AfterturnError {
  if (error instanceof Refusal || error instanceof AfterturnError) return error;
  return new Refusal(error instanceof BadInput ? "refused" : "internal", "", error.message);
}

export function answerError(error: Error, c: Context): Response {
  if (error instanceof HTTPException) return error.getResponse();
  const { code, path, message } = refusalOf(error);
  if (STATUSES[code] >= 500) logError(error, c.req.path);
  return c.json({ error: { code, path, message } } satisfies ApiError, STATUSES[code]);
}

export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const unknownKey = issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const path = z.core.toDotPath([...(issue?.path ?? []), ...unknownKey]);
  throw new Refusal("invalid_request", path || "body", issue?.message ?? "");
}

export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const bytes = await c.req.arrayBuffer();
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new Refusal("invalid_request", "body", `expected JSON in UTF-8 (${messageOf(error)})`);
  }
  return parse(schema, body);
}

export async function findWorkstream(context: ServerContext, id: string) {
  const summary = await summaryOf(context.store, keyOf(id), nowAt(context));
  return summary && ((await withLiveDriverSeen(context.store, summary)) as WorkstreamSummary);
}

export async function requireWorkstream(
  context: ServerContext,
  id: string,
): Promise<WorkstreamSummary> {
  const summary = await findWorkstream(context, id);
  if (summary) return summary;
  throw new Refusal("not_found", "id", "there is no such workstream");
}

/** For a request that would change the workstream. */
export async function checkReadable(
  { store }: ServerContext,
  summary: WorkstreamSummary,
): Promise<void> {
  if (!isUnreadable(summary)) return;
  const damage = await damageOf(store, summary.key);
  throw damage ?? new Refusal("damaged_record", "", summary.reasons[0]?.message ?? "");
}
