import { BadInput } from "../errors.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { printable, printEvidence, printJson, warn, withProgress } from "../terminal/output.ts";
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
  const checks = await projectChecks();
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
