import type { ApiError, PageRoutes } from "../host/page-api.ts";
import type { DecisionAnswer } from "../host/types.ts";
import { authorization } from "./token.ts";

type Route = keyof PageRoutes;
type Part<R extends Route, Name extends string> =
  PageRoutes[R] extends Record<Name, infer T> ? T : never;

interface Call<R extends Route> {
  id?: string;
  query?: Part<R, "query">;
  body?: Part<R, "body">;
  signal?: AbortSignal;
}

export function send<R extends Route>(route: R, { id = "", query, body, signal }: Call<R>) {
  const [method, path = ""] = route.split(" ");
  const given = Object.entries(query ?? {}).filter(([, value]) => value);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return fetch(`.${path.replace(":id", encodeURIComponent(id))}?${search}`, {
    method,
    headers: { ...authorization(), ...(body && { "content-type": "application/json" }) },
    body: body && JSON.stringify(body),
    signal,
  });
}

/** The server's no. Its message is for a person. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Throws an error whose message is for a person. */
export async function call<R extends Route>(
  route: R,
  options: Call<R> = {},
): Promise<Part<R, "response">> {
  const response = await send(route, options).catch(() => {
    throw new Error("The coordinator did not answer.");
  });
  const isJson = response.headers.get("content-type")?.startsWith("application/json");
  const answer = await (isJson ? response.json() : response.text());
  if (response.ok) return answer;
  const { error, reason }: Partial<ApiError & DecisionAnswer> = answer;
  const cause = reason?.replaceAll("_", " ") ?? `status ${response.status}`;
  throw new Refused(error?.message ?? `The coordinator refused: ${cause}.`, error?.code);
}
