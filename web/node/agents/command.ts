import type { TurnEnd } from "../../../pkg/types.js";
import { appended, crashed, type LiveTurn, runAgent, type Show } from "./process.ts";

/** One turn of an agent that reads its prompt on standard input and answers on standard output. */
export async function commandTurn(
  { command, cwd }: { command: string[]; cwd: string },
  turn: LiveTurn,
  show: Show,
): Promise<TurnEnd> {
  const said = { stdout: "", stderr: "" };
  const input = `${turn.message}\n`;
  const exit = await runAgent({ command, cwd, input }, turn, (stream, text) => {
    said[stream] = appended(said[stream], text);
    show(text);
  });
  if (exit.exit_code === 0) return { text: said.stdout };
  const output = said.stderr.trim() || said.stdout.trim();
  return crashed(exit, output.split("\n").at(-1), output);
}
