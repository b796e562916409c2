// What the page and `afterturn serve` say to each other. None of it is a promise to anyone else.
// Every request carries `Authorization: Bearer TOKEN`, and every body is JSON. An `:id` is URL-encoded.
import type {
  ChainState,
  ChainStatus,
  DecisionAnswer,
  FileChange,
  JournalLine,
  ModelWait,
  PostTaskState,
  Reason,
  Receipt,
  Summary,
  WaitDecision,
  WorkstreamStatus,
} from "../../pkg/types.js";

/** The body of a 4xx or 5xx answer. 401 means that the token is wrong. */
export interface ApiError {
  /** `path` names the field at fault, or is empty. `message` is one line for a person. */
  error: { code: string; path: string; message: string };
}

export type WorkstreamRow = Pick<Summary, "title" | "dir" | "turns" | "reasons" | "updated_at"> & {
  id: string;
  status: WorkstreamStatus;
  /** It is a client's conversation, so only that client can write to its agent. */
  hooked?: true;
};

type ChangedPath = Pick<FileChange, "path" | "change">;

export interface TaskReceipt extends Omit<Receipt, "start_tree" | "end_tree" | "check_spans"> {
  /** The first 500 of `file_count`. Absent for work that has no snapshots. */
  files?: ChangedPath[];
  file_count?: number;
  /** Why they cannot be listed. */
  files_unknown?: string;
}

export interface FilePatch extends ChangedPath {
  /** In the unified format. */
  hunks: string;
  /** Why there are none. */
  remark?: string;
}

/** What accepting the checks as they are now would accept. */
export interface Acceptance {
  policy?: FilePatch;
  files: FilePatch[];
  digest: string;
}

/** What a person must see before they go on with a workstream or a card. */
export interface Resumption {
  /** All of the answer in which the agent asked for something. */
  request?: string;
  acceptance?: Acceptance;
  /** What else going on from the page means. */
  caution?: string;
}

export interface OverviewQuery {
  /** Found in the id, title, folder or reasons, in any letter case. */
  q?: string;
  status?: WorkstreamStatus;
  /** 100 by default, and at most 1,000. */
  limit?: number;
}

export interface Overview {
  /** Those that need a person first, then the latest first. */
  rows: WorkstreamRow[];
  /** How many fit the query, before `limit`. */
  matching: number;
  /** Of all workstreams, whatever the query. */
  counts: Record<WorkstreamStatus, number>;
}

/** The events of `GET /api/page/live`, by name. It takes an `OverviewQuery`. */
export interface LiveEvents {
  /** Sent at once, and again whenever the answer to the query differs. */
  overview: Overview;
  /** Records to fetch again: `workstream/ID`, `post_task/ID`, `chain/ID`… Null means any. */
  changed: { keys: string[] | null };
  /** Sent after 10 s of quiet, so a longer silence is a lost connection. */
  ping: Record<string, never>;
}

export interface PostTaskView
  extends Pick<PostTaskState, "post_task_synthesis" | "phase" | "stages" | "ledger" | "waits"> {
  id: string;
  reflection?: string;
  /** Why it is incomplete, as a sentence. */
  shortfall?: string;
}

/** Post-task work that stands still until a person decides about its model. */
export interface WaitRow extends Pick<Summary, "title" | "dir"> {
  id: string;
  wait: ModelWait;
  /** Absent for work that was handed over by itself. */
  workstream?: string;
}

export interface WorkstreamView extends WorkstreamRow {
  /** The last entry of its journal. */
  seq: number;
  /** Of its latest tasks, oldest first. */
  post_tasks: PostTaskView[];
}

export interface JournalPage {
  /** Oldest first, without their `checkpoint`. */
  entries: JournalLine[];
  /** Whether later entries follow. */
  more: boolean;
}

export type Steering =
  | { action: "pause" }
  | { action: "cancel" }
  | ({ action: "resume" } & Resume)
  | { action: "interject" | "follow_up"; text: string };

export interface Resume {
  text?: string;
  repin?: boolean;
  /** The digest of the `Acceptance` that the person saw. If there is another now, it is stale. */
  shown?: string;
}

export interface Steered<Status = WorkstreamStatus> {
  id: string;
  status: Status;
  reasons: Reason[];
  /** Anything more that the person must know, such as a command to type. */
  note?: string;
}

/** A chain, with the reasons why it is where it is. */
export interface ChainRow
  extends Pick<Summary, "title" | "reasons" | "updated_at">,
    Omit<ChainState, "dir" | "notes"> {
  chain: string;
  /** What the last review of an escalated chain asked for. */
  findings: string[];
  is_editable: boolean;
  /** The status of its last card's workstream. Absent until that card has had a worker. */
  workstream?: string;
}

export interface BoardView {
  /** The server's folder, whose board this is. */
  dir: string;
  /** Whom a card can be assigned to. */
  agents: string[];
  /** Why no card could be worked on. */
  fault?: string;
  /** Oldest first. A card's id is also its workstream's, once it has started. */
  chains: ChainRow[];
}

export interface CardRequest {
  /** Eight hex digits. A request that repeats one adds no second card. */
  id?: string;
  title: string;
  body?: string;
  assignee?: string;
  max_turns?: number;
  after?: string[];
}

export type CardEdit = Partial<Omit<CardRequest, "id">>;

export type CardAction = { action: "land" | "accept" | "cancel" } | ({ action: "edit" } & CardEdit);

export interface BacklogView {
  file: string;
  /** By rank. People edit the file, so any key but `id` can be missing. */
  items: ({ id: string } & Record<string, string | undefined>)[];
}

export interface PageRoutes {
  "GET /api/page/overview": { query: OverviewQuery; response: Overview };
  "GET /api/page/live": { query: OverviewQuery; events: LiveEvents };
  "GET /api/page/workstreams/:id": { response: WorkstreamView };
  /** Entries with a `seq` above `after`. `limit` is 200 by default, and at most 1,000. */
  "GET /api/page/workstreams/:id/journal": {
    query: { after?: number; limit?: number };
    response: JournalPage;
  };
  /** Text: what `afterturn export` prints. */
  "GET /api/page/workstreams/:id/export": { response: string };
  "POST /api/page/workstreams/:id/steer": { body: Steering; response: Steered };
  /** The latest task's first. */
  "GET /api/page/workstreams/:id/receipts": { response: TaskReceipt[] };
  "GET /api/page/workstreams/:id/diff": { query: { task: number }; response: FilePatch[] };
  /** Also for a card that has no workstream yet. */
  "GET /api/page/workstreams/:id/resumption": { response: Resumption };
  "POST /api/page/post-tasks/:id/model": {
    body: { from: string; to: string };
    response: Pick<Steered, "note">;
  };
  "GET /api/page/waits": { response: WaitRow[] };
  "GET /api/page/board": { response: BoardView };
  "POST /api/page/cards": { body: CardRequest; response: Steered<ChainStatus> };
  "POST /api/page/cards/:id/act": { body: CardAction; response: Steered<ChainStatus> };
  /** Null until a card of the chain has had a turn. */
  "GET /api/page/cards/:id/receipt": { response: TaskReceipt | null };
  "GET /api/page/cards/:id/diff": { response: FilePatch[] };
  "POST /api/page/cards/:id/resume": {
    body: Resume;
    response: Steered<ChainStatus>;
  };
  "GET /api/page/backlog": { response: BacklogView };
  /** The HTTP status is the answer's own: 200, 202, 404 or 409. A 400 is an `ApiError`. */
  "POST /api/post-tasks/:id/decisions": {
    body: WaitDecision;
    response: DecisionAnswer & Pick<Steered, "note">;
  };
}
