import { readFile } from "node:fs/promises";
import type { Decision, Replayed } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import { exportJournal, replay } from "../../host/journal.ts";
import { finalStatus, outcomeOfReplay } from "../../host/wording.ts";
import { BadInput } from "../errors.ts";
import { readPolicy } from "../runtime/policy.ts";
import { keyOf } from "../runtime/store.ts";
import { withWorkstream } from "../runtime/summaries.ts";
import { EXIT } from "../terminal/exit.ts";
import { paint, printJson } from "../terminal/output.ts";
import { counted, sentences } from "../terminal/wording.ts";

export function exportCommand(id: string): Promise<number> {
  return withWorkstream(id, async (store) => {
    for await (const line of exportJournal(store, keyOf(id))) {
      const failure = await new Promise((written) => process.stdout.write(`${line}\n`, written));
      // Whether that fails the command is decided at its exit.
      if (failure) break;
    }
    return EXIT.ok;
  });
}

export async function replayCommand(
  path: string,
  options: { policy?: string; json?: boolean },
): Promise<number> {
  const policy = options.policy === undefined ? undefined : await readPolicy(options.policy);
  const lines = await readLines(path);
  const entries = lines.flatMap((text, index) => (text.trim() ? [{ text, line: index + 1 }] : []));
  if (entries.length === 0) throw new BadInput(`${path} holds no journal entries`);

  const differences: Replayed[] = [];
  let decisions = 0;
  let last: Replayed | undefined;
  try {
    for await (const replayed of replay(lines, policy)) {
      decisions += 1;
      last = replayed;
      if (replayed.differs) differences.push(replayed);
    }
  } catch (error) {
    throw new BadInput(`${path}, line ${entries[decisions]?.line}: ${messageOf(error)}`);
  }

  if (options.json) {
    printJson({ entries: entries.length, decisions, differences });
  } else {
    differences.forEach(printDifference);
    const share = `${decisions} of ${counted(entries.length, "decision")}`;
    console.log(`Replayed ${share}: ${differences.length || "none"} came out differently.`);
    if (last && differences.length > 0) {
      console.log(outcomeOfReplay(last, finalStatus(lines)));
    }
  }
  return differences.length === 0 ? EXIT.ok : EXIT.failed;
}

async function readLines(path: string): Promise<string[]> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path)).split(/\r\n?|\n/);
  } catch (error) {
    throw new BadInput(`${path}: ${messageOf(error)}`);
  }
}

function printDifference({ seq, recorded, replayed, ends }: Replayed): void {
  const said = ({ status, reasons }: Decision) => `${status}: ${sentences(reasons)}`;
  console.log(paint("bold", `Decision ${seq}`));
  console.log(`  was  ${said(recorded)}`);
  if (replayed) {
    const same = said(replayed) === said(recorded);
    console.log(
      `  now  ${same ? "the same, but with other details; --json shows them" : said(replayed)}`,
    );
  }
  if (ends) console.log(paint("yellow", `The recorded facts stop being enough here: ${ends}.`));
}
