import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState } from "preact/hooks";
import type { LiveEvents, Overview, OverviewQuery } from "../host/page-api.ts";
import { call, send } from "./api.ts";

const RECONNECT_MS = 1_000;
/** The server speaks at least every 10 s. */
const SILENCE_MS = 25_000;

/** `static` means that whatever served the page is no coordinator. */
export type Connection = "connecting" | "live" | "lost" | "refused" | "static";

type Keys = LiveEvents["changed"]["keys"];
let hasServer = false;
const watchers = new Set<(keys: Keys) => void>();

/** Has the views that these keys concern load again. */
export function announce(keys: Keys): void {
  for (const watcher of watchers) watcher(keys);
}

/** Reads one connection to its end, and says why it ended. */
async function listen(
  query: OverviewQuery,
  stop: AbortSignal,
  show: (overview: Overview) => void,
): Promise<Connection> {
  const silence = new AbortController();
  const watchdog = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let timer = watchdog();
  try {
    const signal = AbortSignal.any([stop, silence.signal]);
    const { status, headers, body } = await send("GET /api/page/live", { query, signal });
    if (status === 401) return "refused";
    if (!body || !headers.get("content-type")?.startsWith("text/event-stream")) {
      return hasServer || status >= 500 ? "lost" : "static";
    }
    hasServer = true;
    const events = body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .getReader();
    for (let first = true; ; first = false) {
      const { value } = await events.read();
      if (!value) return "lost";
      clearTimeout(timer);
      timer = watchdog();
      // Anything may have changed while nobody listened.
      if (first) announce(null);
      if (value.event === "overview") show(JSON.parse(value.data));
      if (value.event === "changed") announce(JSON.parse(value.data).keys);
    }
  } catch {
    return "lost";
  } finally {
    clearTimeout(timer);
  }
}

function useHidden(): boolean {
  const [hidden, setHidden] = useState(document.hidden);
  useEffect(() => {
    const follow = () => setHidden(document.hidden);
    document.addEventListener("visibilitychange", follow);
    return () => document.removeEventListener("visibilitychange", follow);
  }, []);
  return hidden;
}

/**
 * The page's one stream. A browser allows a server six connections in all, so a tab in the
 * background gives its own up unless `whileHidden`.
 */
export function useLive({ q, status, limit }: OverviewQuery, whileHidden: boolean) {
  const [live, setLive] = useState<{ connection: Connection; overview?: Overview }>({
    connection: "connecting",
  });
  const resting = useHidden() && !whileHidden;
  useEffect(() => {
    if (resting) return;
    const stop = new AbortController();
    const show = (overview: Overview) => setLive({ connection: "live", overview });
    (async () => {
      while (!stop.signal.aborted) {
        const connection = await listen({ q, status, limit }, stop.signal, show);
        if (stop.signal.aborted) return;
        setLive(({ overview }) => ({ connection, overview }));
        if (connection === "static") return;
        await new Promise((wake) => setTimeout(wake, RECONNECT_MS));
      }
    })();
    return () => stop.abort();
  }, [q, status, limit, resting]);
  return live;
}

/**
 * Loads now, and again whenever a record changes that `concerns` the view: one request at a time,
 * each given the last one's answer. That answer stays on show if a later request fails.
 */
export function useFetched<T>(
  load: (previous?: T) => Promise<T>,
  concerns: (key: string) => boolean,
  inputs: unknown[] = [],
) {
  const [fetched, setFetched] = useState<{ value?: T; error?: string }>({});
  useEffect(() => {
    let value: T | undefined;
    let queue = Promise.resolve();
    let queued = false;
    async function refresh() {
      queued = false;
      let error: string | undefined;
      try {
        value = await load(value);
      } catch (thrown) {
        error = (thrown as Error).message;
      }
      if (watchers.has(watcher)) setFetched({ value, error });
    }
    function watcher(keys: Keys) {
      if (queued || (keys && !keys.some(concerns))) return;
      queued = true;
      queue = queue.then(refresh);
    }
    watchers.add(watcher);
    watcher(null);
    return () => watchers.delete(watcher);
  }, inputs);
  return fetched;
}

export const useWaits = (connected: boolean) =>
  useFetched(
    async () => (connected ? call("GET /api/page/waits") : []),
    (key) => key.startsWith("post_task/"),
    [connected],
  ).value ?? [];

export const useBoard = () =>
  useFetched(
    () => call("GET /api/page/board"),
    (key) => key.startsWith("chain/"),
  );

export const useChains = (connected: boolean) =>
  useFetched(
    async () => (connected ? (await call("GET /api/page/board")).chains : []),
    (key) => key.startsWith("chain/"),
    [connected],
  ).value ?? [];
