// Which store this process uses: `--store`, or else AFTERTURN_STORE, or else the state folder's.

import { join, resolve } from "node:path";
import { BadInput } from "../errors.ts";
import { passwordSecret } from "../processes/secret-variables.ts";
import { registerSecret } from "../processes/secrets.ts";
import { stateDir } from "../state-dir.ts";

let chosen: string | undefined;

export const storeUrl = (): string =>
  chosen ?? (process.env.AFTERTURN_STORE?.trim() || `sqlite:${join(stateDir(), "afterturn.db")}`);

/** Fixes the store, and takes its address out of the environment, which agents and checks inherit. */
export function chooseStore(url = storeUrl()): void {
  chosen = url.trim();
  delete process.env.AFTERTURN_STORE;
  const password = chosen.match(/^postgres\w*:\/\/[^:/]*:(.*)@/i)?.[1] ?? "";
  registerSecret(passwordSecret(password));
}

export const isPostgres = (): boolean => /^postgres(ql)?:/i.test(storeUrl());

/** For a store that is not PostgreSQL. */
export function storePath(): string {
  const path = storeUrl().match(/^sqlite:(.+)/is)?.[1];
  if (path) return resolve(path);
  // The value is not quoted, since it may hold a password.
  throw new BadInput("--store and AFTERTURN_STORE take postgres://… or sqlite:PATH");
}
