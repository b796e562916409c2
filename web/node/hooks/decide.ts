// Opens the store and the module for an event that leads to a decision.
import { readFileSync } from "node:fs";
import { initSync } from "../../../pkg/afterturn.js";
import { supplyOutline } from "../../host/project.ts";
import { type OpenStore, openStore } from "../runtime/store.ts";
import { chooseStore } from "../runtime/store-choice.ts";
import type { Reply } from "./clients/client.ts";
import type { Continuation, ConversationEvent } from "./payload.ts";
import { reportToSession, type Session } from "./session.ts";

export async function decide(
  session: Session,
  event: ConversationEvent | Continuation,
): Promise<Reply> {
  const store = await openCore();
  try {
    return await reportToSession(store, session, event);
  } finally {
    await store.close();
  }
}

/** The store opens while the module compiles, which first needs one step on this thread. */
export async function openCore(): Promise<OpenStore> {
  chooseStore();
  supplyOutline(() => import("../../host/outline.ts"));
  const [, store] = await Promise.all([loadModule(), new Promise(setImmediate).then(openStore)]);
  return store;
}

async function loadModule(): Promise<void> {
  const bytes = readFileSync(new URL("../../../pkg/afterturn_bg.wasm", import.meta.url));
  // The usual loader looks for `Response`, which makes Node load all of `fetch`.
  initSync({ module: await WebAssembly.compile(bytes) });
}
