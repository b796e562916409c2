import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { logError } from "./context.ts";

const POLL_MS = 200;
const PING_MS = 10_000;

export type Emit = (event: string, data: unknown, id?: string) => Promise<void>;

/** Server-sent events, from calling `poll` until the client or the server leaves. */
export function pollingStream(
  c: Context,
  closing: AbortSignal,
  poll: (emit: Emit) => Promise<void>,
): Response {
  const response = streamSSE(c, async (stream) => {
    let sentAt = performance.now();
    const emit: Emit = (event, data, id) => {
      sentAt = performance.now();
      return stream.writeSSE({ event, data: JSON.stringify(data), id });
    };
    try {
      // Nothing reads the body of an answer to HEAD.
      while (!stream.aborted && !closing.aborted && c.req.method === "GET") {
        await poll(emit);
        if (performance.now() - sentAt >= PING_MS) await emit("ping", {});
        await sleep(POLL_MS);
      }
    } catch (error) {
      // The stream ends, and the client's reconnection is the retry.
      logError(error, c.req.path);
    }
  });
  // Kept alive, the idle connection would hold up a shutdown.
  response.headers.set("Connection", "close");
  return response;
}
