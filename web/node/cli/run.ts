import { randomBytes } from "node:crypto";
import type { Agents, Launch, WorkstreamEvent } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import { type Agent, agentOf, isPreset, PRESETS } from "../agents/agent.ts";
import { BadInput } from "../errors.ts";
import { readTasks, requireCommand } from "../runtime/agent.ts";
import { localPolicy } from "../runtime/policy.ts";
import { withStore } from "../runtime/store.ts";
import { drive } from "./drive.ts";

export interface RunOptions {
  agent?: string;
  check?: string[];
  allowTestChanges?: string[];
  tasks?: string;
  json?: boolean;
}

export async function run(task: string, command: string[], options: RunOptions): Promise<number> {
  if (!task.trim()) throw new BadInput("the task is empty");
  if (options.agent === undefined && command.length === 0) {
    throw new BadInput('no agent was given; name one with --agent, or put its command after "--"');
  }
  const { agent: name, tasks: task_file, json } = options;
  const flags = { checks: options.check, allow_test_changes: options.allowTestChanges };
  const policy = await localPolicy(".", flags);
  const agent = name === undefined ? { command } : namedAgent(name, policy.agents ?? {}, command);
  // Even a preset counts as forgetful, since any turn may find that its conversation is gone.
  const launch: Launch = { ...agent, ...flags, cwd: process.cwd(), task_file, forgetful: true };
  if (task_file !== undefined) await requireBoxes(launch);
  requireCommand(launch.command, launch.cwd);
  const id = randomBytes(4).toString("hex");
  const event: WorkstreamEvent = { type: "human_message", text: task };
  return withStore((store) => drive({ store, id, launch, policy, event, json }));
}

function namedAgent(name: string, agents: Agents, args: string[]): Agent {
  const entry = Object.hasOwn(agents, name) ? agents[name] : isPreset(name) && name;
  if (!entry) {
    const names = Object.keys({ ...agents, ...PRESETS }).join(", ");
    throw new BadInput(`no agent is named ${JSON.stringify(name)}; choose from ${names}`);
  }
  const agent = agentOf(entry);
  if (!agent.preset && args.length > 0) {
    throw new BadInput(`only a preset takes arguments after "--", and ${name} is a command`);
  }
  return { ...agent, command: [...agent.command, ...args] };
}

async function requireBoxes(launch: Launch): Promise<void> {
  const rows = await readTasks(launch).catch((error) => {
    throw new BadInput(`${launch.task_file}: ${messageOf(error)}`);
  });
  if (!rows) throw new BadInput(`${launch.task_file}: there is no such file`);
  if (rows.length === 0) {
    throw new BadInput(
      `${launch.task_file} has no boxes; write each task as "- [ ] task", in UTF-8`,
    );
  }
}
