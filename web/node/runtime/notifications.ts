// Who sends a folder's notifications. A command that stays up watches for them. One that ends tries
// them once, and leaves the rest to a sender in the background, which a hook does at once.
// Each folder has its own, because a command or a secret comes from the sender's environment.

import { setTimeout as sleep } from "node:timers/promises";
import type { DriverProcess } from "../../../pkg/types.js";
import type { Decision } from "../../host/decision.ts";
import { openNotifier } from "../../host/notifier.ts";
import type { Store } from "../../host/store.ts";
import { stateFile } from "../state-file.ts";
import { sha256 } from "../text.ts";
import { NOTIFY_FLAG } from "./flags.ts";
import { isRunning, thisProcess } from "./liveness.ts";
import { notifierPlace } from "./machine.ts";
import { storeUrl } from "./store-choice.ts";

const POLL_MS = 1_000;

type OnError = (error: unknown) => void;

async function open(store: Store, dir: string, onError: OnError) {
  const { notify } = await import("../notify.ts");
  const onDecision = ({ reasons }: Decision) => {
    for (const { code, message } of reasons) if (code === "notification_failed") onError(message);
  };
  return openNotifier(notifierPlace(dir), notify, { store, onError, onDecision });
}

const hasUnsent = async (
  store: Store,
  dir: string,
  by = Number.MAX_SAFE_INTEGER,
): Promise<boolean> => (await store.due([notifierPlace(dir)], by, 1)).length > 0;

/** Sends them as they fall due. Closing it lets those that are due go out first. */
export async function watchNotifications(store: Store, dir: string, onError: OnError) {
  const notifier = await open(store, dir, onError);
  notifier.watch();
  return {
    async close(): Promise<void> {
      await notifier.tick().catch(onError);
      await notifier.idle();
      await notifier.close();
    },
  };
}

/** For a command that is about to exit. */
export async function sendBeforeExit(store: Store, dir: string, onError: OnError): Promise<void> {
  if (await hasUnsent(store, dir, Date.now()))
    await (await watchNotifications(store, dir, onError)).close();
  await sendInBackground(store, dir, onError);
}

/** Starts a sender if anything is unsent, as after a kill or a restart of the machine. */
export async function sendInBackground(store: Store, dir: string, onError: OnError): Promise<void> {
  if (!(await hasUnsent(store, dir)) || isSenderRunning(dir)) return;
  (await import("./detach.ts")).startDetached([NOTIFY_FLAG, dir], onError);
}

const senderFile = (dir: string) =>
  stateFile<DriverProcess>(`senders/${sha256(storeUrl() + dir).slice(0, 16)}`);

function isSenderRunning(dir: string): boolean {
  const sender = senderFile(dir).read();
  return !!sender && isRunning(sender);
}

/** The sender in the background. It ends once all is sent, or another has taken its place. */
export async function sendUntilDone(store: Store, dir: string, onError: OnError): Promise<void> {
  senderFile(dir).write(thisProcess());
  const notifier = await open(store, dir, onError);
  const isSender = () => senderFile(dir).read()?.pid === process.pid;
  do {
    await notifier.tick();
    await sleep(POLL_MS);
  } while (isSender() && (await hasUnsent(store, dir)));
  await notifier.idle();
  await notifier.close();
  if (!isSender()) return;
  senderFile(dir).remove();
  // A hook that has just seen this sender running has started none.
  await sendInBackground(store, dir, onError);
}
