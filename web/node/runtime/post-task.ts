import { realpath } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { chatLog } from "../../host/chat-log.ts";
import { type PostTaskCallbacks, postTaskState } from "../../host/post-task.ts";
import type { Store } from "../../host/store.ts";
import { readText } from "../checks/local-project.ts";
import { redact } from "../processes/secrets.ts";
import { backlogFile } from "../stores/backlog-file.ts";
import { ifReachable } from "../tree/files.ts";

/** The chat, the files and the backlog, for the project in `root`. */
export function projectCallbacks(store: Store, root: string): PostTaskCallbacks {
  const chat = chatLog(store);
  return {
    ...backlogFile(),
    chat: chat.read,
    readFile: ({ path }) => readVisible(root, path),
    async deliverAnswer({ id, answer }) {
      const { project, task } = (await postTaskState(store, id))?.result ?? {};
      await chat.append(project, `${id} task`, `User: ${task}`);
      await chat.append(project, `${id} answer`, `Agent: ${answer}`);
    },
  };
}

/** The core refuses a path that leaves the project or is hidden. A link must not get round that. */
async function readVisible(root: string, path: string): Promise<string | null> {
  const file = await ifReachable(realpath(join(root, path)));
  if (!file) return null;
  const steps = relative(await realpath(root), file).split(sep);
  const text = steps.some((step) => step.startsWith(".")) ? null : await readText(file);
  return text && redact(text);
}
