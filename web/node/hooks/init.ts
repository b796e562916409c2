import { realpathSync } from "node:fs";
import type { Check, Evidence } from "../../../pkg/types.js";
import { BadInput } from "../errors.ts";
import { describeLeftOut } from "../terminal/checks.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { printable, printEvidence, printJson, warn, withProgress } from "../terminal/output.ts";
import { toRaw } from "../tree/paths.ts";
import { findRepository } from "../tree/repository.ts";
import { askGit } from "../worktrees/git.ts";
import { allow } from "./allowed.ts";
import { recordBaseline } from "./baseline.ts";
import { projectChecks } from "./checks.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName, isClientName } from "./clients.ts";
import { forgetCopy, PATH_KEY, recordThisCopy, type Scope } from "./command.ts";
import { isProjectFolder, rootOf } from "./folders.ts";
import {
  type HookFile,
  hooksFor,
  isAtHome,
  settingsOf,
  stepsByHand,
  stopAmong,
  switchedOff,
} from "./setup.ts";
import { trialFault } from "./trial.ts";

const SLOW_SECONDS = 60;

export async function init(
  client: string,
  { user, remove, json = false }: { user?: boolean; remove?: boolean; json?: boolean },
): Promise<number> {
  if (!isClientName(client)) {
    const known = CLIENT_NAMES.join(", ");
    throw new BadInput(`${JSON.stringify(client)} is not a client; choose one of ${known}`);
  }
  const scope = user || isAtHome(client) ? "user" : "project";
  return remove ? uninstall(client, scope, json) : install(client, scope, json);
}

async function uninstall(client: ClientName, scope: Scope, json: boolean): Promise<number> {
  const settings = settingsOf(client, scope);
  const file = settings.path;
  const changed = settings.set([]);
  if (changed) settings.save();
  if (changed && scope === "project" && !(await hasHooksLeft())) await forgetCopy();
  if (json) printJson({ file, changed });
  else console.log(changed ? `Removed the hooks from ${file}.` : `${file} has no hooks of ours.`);
  return EXIT.ok;
}

/** Anywhere in the repository, since its folders share the record of where Afterturn is. */
async function hasHooksLeft(): Promise<boolean> {
  const files = CLIENT_NAMES.map((name) => `:(top,glob)**/${CLIENTS[name].settingsFile}`);
  const search = ["grep", "-q", "--untracked", "--no-exclude-standard", "-F", PATH_KEY];
  return (await askGit(".", [...search, "--", ...files])) !== undefined;
}

/** Gives the fault, and changes nothing, if the hook does not work. */
async function saveIfWorking(
  client: ClientName,
  scope: Scope,
  settings: HookFile,
  changed: boolean,
) {
  const undo = scope === "project" ? await recordThisCopy() : undefined;
  const command = stopAmong(client, settings.hooks())?.command ?? "";
  const fault = switchedOff(settings) ?? (await trialFault(client, command));
  if (fault) await undo?.();
  else if (changed) settings.save();
  return fault;
}

async function install(client: ClientName, scope: Scope, json: boolean): Promise<number> {
  const settings = settingsOf(client, scope);
  const file = settings.path;
  // A project's settings make this folder the project.
  const root = scope === "user" ? rootOf(CLIENTS[client].settingsFile, ".") : realpathSync(".");
  const isProject = scope === "project" || isProjectFolder(root);
  // If git refuses the folder, no hook can work in it.
  await findRepository(toRaw(root));
  const { verification_commands: checks = [], left_out = [] } = isProject
    ? await projectChecks(root)
    : {};
  const changed = settings.set(await hooksFor(client, scope, checks, settings.hooks()));
  const fault = await saveIfWorking(client, scope, settings, changed);
  if (fault) {
    warn(`nothing was changed, because the hook does not work: ${fault}`);
    return EXIT.failed;
  }
  if (isProject) allow(root);
  if (!json)
    console.log(changed ? `Added the hooks to ${file}.` : `${file} has the hooks already.`);

  // After the settings, which are part of the work tree that it records.
  onInterrupt(() => {
    warn("interrupted before the baseline was recorded; run this again");
    process.exit(EXIT.needsPerson);
  });
  const verdict =
    scope === "project" || checks.length > 0 ? await recordBaseline(root, withProgress) : undefined;
  const evidence = verdict?.evidence ?? [];
  const steps = stepsByHand(client, settings);
  if (verdict?.cause)
    steps.unshift(`Give it checks that run, in afterturn.yaml. ${verdict.summary}`);
  steps.push(
    ...left_out.map((one) => `If you want it, name it in afterturn.yaml: ${describeLeftOut(one)}.`),
  );
  steps.push(...evidence.flatMap((result) => adviceOnSlow(result, checks) ?? []));
  if (scope === "user") {
    const here = isProject ? `${root} is allowed. ` : "";
    steps.push(`${here}Run "afterturn allow" in each other project whose checks may run.`);
  }

  if (json) {
    const found = evidence.map(({ command, reading }) => ({
      command,
      outcome: reading.outcome,
    }));
    printJson({ file, changed, checks: found, steps });
  } else {
    if (evidence.length > 0) console.log("\nThe checks, recorded as the baseline:");
    if (verdict) printEvidence(verdict);
    console.log(`\nStill to do:\n${steps.map((step) => `  - ${printable(step)}`).join("\n")}`);
  }
  return EXIT.ok;
}

function adviceOnSlow({ command, dir, reading }: Evidence, checks: Check[]): string | undefined {
  const seconds = Math.round((reading.duration_ms ?? 0) / 1000);
  const check = checks.find((one) => one.command === command && one.dir === dir);
  if (seconds <= SLOW_SECONDS || !check || check.background) return undefined;
  const entry = JSON.stringify({ command, dir: dir || undefined, background: true });
  const others = check.source && checks.length > 1 ? " Then list the other checks there too." : "";
  return `${command} took ${seconds} s, which each stop would wait for. To run it afterwards, give it "background: true" under "checks" in afterturn.yaml: ${entry}.${others}`;
}
