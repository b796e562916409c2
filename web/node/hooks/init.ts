import { resolve } from "node:path";
import type { Check, Evidence } from "../../../pkg/types.js";
import { BadInput } from "../errors.ts";
import { describeLeftOut } from "../terminal/checks.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { printable, printEvidence, printJson, warn, withProgress } from "../terminal/output.ts";
import { toRaw } from "../tree/paths.ts";
import { findRepository } from "../tree/repository.ts";
import { recordBaseline } from "./baseline.ts";
import { CLIENTS, type ClientName, isClientName } from "./clients.ts";
import {
  hooksFor,
  projectChecks,
  settingsOf,
  stepsByHand,
  switchedOff,
  trialFault,
} from "./setup.ts";

const SLOW_SECONDS = 60;

export async function init(
  client: string,
  options: { remove?: boolean; json?: boolean },
): Promise<number> {
  if (!isClientName(client)) {
    const known = Object.keys(CLIENTS).join(", ");
    throw new BadInput(`${JSON.stringify(client)} is not a client; choose one of ${known}`);
  }
  return options.remove ? uninstall(client, options.json) : await install(client, options.json);
}

function uninstall(client: ClientName, json = false): number {
  const settings = settingsOf(client);
  const file = settings.path;
  const changed = settings.set([]);
  if (changed) settings.save();
  if (json) printJson({ file, changed });
  else console.log(changed ? `Removed the hooks from ${file}.` : `${file} has no hooks of ours.`);
  return EXIT.ok;
}

async function install(client: ClientName, json = false): Promise<number> {
  const settings = settingsOf(client);
  const file = settings.path;
  // If git refuses the folder, no hook can work in it.
  await findRepository(toRaw(resolve(".")));
  const { verification_commands: checks, left_out = [] } = await projectChecks();
  const changed = settings.set(hooksFor(client, checks, settings.hooks()));
  const fault = switchedOff(settings) ?? (await trialFault(client));
  if (fault) {
    warn(`nothing was changed, because the hook does not work: ${fault}`);
    return EXIT.failed;
  }
  if (changed) settings.save();
  if (!json)
    console.log(changed ? `Added the hooks to ${file}.` : `${file} has the hooks already.`);

  // After the settings, which are part of the work tree that it records.
  onInterrupt(() => {
    warn("interrupted before the baseline was recorded; run this again");
    process.exit(EXIT.needsPerson);
  });
  const verdict = await recordBaseline(".", withProgress);
  const steps = stepsByHand(client, settings);
  if (verdict.cause)
    steps.unshift(`Give it checks that run, in afterturn.yaml. ${verdict.summary}`);
  steps.push(
    ...left_out.map((one) => `If you want it, name it in afterturn.yaml: ${describeLeftOut(one)}.`),
  );
  steps.push(...verdict.evidence.flatMap((result) => adviceOnSlow(result, checks) ?? []));
  steps.push(`${file} names a path on this machine. On another, run this command again.`);

  if (json) {
    const found = verdict.evidence.map(({ command, reading }) => ({
      command,
      outcome: reading.outcome,
    }));
    printJson({ file, changed, checks: found, steps });
  } else {
    if (verdict.evidence.length > 0) console.log("\nThe checks, recorded as the baseline:");
    printEvidence(verdict);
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
