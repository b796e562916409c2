import { existsSync } from "node:fs";
import { loadCore } from "../../host/core.ts";
import { messageOf } from "../../host/errors.ts";
import type { Awaitable, Store } from "../../host/store.ts";
import { memoryStore } from "../../host/stores/memory.ts";
import { BadInput } from "../errors.ts";
import { sqliteStore } from "../stores/sqlite.ts";
import { isPostgres, storePath, storeUrl } from "./store-choice.ts";

export const keyOf = (id: string): string => `workstream/${id}`;

export const idOf = (key: string): string => key.slice(keyOf("").length);

/** A conversation has a workstream `ID@HASH` for each further work tree. This gives the first's id. */
export const firstTreeOf = (id: string): string | undefined => /^(.*)@\w+$/s.exec(id)?.[1];

export interface OpenStore extends Store {
  /** Gives one worker its own `due`, if the store can divide the work at `places` among workers. */
  handOut?(places: string[]): Promise<Store["due"]>;
  close(): Awaitable<void>;
}

/** The store that all commands share. */
export async function openStore(): Promise<OpenStore> {
  if (isPostgres()) return openPostgres().catch(refuse);
  const path = storePath();
  try {
    return sqliteStore(path);
  } catch (error) {
    throw new BadInput(`${messageOf(error)} (AFTERTURN_HOME sets the state folder)`);
  }
}

/** For commands that only need what is stored already. It creates no database file. */
export async function withExistingStore<T>(use: (store: Store) => Promise<T>): Promise<T> {
  await loadCore();
  const store = isPostgres() || existsSync(storePath()) ? await openStore() : undefined;
  try {
    return await use(store ?? memoryStore());
  } finally {
    await store?.close();
  }
}

/** Opens the store, creating it if need be, and closes it after `use`. */
export async function withStore<T>(use: (store: OpenStore) => Promise<T>): Promise<T> {
  const store = await openStore();
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

async function openPostgres(): Promise<OpenStore> {
  const { connect } = await import("../stores/postgres-database.ts");
  const { recordsIn } = await import("../stores/postgres-records.ts");
  const { handOut } = await import("../stores/postgres-jobs.ts");
  const db = await connect(storeUrl());
  return {
    ...recordsIn(db),
    handOut: (places) => handOut(db, places).catch(refuse),
    close: db.close,
  };
}

function refuse(error: unknown): never {
  throw new BadInput(messageOf(error));
}
