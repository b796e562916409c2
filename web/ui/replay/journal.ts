import { core, loadCore } from "../../host/core.ts";
import { checkPolicy } from "../../host/decider.ts";
import { messageOf } from "../../host/errors.ts";
import { replay } from "../../host/journal.ts";
import { parseYaml } from "../../host/policy-yaml.ts";
import type { JournalLine, Policy, Replayed } from "../../host/types.ts";

/** Four times what a store keeps of one journal. */
const MAX_MEGABYTES = 64;
const ENTRIES_BETWEEN_PAINTS = 200;

export interface Journal {
  /** A file's name, or a workstream's id. */
  name: string;
  /** One for each entry. */
  lines: string[];
  /** As recorded at the first entry. */
  policy: Policy;
  /** What applies where that is silent. */
  defaults: Policy;
  /** Its replay under the recorded policy. The module has vouched for these entries only. */
  steps: Replayed[];
}

export async function linesOf(file: File): Promise<string[]> {
  if (file.size > MAX_MEGABYTES << 20) {
    throw new Error(`${file.name} is over ${MAX_MEGABYTES} MB, which no journal is`);
  }
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).split(/\r\n?|\n/);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text`);
  }
}

/** Throws, naming the line at fault, unless these are the lines of an exported journal. */
export async function openJournal(name: string, source: string[]): Promise<Journal> {
  const numbers = source.flatMap((line, index) => (line.trim() ? [index + 1] : []));
  const lines = source.map((line) => line.trim()).filter(Boolean);
  if (lines.length === 0) throw new Error(`${name} holds no journal entries`);

  // A module that will not load is no fault of line 1.
  await loadCore();
  const steps: Replayed[] = [];
  try {
    for await (const step of paced(replay(lines))) steps.push(step);
  } catch (error) {
    throw new Error(`${name}, line ${numbers[steps.length]}: ${messageOf(error)}`);
  }
  const { policy = {}, host } = entryAt(lines, 0).checkpoint?.setup ?? {};
  const defaults = core(({ policy_defaults }) => policy_defaults(Boolean(host?.hooked)));
  return { name, lines, steps, policy, defaults };
}

export async function replayUnder(journal: Journal, yaml: string, signal: AbortSignal) {
  const edited = parseYaml(yaml) ?? {};
  await checkPolicy(edited);
  const steps: Replayed[] = [];
  for await (const step of paced(replay(journal.lines, changesTo(journal.policy, edited)))) {
    signal.throwIfAborted();
    steps.push(step);
  }
  return steps;
}

/** Only the edited sections, so that the others follow the journal where it changes policy. */
function changesTo(recorded: Policy, edited: Policy): Policy {
  const emptied = Object.keys(recorded).map((key) => [key, key === "checks" ? null : {}]);
  const changed = Object.entries({ ...Object.fromEntries(emptied), ...edited }).filter(
    ([key, section]) => JSON.stringify(section) !== JSON.stringify(recorded[key as keyof Policy]),
  );
  return Object.fromEntries(changed);
}

export const entryAt = (lines: string[], index: number): JournalLine =>
  JSON.parse(lines[index] as string);

async function* paced(steps: AsyncIterable<Replayed>) {
  let count = 0;
  for await (const step of steps) {
    yield step;
    if (++count % ENTRIES_BETWEEN_PAINTS === 0) await new Promise((resume) => setTimeout(resume));
  }
}
