// The HTTP side of `afterturn serve`: the coordinator page and the API for harnesses.
//
// It needs a store, the server's folder and that folder's policy (context.ts). It listens on loopback
// only, and all of /api needs the token. A request reads records or commits events, and never performs
// an effect. Workers do that (work.ts), and share nothing with this thread but the store.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { loadCore } from "../../host/core.ts";
import type { ApiError } from "../../host/page-api.ts";
import type { ServerContext } from "./context.ts";
import { harnessRoutes } from "./harness-routes.ts";
import { pageRoutes } from "./page-routes.ts";
import { answerError, Refusal } from "./requests.ts";

const BODY_BYTES = 1 << 20;
/** How long requests that are under way get to finish at a shutdown. */
const FINISH_MS = 2_000;
const PAGE = fileURLToPath(new URL("../../ui", import.meta.url));
/** At any port, so that a tunnel works. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

export interface ListenOptions {
  port: number;
  token: string;
  /** Called after each request that may have left work for the workers. */
  notifyWorkers(): void;
}

/** Keeps out other sites' pages, even one whose name has been pointed at this machine. */
const ownOriginOnly: MiddlewareHandler = (c, next) => {
  const [host = "", origin] = [c.req.header("Host")?.toLowerCase(), c.req.header("Origin")];
  if (!LOOPBACK.test(host)) throw new Refusal("forbidden", "Host", "expected a loopback name");
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new Refusal("forbidden", "Origin", "only this server's own page may call it");
  }
  return next();
};

const strictHeaders = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'", "'wasm-unsafe-eval'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
});

function tokenOnly(token: string): MiddlewareHandler {
  const message = 'Authorization: expected "Bearer" and the token that "afterturn serve" printed';
  const body: ApiError = { error: { code: "unauthorized", path: "Authorization", message } };
  return bearerAuth({
    token,
    noAuthenticationHeader: { message: body },
    invalidAuthenticationHeader: { message: body },
    invalidToken: { message: body },
  });
}

const smallBodiesOnly = bodyLimit({
  maxSize: BODY_BYTES,
  onError(c) {
    // The rest of the body is not read, so the connection is of no further use.
    c.header("Connection", "close");
    throw new Refusal("too_large", "body", `it can be at most ${BODY_BYTES >> 20} MiB`);
  },
});

function createApp(
  context: ServerContext,
  { token, notifyWorkers }: ListenOptions,
  closing: AbortSignal,
): Hono {
  return new Hono()
    .use(strictHeaders, ownOriginOnly)
    .use("/api/*", tokenOnly(token), smallBodiesOnly, async (c, next) => {
      c.header("Cache-Control", "no-store");
      await next();
      if (c.req.method === "POST") notifyWorkers();
    })
    .route("/api/page", pageRoutes(context, closing))
    .route("/api", harnessRoutes(context, closing))
    .get("*", serveStatic({ root: PAGE }))
    .notFound((c) => answerError(new Refusal("not_found", "", "there is no such route"), c))
    .onError(answerError);
}

/** Serves the page and the API on loopback, until `close`. */
export async function listen(context: ServerContext, options: ListenOptions) {
  await loadCore();
  const closing = new AbortController();
  const server = createServer(
    getRequestListener(createApp(context, options, closing.signal).fetch),
  );
  await once(server.listen(options.port, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      closing.abort();
      const timer = setTimeout(() => server.closeAllConnections(), FINISH_MS);
      await once(server.close(), "close");
      clearTimeout(timer);
    },
  };
}
