// The processes that a hook leaves behind: background checks, and the sender of notifications.
import { messageOf } from "../../host/errors.ts";
import { viewOf } from "../../host/views.ts";
import { NOTIFY_FLAG } from "../runtime/flags.ts";
import { sendInBackground, sendUntilDone } from "../runtime/notifications.ts";
import { keyOf } from "../runtime/store.ts";
import { openCore } from "./decide.ts";
import { recordFault } from "./faults.ts";

/** No one reads its output, so a fault is left for `doctor`. Its record then reads as abandoned. */
export async function detached(flag: string, subject: string): Promise<never> {
  const onFault = (error: unknown) => void recordFault(undefined, messageOf(error));
  try {
    const store = await openCore();
    if (flag === NOTIFY_FLAG) await sendUntilDone(store, subject, onFault);
    else {
      await (await import("./background.ts")).runInBackground(store, subject, onFault);
      const { cwd } = (await viewOf(store, "workstream", keyOf(subject))) ?? {};
      if (cwd) await sendInBackground(store, cwd, onFault);
    }
    await store.close();
  } catch (error) {
    onFault(error);
  }
  process.exit(0);
}
