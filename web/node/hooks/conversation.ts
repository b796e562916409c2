// Commits one event to a conversation's workstream.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { HostTraits, Input, Policy } from "../../../pkg/types.js";
import { type Callbacks, Decider } from "../../host/decider.ts";
import { decisionOf } from "../../host/decision.ts";
import { projectFacts } from "../../host/project.ts";
import { Records } from "../../host/records.ts";
import type { Store } from "../../host/store.ts";
import { contentsIn } from "../../host/views.ts";
import type { LocalProject } from "../checks/local-project.ts";
import { keyOf } from "../runtime/store.ts";
import type { Client } from "./clients.ts";
import type { ConversationEvent } from "./payload.ts";

/** Codex ignores a reply that has any other key. */
export interface Reply {
  decision?: "block";
  reason?: string;
  systemMessage?: string;
}

export interface Conversation {
  id: string;
  client: Client;
  /** Where the agent is now. */
  cwd: string;
  /** For a fault that does not keep the event from being decided. */
  onFault(error: unknown): void;
}

/** The core reads no fact for an event from here, and decides it with the stored setup. */
const ELSEWHERE = "caller:hook";

export async function report(
  store: Store,
  conversation: Conversation,
  event: ConversationEvent,
): Promise<Reply> {
  const { id } = conversation;
  const stored = (await store.load(keyOf(id)))?.state;
  if (!stored && ["interrupt", "hook_error", "hook_end"].includes(event.type)) return {};
  const contents = stored ? contentsIn<{ phase: unknown; pinning: unknown }>(stored) : undefined;
  const root = contents?.setup.host?.cwd ?? rootOf(conversation);
  const traits: HostTraits = { hooked: true, cwd: root };
  const deciderAt = (place: string, callbacks: Callbacks = {}, policy?: Policy) =>
    Decider.create({ kind: "workstream", callbacks, traits }, { place, policy });
  const input: Input = { type: "event", event };
  if (event.type !== "hook_prompt" && event.type !== "hook_stop") {
    await new Records(store, await deciderAt(ELSEWHERE)).submit(id, input);
    return {};
  }

  // The agent could have edited the policy file, so it is read only at a person's word.
  let policy = contents?.setup.policy;
  let systemMessage: string | undefined;
  if (!contents || contents.state.phase === "new" || contents.state.pinning === "repin") {
    policy = await currentPolicy(root);
  } else if (event.type === "hook_prompt") {
    const trial = decisionOf(id, await (await deciderAt(ELSEWHERE)).decide(id, stored, input));
    const says = (code: string) => trial.reasons.some((reason) => reason.code === code);
    try {
      if (says("task_started")) policy = await currentPolicy(root);
      else if (says("human_message")) {
        const { pinned, pinWarning } = await import("../runtime/pinning.ts");
        const current = await currentPolicy(root);
        const warning = pinWarning(current, policy);
        systemMessage = warning && `Afterturn: ${warning} Run: afterturn resume ${id} --repin`;
        policy = pinned(current, policy);
      }
    } catch (error) {
      conversation.onFault(error);
    }
  }

  const project = lazyProject(root);
  const lastRun = async () => (await import("./last-run.ts")).lastRunOf(root).read();
  // A place for each conversation, or one hook would run another's checks.
  const place = `${ELSEWHERE}-${id}`;
  const decider = await deciderAt(place, { ...projectFacts(project), lastRun }, policy);
  if (event.type === "hook_prompt") {
    await new Records(store, decider).submit(id, { ...input, adopt: true });
    return { systemMessage };
  }
  const { answerStop } = await import("./stop.ts");
  const hasPolicyChanged = async () => {
    const { pinWarning } = await import("../runtime/pinning.ts");
    return pinWarning(await currentPolicy(root), policy) !== undefined;
  };
  return answerStop({ ...conversation, root, store, decider, project, hasPolicyChanged }, event);
}

const currentPolicy = async (root: string): Promise<Policy> =>
  (await import("../runtime/policy.ts")).localPolicy(root, undefined);

/** The nearest folder that has the hooks, a policy or a repository. */
function rootOf({ client, cwd }: Conversation): string {
  const start = realpathSync(cwd);
  const marks = [client.settingsFile, "afterturn.yaml", "afterturn.yml", ".git"];
  // The settings in a home folder are every project's.
  for (let dir = start; dir !== homedir() && dir !== dirname(dir); dir = dirname(dir)) {
    if (marks.some((mark) => existsSync(join(dir, mark)))) return dir;
  }
  return start;
}

/** Most stops never look at the project, and so need none of the code that does. */
function lazyProject(root: string): LocalProject {
  let loading: Promise<LocalProject> | undefined;
  const load = () => {
    loading ??= import("../checks/local-project.ts").then(({ localProject }) => localProject(root));
    return loading;
  };
  return {
    runCheck: async (run) => (await load()).runCheck(run),
    readFile: async (args) => (await load()).readFile(args),
    exists: async (args) => (await load()).exists(args),
    fingerprint: async (args) => (await load()).fingerprint(args),
    changes: async (args) => (await load()).changes(args),
    endProcess: async (group) => (await load()).endProcess(group),
  };
}
