import type { Check } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import { describeCheck, describeLeftOut, HOW_TO_NAME_CHECKS } from "../terminal/checks.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printable, printJson } from "../terminal/output.ts";
import { CLIENTS, type ClientName } from "./clients.ts";
import { lastFault } from "./faults.ts";
import {
  hooksFor,
  projectChecks,
  settingsOf,
  stepsByHand,
  switchedOff,
  trialFault,
} from "./setup.ts";

interface Finding {
  subject: string;
  ok: boolean;
  message: string;
  /** What only the user can see to. */
  steps?: string[];
}

export async function doctor(options: { json?: boolean }): Promise<number> {
  const names = Object.keys(CLIENTS) as ClientName[];
  let checks: Check[] = [];
  const findings = await examine("checks", async () => {
    const { verification_commands, left_out = [] } = await projectChecks();
    checks = verification_commands;
    const lines = [...checks.map((one) => describeCheck(one)), ...left_out.map(describeLeftOut)];
    if (checks.length > 0)
      return { message: lines.join(`\n${" ".repeat("PASS checks: ".length)}`) };
    throw new Error(["none was found.", ...lines, HOW_TO_NAME_CHECKS].join("\n"));
  });
  for (const name of names) findings.push(...(await examine(name, () => client(name, checks))));
  if (findings.length === 1) {
    const message = `none in this folder; run "afterturn init ${names.join("|")}"`;
    findings.push({ subject: "hooks", ok: false, message });
  }

  const ok = findings.every((finding) => finding.ok);
  const fault = lastFault();
  if (options.json) {
    printJson({ ok, findings, last_fault: fault ?? null });
  } else {
    for (const { subject, ok, message, steps = [] } of findings) {
      const mark = ok ? paint("green", "PASS") : paint("red", "FAIL");
      console.log(`${mark} ${subject}: ${printable(message)}`);
      for (const step of steps) console.log(`     Not checked: ${step}`);
    }
    const when = fault && new Date(fault.at).toLocaleString();
    console.log(
      fault ? `Last fault, ${when}: ${printable(fault.cause)}` : "No hook has had a fault.",
    );
  }
  return ok ? EXIT.ok : EXIT.failed;
}

type Report = Pick<Finding, "message" | "steps"> | undefined;

async function examine(subject: string, look: () => Promise<Report>): Promise<Finding[]> {
  try {
    const report = await look();
    return report ? [{ subject, ok: true, ...report }] : [];
  } catch (error) {
    return [{ subject, ok: false, message: messageOf(error) }];
  }
}

async function client(name: ClientName, checks: Check[]): Promise<Report> {
  const settings = settingsOf(name);
  const present = settings.hooks();
  if (present.length === 0) return undefined;
  if (settings.set(hooksFor(name, checks, present))) {
    throw new Error(
      `${settings.path} lacks a hook, names another copy of Afterturn or gives the checks too little time; run "afterturn init ${name}"`,
    );
  }
  const fault = switchedOff(settings) ?? (await trialFault(name));
  if (fault) throw new Error(fault);
  const message = `the hooks in ${settings.path} run and store their state`;
  return { message, steps: stepsByHand(name, settings) };
}
