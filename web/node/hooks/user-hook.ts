// A hook in the user's settings runs in every folder, and acts only in some.
import { printable } from "../terminal/output.ts";
import { isAllowed, isKnown } from "./allowed.ts";
import { projectChecks } from "./checks.ts";
import type { Reply } from "./clients/client.ts";
import type { Conversation } from "./conversation.ts";
import { hasAnyCopyDecided } from "./copies.ts";
import { hookFile } from "./files.ts";
import { toPerson } from "./notices.ts";
import type { Continuation, ConversationEvent } from "./payload.ts";
import { spooled } from "./spool.ts";

/** Gives the reply if the hook is not to act. Finding out runs nothing of the project's. */
export async function standAside(
  session: string,
  { id, root }: Conversation,
  { type }: ConversationEvent | Continuation,
  isUnderWay: boolean,
): Promise<Reply | undefined> {
  // A policy that cannot be read is someone's attempt at naming checks.
  const hasChecks = () =>
    projectChecks(root).then(
      ({ verification_commands }) => verification_commands.length > 0,
      () => true,
    );
  const mayRun = isAllowed(root);
  if (mayRun && (isUnderWay || (await hasChecks()))) return undefined;

  for (const call of spooled(id)) if (call.isUserHook) call.remove();
  // Where the project's own hook runs, the checks do too.
  const isNews = type === "hook_stop" && !mayRun && !isKnown(root) && !hasAnyCopyDecided(session);
  const told = hookFile<true>("told", session);
  if (!isNews || told.read() || !(await hasChecks())) return {};
  told.write(true);
  return toPerson([
    `The checks in ${printable(root)} were not run, since that folder is not allowed. If you trust its code, run "afterturn allow" there. To hear no more of this, run "afterturn allow --remove".`,
  ]);
}
