// Who sends this machine's notifications. A command that stays up watches for them. One that ends
// tries them once, and leaves the rest to a sender in the background, which a hook does at once.
import { setTimeout as sleep } from "node:timers/promises";
import type { DriverProcess } from "../../../pkg/types.js";
import type { Decision } from "../../host/decision.ts";
import { openNotifier } from "../../host/notifier.ts";
import type { Store } from "../../host/store.ts";
import { stateFile } from "../state-file.ts";
import { sha256 } from "../tree/snapshot.ts";
import { isRunning, thisProcess } from "./liveness.ts";
import { notifierPlace } from "./machine.ts";
import { storeUrl } from "./store-choice.ts";

/** `afterturn hook --notify` is the sender in the background. No client calls it. */
export const NOTIFY_FLAG = "--notify";
const POLL_MS = 1_000;

type OnError = (error: unknown) => void;

async function open(store: Store, onError: OnError) {
  const { notify } = await import("../notify.ts");
  const onDecision = ({ reasons }: Decision) => {
    for (const { code, message } of reasons) if (code === "notification_failed") onError(message);
  };
  return openNotifier(notifierPlace(), notify, { store, onError, onDecision });
}

const hasUnsent = async (store: Store, by = Number.MAX_SAFE_INTEGER): Promise<boolean> =>
  (await store.due([notifierPlace()], by, 1)).length > 0;

/** Sends them as they fall due. Closing it lets those that are due go out first. */
export async function watchNotifications(store: Store, onError: OnError) {
  const notifier = await open(store, onError);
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
export async function sendBeforeExit(store: Store, onError: OnError): Promise<void> {
  if (await hasUnsent(store, Date.now())) await (await watchNotifications(store, onError)).close();
  await sendInBackground(store, onError);
}

/** Starts a sender if anything is unsent, as after a kill or a restart of the machine. */
export async function sendInBackground(store: Store, onError: OnError): Promise<void> {
  if (!(await hasUnsent(store)) || isSenderRunning()) return;
  (await import("./detach.ts")).startDetached([NOTIFY_FLAG], onError);
}

const senderFile = () => stateFile<DriverProcess>(`senders/${sha256(storeUrl()).slice(0, 16)}`);

function isSenderRunning(): boolean {
  const sender = senderFile().read();
  return !!sender && isRunning(sender);
}

/** The sender in the background. It ends once all is sent, or another has taken its place. */
export async function sendUntilDone(store: Store, onError: OnError): Promise<void> {
  senderFile().write(thisProcess());
  const notifier = await open(store, onError);
  const isSender = () => senderFile().read()?.pid === process.pid;
  do {
    await notifier.tick();
    await sleep(POLL_MS);
  } while (isSender() && (await hasUnsent(store)));
  await notifier.idle();
  await notifier.close();
  if (!isSender()) return;
  senderFile().remove();
  // A hook that has just seen this sender running has started none.
  await sendInBackground(store, onError);
}
