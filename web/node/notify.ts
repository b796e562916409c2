// Tells one target of the policy's `notify`: a command on its standard input, or a URL by a POST.
import { createHmac } from "node:crypto";
import { existsSync } from "node:fs";
import type { Notification } from "../../pkg/types.js";
import { messageOf } from "../host/errors.ts";
import type { Notify } from "../host/notifier.ts";
import { runProcess } from "./processes/run.ts";

const TIMEOUT_SECONDS = 20;
const OUTPUT_TAIL = 160;

export const notify: Notify = ({ target: { command, url, secret_env }, notification, signal }) =>
  url
    ? post(new URL(url), secret_env, notification, signal)
    : run(command ?? "", notification, signal);

async function run(command: string, notification: Notification, signal: AbortSignal) {
  const { dir } = notification;
  let tail = "";
  const exit = await runProcess({
    command,
    cwd: dir && existsSync(dir) ? dir : process.cwd(),
    input: `${JSON.stringify(notification)}\n`,
    timeoutMs: TIMEOUT_SECONDS * 1000,
    signal,
    onOutput(_, bytes) {
      tail = (tail + new TextDecoder().decode(bytes)).slice(-OUTPUT_TAIL);
    },
  });
  if (exit.timed_out) throw new Error(`the command did not end within ${TIMEOUT_SECONDS} s`);
  if (exit.exit_code === 0) return;
  throw new Error(
    `the command ended with ${exit.signal ?? `code ${exit.exit_code}`} ${tail}`.trim(),
  );
}

/** Errors name only the host, since the path of a webhook is often its secret. */
async function post(
  url: URL,
  secretName: string | null | undefined,
  notification: Notification,
  signal: AbortSignal,
) {
  // Slack reads these three as markup even with `mrkdwn` off, as in `<!channel>`.
  const text = notification.text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
  const body = JSON.stringify({ ...notification, text, mrkdwn: false, unfurl_links: false });
  const headers = {
    "content-type": "application/json",
    ...webhookHeaders(notification.id, body, secretName),
  };
  if (url.username) throw new Error(`the url for ${url.host} may not hold a user's name`);
  const response = await fetch(url, {
    method: "POST",
    headers,
    body,
    redirect: "manual",
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_SECONDS * 1000)]),
  }).catch((error: Error) => {
    throw new Error(`${url.host} did not answer (${messageOf(error.cause ?? error)})`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`${url.host} answered ${response.status}`);
}

/** As the Standard Webhooks specification has them. */
function webhookHeaders(id: string, body: string, secretName: string | null | undefined) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp };
  if (!secretName) return headers;
  const secret = process.env[secretName]?.trim().replace(/^whsec_/, "");
  if (!secret) throw new Error(`${secretName} is not set`);
  if (!/^[A-Za-z0-9+/]+=*$/.test(secret)) {
    throw new Error(
      `${secretName} must hold the secret in base64, with or without whsec_ before it`,
    );
  }
  const signer = createHmac("sha256", Buffer.from(secret, "base64"));
  const signature = signer.update(`${id}.${timestamp}.${body}`).digest("base64");
  return { ...headers, "webhook-signature": `v1,${signature}` };
}
