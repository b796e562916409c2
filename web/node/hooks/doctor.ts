import type { Check } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import { describeCheck, describeLeftOut, HOW_TO_NAME_CHECKS } from "../terminal/checks.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printable, printJson } from "../terminal/output.ts";
import { isAllowed } from "./allowed.ts";
import { projectChecks } from "./checks.ts";
import { CLIENT_NAMES, CLIENTS, type ClientName } from "./clients.ts";
import type { Scope } from "./command.ts";
import { lastFault } from "./faults.ts";
import { rootOf } from "./folders.ts";
import type { Hook } from "./settings.ts";
import { hooksFor, isAtHome, settingsOf, stepsByHand, stopAmong, switchedOff } from "./setup.ts";
import { trialFault } from "./trial.ts";

interface Finding {
  subject: string;
  ok: boolean;
  message: string;
  /** What only the user can see to. */
  steps?: string[];
}

export async function doctor(options: { json?: boolean }): Promise<number> {
  let checks: Check[] = [];
  const findings = await examine("checks", async () => {
    const { verification_commands, left_out = [] } = await projectChecks();
    checks = verification_commands;
    const lines = [...checks.map((one) => describeCheck(one)), ...left_out.map(describeLeftOut)];
    if (checks.length > 0)
      return { message: lines.join(`\n${" ".repeat("PASS checks: ".length)}`) };
    throw new Error(["none was found.", ...lines, HOW_TO_NAME_CHECKS].join("\n"));
  });
  for (const name of CLIENT_NAMES) {
    const own = isAtHome(name) ? [] : await examine(name, () => client(name, "project", checks));
    findings.push(
      ...(own.length > 0 ? own : await examine(name, () => client(name, "user", checks))),
    );
  }
  if (findings.length === 1) {
    const message = `none in this folder; run "afterturn init ${CLIENT_NAMES.join("|")}"`;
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

async function client(name: ClientName, scope: Scope, checks: Check[]): Promise<Report> {
  const settings = settingsOf(name, scope);
  const present = settings.hooks();
  if (present.length === 0) return undefined;
  const again = `run "afterturn init ${name}${scope === "user" ? " --user" : ""}"`;
  const wanted = await hooksFor(name, scope, checks, present);
  const stop = stopAmong(name, present);
  // The first release did not ask for the start of a session, and does without it.
  const isMissing = ({ event }: Hook) =>
    CLIENTS[name].events[event]?.means !== "start" && !present.some((hook) => hook.event === event);
  if (!stop || wanted.some(isMissing) || stop.timeout !== stopAmong(name, wanted)?.timeout) {
    throw new Error(`${settings.path} lacks a hook or gives the checks too little time; ${again}`);
  }
  const switchOff = switchedOff(settings);
  if (switchOff) throw new Error(switchOff);
  const fault = await trialFault(name, stop.command);
  if (fault) throw new Error(`${fault}; see to that, or ${again}`);
  if (scope === "user" && !isAllowed(rootOf(CLIENTS[name].settingsFile, "."))) {
    throw new Error(
      `${settings.path} has the hooks, but this folder is not allowed; run "afterturn allow"`,
    );
  }
  const message = `the hooks in ${settings.path} run and store their state`;
  const steps = stepsByHand(name, settings);
  return {
    message: settings.set(wanted) ? `${message}; to bring them up to date, ${again}` : message,
    steps,
  };
}
