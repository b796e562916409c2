import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "yaml";
import type { KanbanPolicy, NewCard } from "../../../pkg/types.js";
import { messageOf } from "../../host/errors.ts";
import type { Boards } from "../../host/supervisor/boards.ts";
import { type Log, logToConsole, newsOnly } from "../../host/supervisor/log.ts";
import type { SupervisorOptions } from "../../host/supervisor/supervisor.ts";
import { runProcess } from "../processes/run.ts";
import { boardIdOf } from "../runtime/board/chains.ts";
import { readCards } from "./hermes-cards.ts";

/** Hermes's own rule, which also leaves out `_archived`. */
const SLUG = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** What `createSupervisor` needs for the Hermes installation in `dir`. */
export function hermes(
  dir: string,
  log: Log = logToConsole,
): Pick<SupervisorOptions, "boards" | "settings" | "scope" | "log"> {
  const home = realpathSync(dir);
  const root = resolve(process.env.HERMES_KANBAN_HOME?.trim() || home);
  const config = join(home, "config.yaml");
  const logOnce = newsOnly(log);
  return {
    log,
    boards: hermesBoards(home, root),
    // A path may be longer than a key, and another machine may have the same.
    scope: `hermes-${boardIdOf(root)}`,
    settings() {
      try {
        const kanban = readKanban(config);
        logOnce([]);
        return kanban;
      } catch (error) {
        const cause = messageOf(error).split("\n")[0]?.replace(/:$/, "");
        logOnce([`cannot read ${config}, so the defaults apply: ${cause}`]);
        return undefined;
      }
    },
  };
}

function readKanban(file: string): KanbanPolicy | undefined {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  // As Hermes reads it: YAML 1.1, a lone CR ends a line, and a repeated key's last value wins.
  const dialect = { version: "1.1", uniqueKeys: false, logLevel: "error" } as const;
  return parse(text.replace(/\r\n?/g, "\n"), dialect)?.kanban;
}

function hermesBoards(home: string, root: string): Boards {
  const folder = join(root, "kanban", "boards");
  const fileOf = (slug: string) =>
    join(slug === "default" ? root : join(folder, slug), "kanban.db");

  function isArchived(slug: string): boolean {
    try {
      return Boolean(JSON.parse(readFileSync(join(folder, slug, "board.json"), "utf8")).archived);
    } catch {
      // Hermes, too, takes a board without a readable description for a live one.
      return false;
    }
  }

  /** Hermes exits with 0 after most failures, but then prints nothing on standard output. */
  async function kanban(board: string, args: string[], signal: AbortSignal): Promise<void> {
    let answered = false;
    const complaints: Uint8Array[] = [];
    const { exit_code } = await runProcess({
      command: ["hermes", "kanban", `--board=${board}`, ...args],
      cwd: home,
      // HERMES_KANBAN_DB would override even --board.
      env: { HERMES_HOME: home, HERMES_KANBAN_HOME: root, HERMES_KANBAN_DB: undefined },
      signal,
      onOutput(stream, bytes) {
        if (stream === "stdout") answered = true;
        else complaints.push(bytes);
      },
    });
    if (exit_code === 0 && answered) return;
    const complaint = Buffer.concat(complaints).toString().trim().split("\n").at(-1);
    throw new Error(`hermes: ${complaint || `no answer, and exit code ${exit_code}`}`);
  }

  // No `block`: Hermes cannot block a finished card, yet comments on each attempt.
  return {
    list: () =>
      ["default", ...(existsSync(folder) ? readdirSync(folder).sort() : [])]
        .filter((slug) => SLUG.test(slug) && existsSync(fileOf(slug)))
        .map((slug) => ({ slug, archived: isArchived(slug) })),
    cards: (board) => readCards(fileOf(board)),
    create: (board, card, signal) =>
      kanban(board, ["create", "--json", ...flagsOf(card), "--", card.title], signal),
    comment: (board, cardId, body, signal) =>
      kanban(board, ["comment", "--author=supervisor", "--", cardId, body], signal),
  };
}

function flagsOf(card: NewCard): string[] {
  const { workspace_kind: kind, workspace_path: path } = card;
  const flags = {
    body: card.body,
    assignee: card.assignee,
    parent: card.stamp.parent,
    "idempotency-key": card.key,
    "created-by": "supervisor",
    tenant: card.tenant,
    workspace: kind && (path ? `${kind}:${path}` : kind),
    // Hermes refuses a branch for any other kind of workspace.
    branch: kind === "worktree" && card.branch,
  };
  return Object.entries(flags).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : []));
}
