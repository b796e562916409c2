import type {
  BoardPlan,
  Card,
  Comment,
  KanbanPolicy,
  LedgerEvent,
  PlanOptions,
  SupervisorSettings,
} from "../../../pkg/types.js";
import { checkText, iterable, plain, reading } from "../bounds.ts";
import { core, Handle, loadCore } from "../core.ts";
import { messageOf } from "../errors.ts";

const MAX_COMMENTS = 1_000_000;

export interface PlanBoardOptions {
  /** Without `supervise_since`, roots that finished before `now` are left alone. */
  kanban?: KanbanPolicy;
  /** Milliseconds since the epoch. */
  now?: number;
}

interface LedgerOptions extends PlanBoardOptions {
  /** For a board that has no baseline, and that commits and reports for its workers. */
  ownBoard?: boolean;
  /** The stored state of the board's ledger record. */
  ledger?: string;
  /** What that ledger has been told but has not stored. */
  unsaved?: LedgerEvent[];
}

export type Plan = Omit<BoardPlan, "found" | "unseen" | "baseline">;

/** Says what should be written to a board that holds `cards`. It stores and does nothing. */
export const planBoard: (cards: Iterable<Card>, options?: PlanBoardOptions) => Promise<Plan> =
  planWithLedger;

/** The same, with what the ledger knows and what it should be told. */
export async function planWithLedger(
  cards: Iterable<Card>,
  given: LedgerOptions = {},
): Promise<BoardPlan> {
  await loadCore();
  const { ledger, options } = reading("invalid_policy", () => {
    const { kanban, now = Date.now(), ownBoard, ledger, unsaved } = given;
    const options: PlanOptions = { kanban, now: Math.floor(now), own_board: ownBoard, unsaved };
    return { ledger, options };
  });
  checkText(ledger ?? "", "invalid_policy", "ledger");
  const plainOptions = plain(options, "invalid_policy", spoilNonFinite);
  const skipped: string[] = [];
  const planner = new Handle(({ Planner }) => new Planner());
  try {
    for (const given of iterable(cards, "invalid_event", "cards")) {
      let card: Card;
      try {
        card = plain(fieldsOf(given), "invalid_event");
      } catch (error) {
        skipped.push(`skipping card "${idOf(given)}": ${messageOf(error)}`);
        continue;
      }
      planner.use((open) => open.add(card));
    }
    const plan = planner.take((open) => open.plan(ledger, plainOptions));
    return { ...plan, warnings: [...plan.warnings, ...skipped] };
  } finally {
    planner.release();
  }
}

/** A host's rows may hold much else, such as bodies and links to other rows. */
const fieldsOf = (card: Card): Card => ({
  id: card.id,
  status: card.status,
  title: card.title,
  assignee: card.assignee,
  created_at: card.created_at,
  completed_at: card.completed_at,
  created_by: card.created_by,
  key: card.key,
  stamp: card.stamp,
  parent: card.parent,
  result: card.result,
  metadata: card.metadata,
  summary: card.summary,
  comments: commentsOf(card),
  tenant: card.tenant,
  workspace_kind: card.workspace_kind,
  workspace_path: card.workspace_path,
  branch: card.branch,
});

function commentsOf({ comments }: Card): Comment[] | undefined {
  if (!comments) return undefined;
  if (!Array.isArray(comments)) throw new Error("its comments are not a list");
  if (comments.length > MAX_COMMENTS) throw new Error(`it has over ${MAX_COMMENTS} comments`);
  return comments.map((comment) => ({ author: comment?.author, body: comment?.body }));
}

function idOf(card: Card): string {
  try {
    return typeof card.id === "string" ? card.id : "";
  } catch {
    return "";
  }
}

/** The settings that a `kanban` section comes to. The module must be loaded. */
export function settingsOf(kanban: unknown): SupervisorSettings {
  const section = plain(kanban, "invalid_policy", spoilNonFinite);
  return core(({ supervisor_settings }) => supervisor_settings(section));
}

// JSON would write null, which passes for unset. No setting accepts a list of lists.
const spoilNonFinite = (_: string, value: unknown): unknown =>
  typeof value === "number" && !Number.isFinite(value) ? [[]] : value;
