// Replaces secrets with "[key]" in text that is about to be stored, shown or sent to a model. They
// are the secret-looking values in this process's environment, and any that have been registered.

import type { PostTaskPolicy } from "../../../pkg/types.js";
import { escapeRegExp } from "../text.ts";
import { secretsIn } from "./secret-variables.ts";

/** A shorter value is a placeholder, and would match ordinary words. */
const SHORTEST_SECRET = 7;
const MASK = "[key]";

const registered = new Set<string>();

/** For a secret that is not in the environment, or not under a secret-looking name. */
export function registerSecret(secret: string): void {
  registered.add(secret);
}

/** Registers the model's key, whose variable can have any name. */
export function registerModelKey({ model, api_key_env }: PostTaskPolicy = {}): void {
  if (model || api_key_env)
    registerSecret(process.env[api_key_env ?? "OPENAI_API_KEY"]?.trim() ?? "");
}

/** Each as it is and as JSON spells it. Longest first, so one that holds another is hidden whole. */
function knownSecrets(): string[] {
  const spellings = [...registered, ...secretsIn(process.env)]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

function patternOf(secrets: string[]): RegExp {
  // With no secrets, it must match nothing.
  return new RegExp(secrets.map(escapeRegExp).join("|") || "(?!)", "g");
}

export const redact = (text: string): string => text.replace(patternOf(knownSecrets()), MASK);

/** In Latin-1 each byte is one character, so any encoding comes through unchanged. */
const secretsAsBytes = () => knownSecrets().map((secret) => Buffer.from(secret).toString("latin1"));

/** For bytes that are held as Latin-1. */
export const redactBytes = (bytes: string): string =>
  bytes.replace(patternOf(secretsAsBytes()), MASK);

/** A copy of a JSON value with each of its strings redacted. */
export function redactJson<T>(value: T): T {
  const pattern = patternOf(knownSecrets());
  return JSON.parse(JSON.stringify(value), (_, part) =>
    typeof part === "string" ? part.replace(pattern, MASK) : part,
  );
}

/** Passes a stream on redacted. A chunk's end that may be part of a secret waits for the next. */
export function redactStream(pass: (bytes: Uint8Array) => void) {
  const secrets = secretsAsBytes();
  if (secrets.length === 0) return { write: pass, end() {} };
  const pattern = patternOf(secrets);
  let held = "";
  function release(text: string): void {
    if (text) pass(Buffer.from(text.replace(pattern, MASK), "latin1"));
  }
  return {
    write(bytes: Buffer): void {
      const text = held + bytes.toString("latin1");
      let cut = Math.min(...secrets.map((secret) => startOfUnfinished(secret, text)));
      for (const { index, 0: found } of text.matchAll(pattern)) {
        if (index < cut && index + found.length > cut) cut = index;
      }
      held = text.slice(cut);
      release(text.slice(0, cut));
    },
    end: () => release(held),
  };
}

/** Where the longest end of `text` starts that could grow into `secret`. */
function startOfUnfinished(secret: string, text: string): number {
  let start = Math.max(0, text.length - secret.length + 1);
  while (!secret.startsWith(text.slice(start))) start += 1;
  return start;
}
