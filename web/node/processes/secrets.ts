import type { PostTaskPolicy } from "../../../pkg/types.js";

/** A shorter key is a placeholder for a local server, and would match ordinary words. */
const SHORTEST_SECRET = 7;

const secrets = new Set<string>();

/** From now on, `redact` hides this ASCII text. */
export function registerSecret(secret: string): void {
  if (secret.length >= SHORTEST_SECRET) secrets.add(secret);
}

export const redact = (text: string): string =>
  [...secrets].reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);

/** Passes a stream on redact. An end that may begin a secret waits for what follows. */
export function redactStream(pass: (bytes: Uint8Array) => void) {
  let held = "";
  // In Latin-1 each byte is one character, so any encoding comes through unchanged.
  const release = (text: string): void => void (text && pass(Buffer.from(text, "latin1")));
  return {
    write(bytes: Buffer): void {
      if (secrets.size === 0) {
        pass(bytes);
        return;
      }
      const text = redact(held + bytes.toString("latin1"));
      const sure = Math.min(...[...secrets].map((secret) => startOfPart(secret, text)));
      held = text.slice(sure);
      release(text.slice(0, sure));
    },
    end: () => release(held),
  };
}

function startOfPart(secret: string, text: string): number {
  let start = Math.max(0, text.length - secret.length);
  while (!secret.startsWith(text.slice(start))) start += 1;
  return start;
}

/** Registers the model's key, whose variable can have any name. */
export function registerModelKey({ model, api_key_env }: PostTaskPolicy = {}): void {
  if (model || api_key_env)
    registerSecret(process.env[api_key_env ?? "OPENAI_API_KEY"]?.trim() ?? "");
}
