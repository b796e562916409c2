// Generated from the Rust types by `npm run build:pkg`.

/**
 * One of the protocol's kinds of tool, or all of them.
 */
export type AcpPermission = "all" | "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "switch_mode" | "other";

/**
 * Create `card` if there is one, mark or block `target`, and then leave `comment` on `target`.
 */
export type Action = { action: ActionKind, target: string, key: string, reason: Escalation | null, card: NewCard | null, comment: string, };

export type ActionKind = "spawn" | "ship" | "escalate";

/**
 * Something from outside for the agent to hear.
 */
export type Addition = { kind: string, text: string, 
/**
 * `any` unless given.
 */
channel?: Channel, metadata?: unknown, 
/**
 * The oldest of this kind makes room past this many. 0 means no cap.
 */
cap?: number, 
/**
 * Deliver it only if the host's `stillWanted` then says so.
 */
recheck?: boolean, };

/**
 * Text for `sh`, or a program and its arguments.
 */
export type AgentCommand = string | Array<string>;

export type AgentSpec = AgentCommand | { preset: PresetName, 
/**
 * Arguments for the client.
 */
args?: Array<string>, } | { 
/**
 * Starts an agent that speaks the Agent Client Protocol.
 */
acp: AgentCommand, 
/**
 * The kinds of tool that it may use when it asks. None by default.
 */
allow?: Array<AcpPermission>, };

/**
 * Kept as they were written, since the core only hands them to the host.
 */
export type Agents = Record<string, AgentSpec>;

/**
 * One read and how it went, as the journal keeps it.
 */
export type Answer = { fact: string, args: string, value?: unknown, failure?: string, too_large?: boolean, };

export type Assertion = { text: string, strength: Strength, reach: Reach, };

/**
 * What a hook's reply should pass on.
 */
export type BackgroundNews = { for_person: string | null, notes: Array<Note>, for_agent: string | null, };

export type BacklogCandidate = { summary: string, evidence: string, context: string, proposed_next_step: string, category: string, source: string, priority: string, kind: string, requires_plan_review: boolean, };

/**
 * After this many blocked stops in a row, the client ends the turn whatever the hook says.
 */
export type BlockLimit = { blocks: number, 
/**
 * The count starts again whenever the agent uses a tool.
 */
reset_by_tools: boolean, };

export type BoardPlan = { actions: Array<Action>, 
/**
 * Spawns whose card exists, but whose comment was lost.
 */
owed_comments: Array<Action>, 
/**
 * What would be done but for a limit, a running card or an earlier failure.
 */
delayed: Array<Delay>, 
/**
 * The keys of escalations that were made before, and that no one has dealt with.
 */
unresolved: Array<string>, 
/**
 * Keys that are on the board, or in `warnings`, and not yet in the ledger.
 */
found: Array<string>, 
/**
 * The keys of actions whose card is not in the snapshot, so that they cannot be read back.
 */
unseen: Array<string>, 
/**
 * For the ledger, if it has none.
 */
baseline: number | null, warnings: Array<string>, };

export type BoardPolicy = { 
/**
 * Cards that are worked on at once.
 */
workers?: number, 
/**
 * Runs once in each new worktree. Empty for nothing.
 */
setup?: string, setup_timeout_seconds?: number, 
/**
 * Untracked files or folders that a worktree needs, such as `.env`.
 */
copy_files?: Array<string>, };

export type BusyCause = "send" | "wake" | "other";

/**
 * One type of nudge's share of a bracket, which runs from one real send to the next.
 */
export type Cap = { charged: boolean, fired_at: number | null, };

export type Card = { id: string, 
/**
 * Only `done` causes actions. `todo`, `scheduled`, `ready`, `running` and `review` hold a slot.
 */
status: string, title?: string | null, assignee?: string | null, 
/**
 * Both in Unix seconds.
 */
created_at?: number | null, completed_at?: number | null, created_by?: string | null, 
/**
 * The idempotency key, which holds the stamp of a card that `supervisor` created.
 */
key?: string | null, 
/**
 * For boards without such keys. It may also be under `metadata.supervisor`.
 */
stamp?: unknown, parent?: string | null, 
/**
 * The report is looked for in these three, each text or JSON.
 */
result?: unknown, metadata?: unknown, summary?: unknown, 
/**
 * Only those by `supervisor` matter.
 */
comments?: Array<Comment> | null, tenant?: string | null, 
/**
 * `scratch`, or a kind that later cards can share.
 */
workspace_kind?: string | null, workspace_path?: string | null, branch?: string | null, };

/**
 * What has changed since `start_tree`, as one commit on top of `since`. Copied files are left out,
 * and so are those that were added in one of `check_spans`.
 */
export type CardChanges = { branch: string, message: string, since: string, 
/**
 * A second parent.
 */
merged?: string, start_tree: string, 
/**
 * Fingerprints, of which each two enclose a run of the checks.
 */
check_spans: Array<string>, copy_files: Array<string>, };

/**
 * Each is a `WorkstreamEvent`.
 */
export type CardEvent = { "type": "human_message", text: string, } | { "type": "resume", repin: boolean, };

/**
 * Why a verification was inconclusive.
 */
export type Cause = "nothing_ran" | "tool_missing" | "workspace_unstable" | "checks_weakened" | "run_incomplete";

export type ChainEvent = { "type": "added", board: string, dir: string, title: string, body?: string, assignee?: string, goal_max_turns?: unknown, 
/**
 * A model suggested it, so it starts only when a person resumes it.
 */
proposed?: boolean, 
/**
 * The ids of the chains that it follows, which `start_order` has accepted.
 */
after?: Array<string>, } | { "type": "edited", title?: string, body?: string, assignee?: string, goal_max_turns?: unknown, after?: Array<string>, } | { "type": "cancel", } | { "type": "accept", } | { "type": "land", checked_out?: string, } | { "type": "found_landed", head: string, commit: string, } | { "type": "slot_granted", ticket: number, } | { "type": "landing_granted", ticket: number, } | { "type": "followed", by: string, land: boolean, } | { "type": "reported", predecessor: Predecessor, } | { "type": "resume", text?: string, repin?: boolean, 
/**
 * With `repin`: the fingerprint that the person was shown.
 */
tree?: string, } | { "type": "spawn", card: NewCard, } | { "type": "comment", card: string, body: string, };

export type ChainResult = { "type": "opened", base: string, target?: string | null, 
/**
 * The branch's, which a person's own commits may have moved.
 */
tip?: string | null, files: Array<string>, } | { "type": "set_up", tree: string, } | { "type": "finished", answer: string, start_tree?: string | null, checked_tree?: string | null, check_spans: Array<string>, notes?: Array<Note>, } | { "type": "stopped", cause: string, start_tree?: string | null, } | { "type": "committed", head_commit: string, changed_files: Array<string>, tree: string, } | { "type": "inspected", changed: Array<string>, } | { "type": "reset", } | { "type": "closed", head?: string | null, kept?: string | null, } | { "type": "merged", onto: string, head: string, commit: string, files: Array<string>, } | { "type": "conflicted", onto: string, head: string, paths: Array<string>, } | { "type": "verified", outcome: Verification, summary: string, output: string, } | { "type": "target_moved", } | { "type": "landed", commit: string, } | { "type": "error", cause: string, };

export type ChainState = { status: ChainStatus, 
/**
 * The root first.
 */
cards: Array<Card>, 
/**
 * The project's folder in the user's checkout.
 */
dir: string, branch: string, 
/**
 * The branch that it came from, and lands on.
 */
target?: string | null, 
/**
 * The chains whose work it starts from.
 */
after?: Array<Predecessor>, 
/**
 * Its own work is what lies between this commit and `head`.
 */
base: string | null, head: string | null, 
/**
 * The target's tip once the work was in it.
 */
landed_as?: string | null, has_worktree: boolean, 
/**
 * What the gate noted about the work so far, for its reviewer.
 */
notes?: Array<Note>, 
/**
 * Why it still has one although it is finished, as a sentence.
 */
worktree_kept: string | null, 
/**
 * The first card's title, and after a blank line its body.
 */
task?: string, };

export type ChainStatus = "pending" | "waiting" | "working" | "deciding" | "blocked" | "ready" | "escalated" | "landing" | "landed" | "cancelled";

export type ChainWork = { "type": "open_worktree", branch: string, copy_files: Array<string>, start?: WorktreeStart, } | { "type": "set_up", command: string, timeout_seconds: number, } | { "type": "work_card", card: string, command: Agents[string], event_id: string, events: Array<CardEvent>, 
/**
 * The answer is all that matters: run no checks, and set the `answer_only` trait.
 */
is_review: boolean, 
/**
 * For the workstream's policy.
 */
max_wakes: number, 
/**
 * Before the agent's first turn, begin to merge this commit into the worktree.
 */
merging?: string, } | { "type": "commit", checked_tree: string | null, branch: string, message: string, since: string, 
/**
 * A second parent.
 */
merged?: string, start_tree: string, 
/**
 * Fingerprints, of which each two enclose a run of the checks.
 */
check_spans: Array<string>, copy_files: Array<string>, } | { "type": "inspect", branch: string, commit: string, clean_tree: string, } | { "type": "reset", branch: string, commit: string, clean_tree: string, } | { "type": "close_worktree", branch: string, commit: string, clean_tree: string, } | { "type": "abandon", card: string, work: CardChanges | null, } | { "type": "merge", branch: string, head: string, target: string, message: string, } | { "type": "verify", onto: string, commit: string, copy_files: Array<string>, command: string, timeout_seconds: number, } | { "type": "advance", target: string, onto: string, commit: string, };

export type ChangeKind = "added" | "modified" | "deleted";

export type ChangedFile = { path: string, 
/**
 * Absent where there is no such file, and empty where it is not source text.
 */
before?: string, after?: string, 
/**
 * Whether the part of it that is tests or settings differs. In most files, that is all or none.
 */
concerns_checks: boolean, outline_before?: Outline, outline_after?: Outline, };

export type Channel = "user" | "tool" | "any" | "quiet" | "wake";

/**
 * As in OpenAI's chat completions.
 */
export type ChatMessage = { "role": "system", content: string, } | { "role": "user", content: string, } | { "role": "assistant", content: string, tool_calls?: Array<ChatToolCall>, reasoning_content?: string, } | { "role": "tool", content: string, tool_call_id: string, };

export type ChatTool = { "type": "function", function: { name: string, description: string, parameters: Record<string, unknown> }, };

export type ChatToolCall = { "type": "function", id: string, function: { name: string, arguments: string }, };

export type Check = { command: string, kind: CheckKind, origin: CheckOrigin, 
/**
 * From the project's root; empty for the root itself.
 */
dir: string, 
/**
 * If there are any, the check runs only when a changed file matches one.
 */
paths: Array<string>, timeout_seconds: number, 
/**
 * Skipped when its tool is not installed.
 */
optional: boolean, 
/**
 * A glob, from `dir`, of the JUnit XML files that it writes.
 */
report?: string, 
/**
 * Where a derived check was found, for a person.
 */
source?: string, 
/**
 * It may rewrite files, so it runs on a copy of the work tree.
 */
on_copy?: boolean, 
/**
 * In hooks, it runs after the stop has been answered.
 */
background?: boolean, 
/**
 * For one run: just these tests are wanted. The report's `passed` says which of them did.
 */
only?: Array<TestId>, };

export type CheckKind = "test" | "typecheck" | "lint" | "build" | "smoke" | "runtime" | "manual";

export type CheckOrigin = "explicit" | "project" | "last_resort" | "built_in";

export type CheckOutcome = "passed" | "failed" | "no_tests" | "tool_missing" | "timed_out" | "killed";

export type CheckSettings = { 
/**
 * Runs in `sh`, with standard input closed and `CI=1`.
 */
command: string, 
/**
 * Guessed from the command by default.
 */
kind?: CheckKind, 
/**
 * The folder to run it in, from the project's root.
 */
dir?: string, 
/**
 * Globs or folders. The check runs only if a changed file matches, or if it was failing.
 */
paths?: Array<string>, timeout_seconds?: number, 
/**
 * Skip it when its tool is not installed.
 */
optional?: boolean, 
/**
 * A glob, from `dir`, of the JUnit XML files that it writes.
 */
report?: string, 
/**
 * In hooks, run it after the stop has been answered.
 */
background?: boolean, };

/**
 * A command alone, or with its settings.
 */
export type CheckSpec = string | CheckSettings;

export type Checkpoint = "pending_once" | "running" | "completed" | "degraded";

export type ChildOutcome = "done" | "failed" | "needs_human";

/**
 * The children of this coordinator and user that are in `states`, most recently updated first.
 * Apply `limit` after the filters, or many closed children could hide an active one.
 */
export type ChildQuery = { user?: string, states: Array<ChildState>, 
/**
 * Absent for every kind.
 */
kind?: string, limit: number, };

export type ChildState = "thinking" | "running" | "attention" | "idle" | "error";

export type Comment = { author: string, body: string, };

/**
 * What only the host can know. A key that is left out keeps its value.
 */
export type Conditions = { closed?: boolean, 
/**
 * A message is waiting to be sent, or is being sent.
 */
deferred_send?: boolean, worker_busy?: boolean, budget_exhausted?: boolean, 
/**
 * Holds back advice about tasks, or lets it through again. The queue is left as it is.
 */
abandoned?: boolean, };

export type Confidence = "high" | "medium" | "low";

export type ConversationMessage = { role: string, text?: string, 
/**
 * The names of the tools that it called.
 */
tool_calls?: Array<string>, };

export type Decision = { status: string, reasons: Array<Reason>, 
/**
 * Those that this decision started or handed to an executor.
 */
effects: Array<Effect>, output?: Output, };

export type DecisionAnswer = { 
/**
 * As in HTTP.
 */
status: number, reason: string | null, };

export type DefinitionOfDone = { task_statement: string, status: GateStatus, confidence: Confidence, task_size: TaskSize, acceptance_criteria: Array<string>, 
/**
 * Pinned when the task starts. Only a repin, or a derived check that is obsolete, removes one.
 */
verification_commands: Array<Check>, 
/**
 * What looked like a check, and was not derived as one.
 */
left_out?: Array<LeftOut>, pending_items: Array<string>, completed_items: Array<string>, evidence: Array<Evidence>, 
/**
 * This and the next two are sorted and hold no repeats.
 */
touched_files: Array<string>, mutating_actions: Array<string>, successful_commands: Array<string>, line_changes: number, retry_count: number, retry_budget: number, last_verification_result: VerificationStatus | null, last_verification_signature: string | null, verification_attempt_counter: number, };

export type Delay = { key: string, reason: DelayReason, };

export type DelayReason = "max_chains" | "chain_running" | "retry";

export type Delivery = { turn: DeliveryTurn, 
/**
 * The number to give `send_ended`, if there is a turn to start.
 */
send: number | null, user_tag: string | null, text: string | null, entries: Array<QueueEntry>, };

export type DeliveryTurn = "none" | "wake" | "interjection";

export type DerivedCheck = { command: string, dir: string, kind: CheckKind, 
/**
 * Where it was found, for a person.
 */
source: string, optional: boolean, on_copy: boolean, report: string | null, };

export type Discovery = { 
/**
 * In an order that works: builds first, and a package after those that it needs.
 */
checks: Array<DerivedCheck>, left_out: Array<LeftOut>, 
/**
 * The members of its workspaces.
 */
packages: Array<WorkspacePackage>, };

/**
 * The process that drives a workstream.
 */
export type DriverProcess = { pid: number, started: string, 
/**
 * Absent when the store has only one machine.
 */
machine?: string, };

export type Due = { place: string, at: number, since: number, };

export type EditKind = "removed" | "skipped" | "emptied" | "loosened" | "changed" | "replaced" | "moved";

export type Edits = { 
/**
 * The files whose tests were changed, removed or added.
 */
tests: Array<string>, 
/**
 * Those of them that are new.
 */
added: Array<string>, 
/**
 * Those that were product files with tests inside. Their tests cannot be put back.
 */
deleted_with_code: Array<string>, 
/**
 * More was done than to add tests.
 */
altered: boolean, 
/**
 * Code outside tests was changed.
 */
product_changed: boolean, 
/**
 * A test file that no parser reads was changed, such as a snapshot.
 */
unparsed: boolean, settings: Array<string>, lockfile_changed: boolean, 
/**
 * The gravest first.
 */
test_edits: Array<TestEdit>, 
/**
 * Shared helpers that assert less, and runner hooks that can change any test's result.
 */
helper_edits: Array<TestEdit>, 
/**
 * What needs no run to be seen.
 */
notes: Array<Note>, };

/**
 * What the work between two fingerprints did to tests and check settings.
 */
export type EditsQuery = { from: string, to: string, rules: FileRules, 
/**
 * Tests that have failed, whose values the product must not simply repeat.
 */
failed: Array<TestId>, 
/**
 * What was printed about them.
 */
errors: string, };

/**
 * Work for the host, stored with the decision that asked for it.
 */
export type Effect = { id: number, work: Work, 
/**
 * How many times it has been claimed.
 */
attempt: number, not_before?: number | null, leased_until?: number | null, process?: ProcessGroup | null, 
/**
 * Whose executors perform it, if not the record's own. Only a notification has one.
 */
place?: string | null, };

export type ErrorCode = "invalid_policy" | "invalid_event" | "invalid_id" | "invalid_journal" | "too_large" | "newer_format" | "damaged_record" | "read_failed" | "stale" | "refused" | "store_failed" | "internal";

export type ErrorData = { code: ErrorCode, 
/**
 * Such as `checks[0].timeout_seconds`. Empty when no one field is at fault.
 */
path: string, hint: string, };

/**
 * Something that went wrong in a stage. With a `resolution` it is only history.
 */
export type ErrorRow = { kind: string, message: string, resolution?: string | null, };

export type Escalation = "bad_stamp" | "unreadable" | "incomplete" | "unclear_verdict" | "wrong_commit" | "cycle_limit" | "no_findings" | "no_progress";

export type Evidence = { command: string, dir: string, kind: CheckKind, origin: CheckOrigin, status: VerificationStatus, passed: boolean, skipped: boolean, 
/**
 * It failed at the start too, with every test or finding that it fails with now.
 */
preexisting: boolean, reading: Reading, };

/**
 * How a check's process ended.
 */
export type Exit = { exit_code?: number | null, signal?: string | null, timed_out?: boolean | null, };

export type Failure = { file?: string | null, 
/**
 * Empty when the file itself did not load.
 */
name: string, 
/**
 * Untrusted.
 */
error: string, };

export type FileChange = { path: string, change: ChangeKind, 
/**
 * Whether version control tracks it.
 */
tracked: boolean, 
/**
 * The tests that it declared, and declares now.
 */
tests_before?: Array<string>, tests_after?: Array<string>, };

/**
 * Globs that correct the guess of a file's role. The first of these lists that matches decides.
 */
export type FileRoles = { product?: Array<string>, settings?: Array<string>, tests?: Array<string>, };

export type FileRules = { roles: FileRoles, 
/**
 * The files whose scripts or recipes a check runs, and which the work has rewritten.
 */
scripts: Array<string>, };

export type FileStore = { name: string, 
/**
 * Null when it could not be read.
 */
files: Array<string> | null, };

/**
 * All that a failed check complained of: its failing tests, or else a linter's or a compiler's
 * findings without their line numbers. The host keeps the list, as it does for a report.
 */
export type Findings = { 
/**
 * What `missingTests` knows the list by.
 */
id: string, 
/**
 * By the tool's own summary, which also counts those that it did not print.
 */
count: number, 
/**
 * They point into files. Otherwise they are just the lines of the output.
 */
are_located: boolean, 
/**
 * The tool said that it stopped before the end.
 */
is_cut_short: boolean, };

export type FinishedTask = { status: TaskOutcome, task: string, answer: string, 
/**
 * In ISO 8601, for the backlog and for requests.
 */
finished_at: string, 
/**
 * `subagent` and `superseded` get no post-task work. `evolution` and `deep_self_review` are
 * always reflected on, and never promoted from.
 */
kind?: string | null, 
/**
 * Its memory is kept apart from the global one, under this name.
 */
project?: string | null, 
/**
 * It worked in a folder.
 */
workspace?: boolean | null, 
/**
 * The worker is free as soon as the answer is out.
 */
detached?: boolean | null, 
/**
 * The host is in a light mode, or is not the canonical store, so nothing is promoted.
 */
no_promotion?: boolean | null, rounds?: number | null, cost?: number | null, 
/**
 * Failed tool calls, tests and children.
 */
errors?: Array<string> | null, 
/**
 * What the agent did, for the reflection.
 */
trace?: string | null, 
/**
 * Models chosen for this task.
 */
overrides?: Array<ModelRoute> | null, 
/**
 * No paid call starts after it. In milliseconds since the epoch.
 */
deadline?: number | null, attachments_pending?: boolean | null, 
/**
 * The canonical store first.
 */
stores?: Array<FileStore> | null, };

export type GateEvent = { "type": "task_started" } & Task | { "type": "planned" } & Plan | { "type": "items_listed", pending: Array<string>, completed?: Array<string>, } | { "type": "tool_used" } & ToolUse | { "type": "completion_claimed", response: string, } | { "type": "turn_finished" } & TurnRecord | { "type": "check_requested", 
/**
 * Judge the work of the task under way, as a claim would.
 */
since_start?: boolean, };

/**
 * For a host that shows or follows the gate's state.
 */
export type GateNotice = { "type": "dod_status", status: GateStatus, } | { "type": "mode", mode: Mode, };

export type GateOutput = { verdict: Verdict | null, turn_summary: TurnSummary | null, notices: Array<GateNotice>, 
/**
 * The checks ran, but a read failed afterwards, so there is no verdict. Claim again.
 */
error: ErrorData | null, };

export type GatePolicy = { 
/**
 * How many times an agent is sent back before the gate gives up.
 */
retries?: number, 
/**
 * For each check that sets none of its own.
 */
timeout_seconds?: number, 
/**
 * Whether checks run even if nothing changed.
 */
when?: When, 
/**
 * Whether checks also run before the work starts.
 */
baseline?: boolean, 
/**
 * Accept work whose only failing tests and findings were there at the start.
 */
accept_baseline_failures?: boolean, 
/**
 * Accept a pass although a check was rewritten or tests were removed.
 */
allow_weakened_checks?: boolean, 
/**
 * Globs of the files in which a violation is only a note.
 */
allow_test_changes?: Array<string>, 
/**
 * The notes that count as violations.
 */
fail_on_notes?: Array<NoteCode>, files?: FileRoles, 
/**
 * In a workstream, skip a check that has passed on the very same files within a day.
 */
reuse_passes?: boolean, };

export type GateReason = "non_mutating_response_accepted" | "verification_passed" | "verification_no_new_failures" | "planned_artifacts_missing_continue" | "pending_items_continue" | "verification_failed_reentry" | "verification_failed_no_new_changes" | "verification_retry_budget_exhausted" | "verification_inconclusive" | "checks_weakened_reentry" | "checks_pinned" | "baseline_running" | "baseline_recorded" | "verification_pending" | "verification_stale" | "passes_reused" | "start_running" | "rerun_running" | "originals_running" | "violations_stand" | "checks_lost" | "activity_recorded";

export type GateState = { definition: DefinitionOfDone, timeline: Array<TimelineEntry>, 
/**
 * The verdicts of the present turn.
 */
completion_trace: Array<TraceEntry>, cumulative_usage: { [key in string]: number }, 
/**
 * Notes on finished work by section, newest last.
 */
memory: { [key in string]: Array<string> }, };

export type GateStatus = "draft" | "in_progress" | "verifying" | "fixing" | "done" | "failed" | "unverified";

export type GateWork = { "type": "run_checks", purpose: Purpose, checks: Array<Check>, 
/**
 * The copy to run them on, in place of the work tree.
 */
scratch?: ScratchSpec, 
/**
 * What to give `rememberPasses`, unless the files change meanwhile.
 */
remember?: Remember, 
/**
 * It is left to a host that no one is waiting for.
 */
background?: boolean, };

export type HandoffWork = { "type": "post_task", task_id: string, task: FinishedTask, };

/**
 * What only a hook reports.
 */
export type HookEvent = { "type": "hook_prompt", text: string, 
/**
 * It was our own message before the host hid a secret in it.
 */
echo?: boolean, } | { "type": "hook_todos", rows: Array<Todo>, whole: boolean, } | { "type": "hook_child_closed", target: string, was_running: boolean, } | { "type": "hook_planning", is_on: boolean, } | { "type": "hook_cleared", } | { "type": "hook_stop" } & HookStop | { "type": "hook_timeout", } | { "type": "hook_error", error: string, } | { "type": "hook_end", };

export type HookStop = { text: string, timeout_seconds: number, 
/**
 * Children for whose end the client itself will wake the agent.
 */
awaited: Array<string>, 
/**
 * From a client that echoes: the last prompt that a person really wrote.
 */
prompt?: string, 
/**
 * Commands and monitors in the background, which may never end.
 */
running?: Array<string>, 
/**
 * The prompts that the client will send by itself, on a schedule.
 */
scheduled?: Array<string>, 
/**
 * The person has asked for a plan, and no changes.
 */
planning?: boolean, 
/**
 * The client stops although the model never answered.
 */
unanswered?: boolean, block_limit?: BlockLimit, };

/**
 * Facts about the host that never change, and so are no one's policy.
 */
export type HostTraits = { 
/**
 * The agent starts each turn knowing nothing, so every wake repeats the task.
 */
forgetful?: boolean, 
/**
 * The folder that it works in, for lists of workstreams.
 */
cwd?: string, 
/**
 * The file that `tasks` reads. The agent is told of it, and may not remove open tasks from it.
 */
task_file?: string, 
/**
 * Its answer is read by a program, so a question at the end of it waits for no one.
 */
answer_only?: boolean, 
/**
 * A client's hooks report its turns, and nothing can start one later.
 */
hooked?: boolean, 
/**
 * A turn is only on offer until a `turn_acknowledged` event takes it.
 */
acknowledges?: boolean, 
/**
 * No one watches the first turn either, so its message offers `BLOCKED:` too.
 */
unattended?: boolean, 
/**
 * A chain follows today's rules. The first release's journals lack this, and replay as they ran.
 */
revised?: boolean, 
/**
 * The place whose executors send its notifications.
 */
notifier?: string, };

/**
 * The first, and the first after `done`, starts a task. During a turn it waits for the end.
 */
export type HumanMessage = { text: string, 
/**
 * The harness has already given it to the agent.
 */
delivered?: boolean, 
/**
 * For `retract`.
 */
message_id?: string, };

export type Input = { "type": "event", event: unknown, 
/**
 * An event whose id the record has seen changes nothing.
 */
id?: string, 
/**
 * Makes the submitter's place the record's.
 */
adopt?: boolean, } | { "type": "claim", effect: number, } | { "type": "renew", effect: number, attempt: number, process?: ProcessGroup, } | { "type": "result", effect: number, attempt: number, result: unknown, } | { "type": "failed", effect: number, attempt: number, cause: string, } | { "type": "tick", };

export type Interjection = { id: string | null, text: string, important: boolean, };

export type Interjections = { queued: Array<Interjection>, };

export type JournalLine = { format: number, key: string, seq: number, 
/**
 * By the host's clock.
 */
at: number, 
/**
 * By the record's own time, which is what the decision saw.
 */
now: number, at_home: boolean, input: Input, 
/**
 * Leases that had run out. Renewals are not journalled, so a replay could not tell.
 */
expired: Array<number>, facts: Array<Answer>, decision: Decision, 
/**
 * The record's deadline afterwards.
 */
deadline?: number | null, 
/**
 * The record before this entry, with the policy that applies from here on.
 */
checkpoint?: { setup: Setup | null }, };

export type KanbanPolicy = { auto_supervise?: boolean, supervise_interval_seconds?: number, supervise_max_cycles?: number, supervise_max_chains?: number, supervise_review_assignee?: string, supervise_repair_assignee?: string, supervise_assignees?: Array<string>, 
/**
 * Unix seconds.
 */
supervise_since?: number, };

export type LastRun = { 
/**
 * The fingerprint afterwards.
 */
tree: string, evidence: Array<Evidence>, 
/**
 * Violations that the agent was sent back for, and that no person has heard of.
 */
untold?: Array<Note>, };

/**
 * How `afterturn run` started an agent.
 */
export type Launch = { 
/**
 * For a preset, its program and the user's own arguments.
 */
command: Array<string>, preset?: PresetName, 
/**
 * Present if the command speaks the Agent Client Protocol: what it may do when it asks.
 */
acp?: Array<AcpPermission>, cwd: string, 
/**
 * From the command line.
 */
checks?: Array<string>, allow_test_changes?: Array<string>, task_file?: string, forgetful?: boolean, driver?: DriverProcess, };

export type LedgerEvent = { 
/**
 * Kept only if there is none yet.
 */
baseline?: number, 
/**
 * Keys that were read back from the board.
 */
found?: Array<string>, 
/**
 * Keys about to be written.
 */
begun?: Array<string>, 
/**
 * Keys that were written but are not on the board.
 */
failed?: Array<string>, 
/**
 * Asks for a `write_board` effect, unless one is open. Its claim is the right to write.
 */
wants_lease?: boolean, };

export type LedgerWork = { "type": "write_board" };

export type LeftOut = { command: string, source: string, 
/**
 * Follows "because".
 */
reason: string, };

export type Link = { href: string, label: string, };

export type MachineWork = { "type": "send", to: string, event: unknown, };

export type MemoryOffer = { section: string, 
/**
 * Commands and outcomes, never their output. Empty when there is no evidence.
 */
text: string, };

/**
 * The parts of a memory that hold what has been learnt. The others are bookkeeping.
 */
export type MemoryParts = { 
/**
 * By topic.
 */
knowledge?: { [key in string]: string }, scratchpad?: Array<string>, identity_candidates?: Array<string>, 
/**
 * The register of recurring errors.
 */
patterns?: string, 
/**
 * The global memory only says where a project's reflection is.
 */
reflections?: (Reflection | { task_id: string, stored_in: string })[], };

export type Mode = "verify" | "execute";

/**
 * A reply, or an `error`.
 */
export type ModelResult = { text?: string | null, 
/**
 * In the shape of OpenAI's chat completions.
 */
tool_calls?: unknown[] | null, 
/**
 * Goes back with the tool calls, since DeepSeek refuses the next request without it.
 */
reasoning_content?: string | null, finish_reason?: string | null, input_tokens?: number | null, output_tokens?: number | null, error?: ProviderError | null, };

export type ModelRole = "main" | "light";

/**
 * Which model serves a role, and on whose account.
 */
export type ModelRoute = { role: ModelRole, model: string, credential_profile_id?: string | null, use_local?: boolean | null, };

export type ModelWait = { decision_id: string, revision: number, reason: WaitReason, route: ModelRoute, since: number, 
/**
 * When the model is next probed or tried.
 */
next_at: number | null, 
/**
 * Null while it is waiting.
 */
resolution: string | null, };

/**
 * A fact that a decision is waiting for.
 */
export type Need = { 
/**
 * The name of the host's callback.
 */
fact: string, 
/**
 * Its argument as JSON text, which also identifies the read in the journal.
 */
args: string, };

export type NewCard = { 
/**
 * The idempotency key.
 */
key?: string | null, stamp: Stamp, title: string, body: string, assignee?: string | null, tenant?: string | null, workspace_kind?: string | null, workspace_path?: string | null, branch?: string | null, };

/**
 * Something that a person should know about how the checks came to pass.
 */
export type Note = { code: NoteCode, message: string, file?: string, test?: string, 
/**
 * The assertion as it was, and as it is. Untrusted.
 */
before?: string, after?: string, };

export type NoteCode = "fix_in_test" | "test_weakened" | "settings_relaxed" | "finding_suppressed" | "hard_coded" | "expectation_changed" | "feature_removed" | "tests_removed" | "suppression_added" | "policy_changed" | "original_tests_not_run" | "report_unreadable" | "flaky";

export type Notification = { 
/**
 * The same at each try, so that a receiver can drop a repeat.
 */
id: string, event: NotifyEvent, workstream: string, title: string, dir: string | null, 
/**
 * What happened and what to do, as plain text. Agents and checks have a part in it.
 */
text: string, };

export type NotifyEvent = "needs_human" | "failed" | "ready" | "escalated" | "done" | "done_with_notes";

export type NotifyTarget = { 
/**
 * Runs in the shell, and reads the notification on standard input.
 */
command?: string | null, 
/**
 * Gets the notification as a POST.
 */
url?: string | null, 
/**
 * The environment variable with the secret that signs requests to `url`.
 */
secret_env?: string | null, 
/**
 * By default, all but a `done` that has no notes.
 */
on?: NotifyEvent | NotifyEvent[] | null, };

export type NotifyWork = { "type": "notify", target: NotifyTarget, message: Notification, };

export type NudgeEvent = { "type": "attached", coordinator?: boolean, user?: string, } | { "type": "detached", } | { "type": "idle", messages: Array<ConversationMessage>, message_count?: number, } | { "type": "left_idle", by: BusyCause, } | { "type": "stopped", } | { "type": "conditions" } & Conditions | { "type": "enqueue" } & Addition | { "type": "interject", id?: string, text: string, } | { "type": "retract", id: string, } | { "type": "drain", seam: Seam, } | { "type": "send_ended", 
/**
 * From the delivery. With it, a late report cannot end a newer send.
 */
send?: number, failure?: SendFailure, };

export type NudgeOutput = { 
/**
 * Whether to drain the wake seam now.
 */
wake: boolean, planning?: Planning, delivery?: Delivery, };

export type NudgePolicy = { 
/**
 * Whether open tasks earn a nudge. Running children always do.
 */
enabled?: boolean, 
/**
 * The least time between two nudges about tasks. 0 means none.
 */
cooldown_seconds?: number, 
/**
 * What the agent's tools are called.
 */
tools?: ToolNames, };

export type NudgeReason = "fired" | "abandoned" | "disabled" | "capped" | "cooldown" | "asked_operator" | "waiting" | "corrupt" | "none_open" | "parked" | "none_active" | "too_few_messages" | "read_failed" | "too_large" | "vetoed" | "not_run" | "state_recorded" | "queued" | "discarded" | "delivered" | "nothing_to_deliver" | "returned";

export type NudgeState = { queue: Queue, interjections: Interjections, idle_tasks: Cap, idle_children: Cap, 
/**
 * The last turn was stopped, so the agent gets no advice until a person sends something.
 */
abandoned: boolean, };

export type NudgeStatus = "detached" | "busy" | "idle";

export type Observation = { status: VerificationStatus, summary: string, command: string | null, kind: CheckKind | null, exit_code: number | null, detail: string | null, attempt_id: string | null, attempt_number: number | null, };

/**
 * What to commit, and what to do afterwards.
 */
export type Outcome = { 
/**
 * Absent when nothing changed, so that nothing is written.
 */
state?: string | null, status: string, summary: string, due: Array<Due>, seq: number, entry?: string | null, prune_before?: number | null, decision: Decision, 
/**
 * Effects that the submitter may claim now, once it has ended `leftovers`.
 */
ready: Array<number>, 
/**
 * The same, for work that only a host that no one is waiting for should claim.
 */
ready_in_background: Array<number>, 
/**
 * Effects that have not ended.
 */
open: Array<number>, leftovers: Array<ProcessGroup>, };

export type Outline = { tests: Array<Routine>, 
/**
 * Functions that are not tests, fixtures included.
 */
helpers: Array<Routine>, 
/**
 * A digest of everything else.
 */
rest: string, imports: Array<string>, };

export type Page = { 
/**
 * The text of the first `h1`.
 */
heading: string | null, 
/**
 * The links in `ul.chapter-list`, or null without such a list.
 */
chapters: Array<Link> | null, };

export type Pass = { command: string, dir: string, at: number, reading: Reading, };

export type Plan = { 
/**
 * Files and folders that must exist at the end.
 */
artifacts?: Array<string>, 
/**
 * Markdown, read for its "Verification Commands" section.
 */
verification_plan?: string, implementation_plan?: string, };

export type PlanOptions = { kanban?: unknown, 
/**
 * Milliseconds since the epoch.
 */
now: number, 
/**
 * Our own board has no baseline, and commits and reports for its workers.
 */
own_board?: boolean, 
/**
 * What the ledger has been told but has not stored.
 */
unsaved?: Array<LedgerEvent>, };

export type Planning = { idle_tasks: NudgeReason, idle_children: NudgeReason, 
/**
 * The read that failed and so silenced both.
 */
veto: ErrorData | null, };

export type Policy = { 
/**
 * Replaces the checks that would be derived from the project's files.
 */
checks?: Array<CheckSpec>, 
/**
 * When checks run, and what counts as passing.
 */
gate?: GatePolicy, 
/**
 * Waking an agent that has open tasks or running children.
 */
nudge?: NudgePolicy, 
/**
 * The limits on one agent at work.
 */
workstream?: WorkstreamPolicy, 
/**
 * Agents by name, for `run --agent` and the board.
 */
agents?: Agents, 
/**
 * How cards are worked on.
 */
board?: BoardPolicy, 
/**
 * Paid work after the answer, which is off until `model` is set.
 */
post_task?: PostTaskPolicy, 
/**
 * Whom to tell when work needs a person or has ended.
 */
notify?: Array<NotifyTarget>, 
/**
 * The supervisor of review and repair.
 */
kanban?: KanbanPolicy, };

export type PostTaskEvent = { "type": "task_finished" } & FinishedTask | { "type": "stop", } | { "type": "attachments", pending: boolean, } | { "type": "switch_model", from: string, to: string, } | { "type": "wait_decision", decision: WaitDecision, };

export type PostTaskOutput = { 
/**
 * A wait that has changed, for the task's chat.
 */
wait?: ModelWait | null, answer?: DecisionAnswer | null, };

export type PostTaskPolicy = { 
/**
 * Naming one turns post-task work on. It serves the role `main`.
 */
model?: string, 
/**
 * For the role `light`, which is all but the promotion's choice. `model` by default.
 */
light_model?: string, 
/**
 * Any endpoint with OpenAI's chat completions.
 */
base_url?: string, 
/**
 * The environment variable that holds the key.
 */
api_key_env?: string, call_timeout_seconds?: number, 
/**
 * More fields for each request, such as `reasoning_effort`.
 */
request?: Record<string, unknown>, prices?: Array<Price>, 
/**
 * For each task, in the prices' currency.
 */
budget?: number, max_output_tokens?: number, 
/**
 * In order. A name that is not built in is the host's own stage.
 */
stages?: Array<string>, 
/**
 * For all of a task's waits on a model together.
 */
max_wait_seconds?: number, 
/**
 * `off`, `llm` or `every_n:K`.
 */
promotion?: string, 
/**
 * Lets a project's evidence and knowledge reach the global stores.
 */
share_project_evidence?: boolean, };

export type PostTaskStage = { name: string, outcome: StageOutcome, errors: Array<ErrorRow>, };

export type PostTaskState = { 
/**
 * Never altered by what follows.
 */
result: FinishedTask, delivery_id: string, 
/**
 * Null for a task that gets no post-task work.
 */
post_task_synthesis: Checkpoint | null, post_task_stop_reason: string | null, 
/**
 * For a history: `finalizing` while the checkpoint is open, and then the task's own status.
 */
phase: string, worker_slot_held: boolean, stages: Array<PostTaskStage>, ledger: Array<Spend>, waits: Array<ModelWait>, facts: TaskFacts, reflection: Reflection | null, };

export type PostTaskWork = { "type": "deliver_answer", delivery_id: string, answer: string, } | { "type": "record_facts", row: TaskFacts, } | { "type": "call_model", route: ModelRoute, 
/**
 * In the shape of OpenAI's chat completions, as are `tools`.
 */
messages: ChatMessage[], tools: ChatTool[], max_output_tokens: number, } | { "type": "probe_model", route: ModelRoute, } | { "type": "persist_role", route: ModelRoute, } | { "type": "run_stage", stage: string, task: FinishedTask, replies: Array<string>, } | { "type": "write_backlog", expected: string | null, text: string, } | { "type": "propose", request: PromotionRequest, } | { "type": "task_done", delivery_id: string, answer: string, } | { "type": "delete_mailbox" };

export type PostedChild = { ws_id: string, state: string, };

/**
 * The lists that a harness last posted to the server, which answers the core's reads with them.
 */
export type PostedLists = { tasks?: Array<PostedTask>, children?: Array<PostedChild>, };

export type PostedTask = { id?: string | number, status: string, title?: string, };

export type Predecessor = { chain: string, standing: Standing, 
/**
 * The commit that has its work.
 */
head: string | null, 
/**
 * Reports can arrive out of order, so each has a number.
 */
report: number, };

/**
 * What must still be true when an entry is delivered.
 */
export type Predicate = "tasks_open" | "children_active" | "host";

export type PresetName = "claude" | "codex" | "gemini";

/**
 * For a million tokens.
 */
export type Price = { model: string, input: number, output: number, };

export type ProcessGroup = { pid: number, 
/**
 * The leader's start time, so that a reused id is never mistaken for it.
 */
started: string, };

/**
 * Only a person, through the supervisor's board, starts work from it.
 */
export type PromotionRequest = { schema_version: number, ts: string, objective: string, requires_plan_review: boolean, backlog_id: string, source: string, origin_task_id: string, };

/**
 * One thing that a verdict rests on.
 */
export type Provenance = { source: Source, subject: string, status: Relevance, };

export type ProviderError = { message: string, 
/**
 * HTTP's, so 200 for an error inside a stream. Absent if no response came.
 */
status?: number | null, 
/**
 * Every `code` and `type` on the error, its body and its chain of causes.
 */
codes?: Array<string> | null, 
/**
 * The headers `retry-after-ms`, and `retry-after` as seconds or as a time since the epoch.
 */
retry_after_ms?: number | null, retry_after_seconds?: number | null, retry_at?: number | null, };

export type Purpose = "baseline" | "verify" | "failed_first" | "rerun" | "original_settings" | "original_tests" | "start" | "control";

export type Queue = { last_seq: number, 
/**
 * In order of `seq`.
 */
entries: Array<QueueEntry>, };

export type QueueEntry = { seq: number, kind: string, channel: Channel, text: string, metadata: unknown, predicate: Predicate | null, };

/**
 * Whether the assertion runs, and its failure fails the test.
 */
export type Reach = "never" | "conditional" | "always";

/**
 * What one run of a check showed.
 */
export type Reading = { outcome: CheckOutcome, exit_code: number | null, 
/**
 * The runner's summary or first error, on one line.
 */
detail: string, 
/**
 * The lines that best explain the outcome. Untrusted.
 */
excerpt: string, 
/**
 * Tests that passed or failed, when the runner counted them.
 */
tests_run: number | null, failing_tests: Array<string>, 
/**
 * Whether `failing_tests` accounts for everything that went wrong.
 */
all_failures_named: boolean, report?: TestReport, 
/**
 * For a run on a copy: why it could not start, or may have run code from outside the copy.
 */
doubt?: string, 
/**
 * The only doubt is that the copy lacks build output, which may be why a test failed.
 */
lacks_output?: boolean, findings?: Findings, duration_ms?: number, };

export type Reason = { code: ReasonCode, 
/**
 * A sentence for a person.
 */
message: string, };

export type Receipt = { 
/**
 * Which of its workstream's tasks it is, from 1.
 */
task: number, title: string, status: WorkstreamStatus, reasons: Array<Reason>, start_tree?: string | null, 
/**
 * Null while the work goes on, when it is the files as they are.
 */
end_tree?: string | null, 
/**
 * Fingerprints, of which each two enclose a run of the checks.
 */
check_spans: Array<string>, 
/**
 * Such as `PASS npm test`.
 */
checks: Array<string>, failing: Array<string>, 
/**
 * Tests that failed at the start or since, and no longer do.
 */
fixed: Array<string>, 
/**
 * What did not pass, or was changed, and was let through. Each is a sentence.
 */
excused: Array<string>, violations: Array<Note>, notes: Array<Note>, 
/**
 * The end of what the agent printed, if its last turn crashed.
 */
crash_output?: string | null, turns?: number | null, duration_ms?: number | null, tokens?: number | null, cost?: number | null, };

export type Reflection = { task_id: string, reflection: string, backlog_candidates: Array<BacklogCandidate>, memory_actions: { type: 'knowledge_write' | 'scratchpad_append' | 'identity_update_candidate', topic?: string, content?: string }[], 
/**
 * Why actions were not taken.
 */
rejected_actions?: Array<string>, skipped_actions: Array<string>, 
/**
 * Why there is no reflection, if it failed.
 */
memory_operation_errors?: Array<ErrorRow>, };

export type Relevance = "supports" | "contradicts" | "missing" | "context";

export type Remember = { tree: string, at: number, };

export type Replayed = { seq: number, recorded: Decision, 
/**
 * Null when it could not be decided again.
 */
replayed: Decision | null, 
/**
 * In more than its words.
 */
differs: boolean, 
/**
 * It is the same decision, in other words.
 */
reworded: boolean, 
/**
 * Why the journal can say nothing about what would have followed.
 */
ends: string | null, };

/**
 * What a callback returned, or the message of its failure.
 */
export type Reply = { "value": unknown } | { "failure": string };

export type ResidentDecision = { seq: number, status: NudgeStatus, reasons: Array<Reason>, 
/**
 * Null for a repeated event, which decides nothing.
 */
output: NudgeOutput | null, };

export type Retention = { 
/**
 * It has ended, and owes no one anything. Work that has failed still waits for a person.
 */
is_finished: boolean, 
/**
 * The id of the workstream that started it, which may yet resume it.
 */
parent: string | null, };

export type Role = "product" | "test" | "setting";

export type Routine = { 
/**
 * With the groups that hold it, joined by ` > `.
 */
name: string, 
/**
 * Of its code, without its name, comments and layout.
 */
digest: string, state: TestState, assertions: Array<Assertion>, 
/**
 * The identifiers that it uses.
 */
names: Array<string>, 
/**
 * The rows of its table, if it has one.
 */
cases?: number, 
/**
 * The names that it replaces with mocks.
 */
mocks: Array<string>, 
/**
 * It holds a syntax error, so its assertions may be incomplete.
 */
unreadable: boolean, };

export type Ruling = "accept" | "continue" | "stop";

/**
 * A copy of the tree `to`, in which the files with these roles are as they were in `from`.
 */
export type ScratchSpec = { from: string, to: string, restore: Array<Role>, rules: FileRules, };

export type Seam = "user" | "tool" | "wake";

export type SendFailure = { 
/**
 * A person cancelled it, so their own messages are not sent again.
 */
cancelled?: boolean, 
/**
 * The user message had reached the conversation.
 */
appended?: boolean, 
/**
 * How many of the entries had reached it.
 */
delivered?: number, };

export type Setup = { policy?: Policy, 
/**
 * The names of its callbacks.
 */
offers: Array<string>, 
/**
 * Its traits, and whatever a later process needs in order to take over.
 */
host?: HostTraits & Partial<Launch> & PostedLists, 
/**
 * The policy is in a file that the agent could edit, so the core decides when a change applies.
 */
pinned?: boolean, };

export type Source = "check" | "plan" | "items" | "work_tree";

/**
 * One physical send.
 */
export type Spend = { stage: string, model: string, state: SpendState, 
/**
 * The upper bound until it is settled, and 0 once it is released.
 */
cost: number, };

export type SpendState = "reserved" | "dispatched" | "settled" | "released" | "unresolved";

export type StageOutcome = "pending" | "no_op" | "succeeded" | "failed" | "interrupted" | "skipped";

/**
 * What a host's own stage answers. With no key at all, it has succeeded.
 */
export type StageResult = { 
/**
 * Make this paid call, then run the stage again with the reply added to `replies`.
 */
prompt?: string, role?: ModelRole, no_op?: boolean, errors?: Array<ErrorRow>, 
/**
 * What it threw.
 */
error?: ProviderError, };

export type Stamp = { kind: StampKind, root: string, parent: string | null, head_commit: string, cycle: number, };

export type StampKind = "review" | "repair";

export type Standing = "unfinished" | "ready" | "landed" | "cancelled";

/**
 * A `human_message` does one thing or the other by how the workstream stands when it arrives,
 * which a person cannot know. These say which is meant.
 */
export type SteeringEvent = { "type": "interject", text: string, } | { "type": "follow_up", text: string, };

/**
 * What one run of a decision comes to.
 */
export type StepResult<Decided> = { "type": "needs", needs: Array<Need>, } | { "type": "decided", outcome: Decided, };

export type StopReason = "completed" | "interrupted" | "rate_limited" | "context_overflow" | "crashed" | "refused";

export type StoredWorkstream = { 
/**
 * The one in force.
 */
policy: Policy, 
/**
 * The folder that it works in.
 */
cwd: string | null, 
/**
 * Null unless `run` started it.
 */
launch: Launch | null, lists: PostedLists, 
/**
 * The turn that a harness has yet to acknowledge.
 */
wake: Turn | null, 
/**
 * The number of the turn that is running.
 */
live_turn: number | null, 
/**
 * What a person first asked for.
 */
task: string, 
/**
 * The agent's last message.
 */
answer: string, 
/**
 * The fingerprints when the work began, and when it was last accepted.
 */
start_tree: string | null, checked_tree: string | null, 
/**
 * The fingerprints before and after each run of checks that wrote something, in turn.
 */
check_spans: Array<string>, 
/**
 * Those of the latest verdict that had any checks to audit.
 */
notes: Array<Note>, 
/**
 * Whether a tool that is made for editing has been used in its latest task.
 */
has_edited: boolean, 
/**
 * The id of the post-task work on its latest task.
 */
post_task: string | null, };

export type Strength = "vacuous" | "weak" | "partial" | "exact";

export type Summary = { key: string, place: string, status: string, title: string, dir: string | null, turns: number, reasons: Array<Reason>, updated_at: number, 
/**
 * When its executors should next look at it, by the host's clock.
 */
due_at: number | null, };

export type SupervisorSettings = { enabled: boolean, interval_seconds: number, max_cycles: number, max_chains: number, review_assignee: string, 
/**
 * Null for the root's own.
 */
repair_assignee: string | null, 
/**
 * Empty for all.
 */
assignees: Array<string>, since: number | null, 
/**
 * A sentence for each value that was no good.
 */
fallbacks: Array<string>, };

export type Task = { task: string, acceptance_criteria?: Array<string>, 
/**
 * In addition to the policy's.
 */
checks?: Array<CheckSpec>, plan?: Plan, 
/**
 * The project's absolute path, to tell which absolute paths lie inside it.
 */
root?: string, 
/**
 * The `evidence` of a verdict from before the work began.
 */
baseline?: Array<Evidence>, };

/**
 * What is known of a task without asking a model.
 */
export type TaskFacts = { id: string, status: TaskOutcome, files_rescued: { count: number, state: 'positive' | 'zero' | 'unknown', hash_computed: false, stores: string[] }, };

export type TaskOutcome = "completed" | "failed" | "cancelled";

export type TaskSize = "small" | "standard" | "large";

export type TaskView = { 
/**
 * Of the latest task.
 */
receipt: Receipt, 
/**
 * Of the last few before it that changed any file, oldest first.
 */
earlier: Array<Receipt>, 
/**
 * The answer in which the agent asked for a decision, or said that it is blocked.
 */
request: string | null, 
/**
 * The fingerprint whose tests and settings the work is held to, and what counts as those.
 */
pinned_tree: string | null, rules: FileRules, 
/**
 * Processes of work that is no longer wanted.
 */
leftovers: Array<ProcessGroup>, 
/**
 * How many notifications have yet to be sent.
 */
unsent: number, };

/**
 * What was done to a test that existed at the start.
 */
export type TestEdit = { file: string, 
/**
 * Empty for a whole file that no parser reads.
 */
name: string, kind: EditKind, 
/**
 * The assertions that it lost, and those that it gained.
 */
before: string | null, after: string | null, 
/**
 * Names that it used, and that the changed product files no longer hold.
 */
removed_names: Array<string>, 
/**
 * The product defined one of those, or the test's file imported a file that is gone.
 */
subject_removed: boolean, };

export type TestId = { 
/**
 * From the project's root, where the runner names it.
 */
file?: string | null, 
/**
 * With the groups that hold it, joined by ` > `.
 */
name: string, };

/**
 * The host keeps the whole list of tests, and this names it.
 */
export type TestReport = { 
/**
 * What `missingTests` knows the list by.
 */
id?: string | null, 
/**
 * How many tests passed or failed.
 */
ran?: number | null, failures: Array<Failure>, 
/**
 * Why a report could not be read.
 */
problem?: string | null, 
/**
 * The host can run some of these tests alone, given a check's `only`.
 */
can_select?: boolean, 
/**
 * Those of the check's `only` that ran and passed.
 */
passed?: Array<TestId>, };

export type TestState = "skip" | "conditional" | "active";

/**
 * A chain numbers its requests, so that a late release cannot undo a later request.
 */
export type Ticket = { 
/**
 * The chain's key.
 */
chain: string, number: number, };

export type TimelineEntry = { at: number, kind: TimelineKind, reason_code: TimelineReason, observations: Array<Observation>, };

export type TimelineKind = "verify_skip" | "verify_observation";

export type TimelineReason = "verification_not_required" | "verification_planned" | "verification_pending" | "verification_stale" | "verification_command_passed" | "verification_command_failed" | "verification_command_skipped" | "verification_commands_missing";

/**
 * What is empty is not known, or has not changed.
 */
export type Todo = { id: string, title: string, status: string, };

export type ToolKind = "read" | "write" | "edit" | "patch" | "shell";

export type ToolNames = { 
/**
 * The tool for its task list.
 */
tasks?: string, 
/**
 * The tool for waiting on children.
 */
wait?: string, };

export type ToolUse = { kind: ToolKind, 
/**
 * The tool's own name, if it is not `kind`.
 */
name?: string, failed?: boolean, paths?: Array<string>, command?: string, line_changes?: number, };

export type TraceEntry = { stage: TraceStage, outcome: TraceOutcome, decision_code: GateReason, decision_summary: string, };

export type TraceOutcome = "continue" | "complete" | "finalize";

export type TraceStage = "definition_of_done";

export type Turn = { 
/**
 * Counts from 1.
 */
turn: number, message: string, 
/**
 * No person asked for this turn.
 */
wake: boolean, 
/**
 * The last turn failed or was cut off, and this one repeats its message.
 */
retry?: boolean, };

export type TurnEnd = { 
/**
 * The agent's last message, or after a crash the end of its output.
 */
text?: string, 
/**
 * The tools that the last message called.
 */
tool_calls?: Array<string>, 
/**
 * `completed` unless given.
 */
stop?: StopReason, 
/**
 * What went wrong, for a person to read.
 */
error?: string, 
/**
 * When a rate limit resets.
 */
retry_after_seconds?: number, 
/**
 * Counters by name. `input_tokens`, `output_tokens` and `cost` count towards the allowance.
 */
usage?: { [key in string]: number }, 
/**
 * The tools that the agent was not permitted to use.
 */
denied_tools?: Array<string>, 
/**
 * The turn's number. The end of any turn but the live one is refused.
 */
turn?: number, };

/**
 * What the host knows about a turn that has ended.
 */
export type TurnRecord = { usage?: { [key in string]: number }, tool_results?: number, iterations?: number, 
/**
 * The host's own trace events, handed back in the summary.
 */
trace?: unknown[], };

export type TurnSummary = { run_id: string, usage: { [key in string]: number }, cumulative_usage: { [key in string]: number }, trace: unknown[], completion_trace: Array<TraceEntry>, completion_decision_code: GateReason | null, completion_decision_summary: string | null, memory_offer: MemoryOffer | null, };

export type TurnWork = { "type": "turn_due" } | { "type": "turn" } & Turn;

export type UserMessage = { role: "user", content: string, };

export type Verdict = { result: Ruling, reason: GateReason, cause: Cause | null, 
/**
 * A sentence for a person.
 */
summary: string, 
/**
 * What to send the agent, when it must continue.
 */
message: UserMessage | null, 
/**
 * What to show in place of the agent's own answer. Empty when it must continue.
 */
final_response: string, status: GateStatus, confidence: Confidence, verification_status: VerificationStatus | null, observations: Array<Observation>, provenance: Array<Provenance>, evidence: Array<Evidence>, 
/**
 * How the checks were bent. This and `notes` need a host that can run the original tests.
 */
violations?: Array<Note>, 
/**
 * What a person should know, although it does not stop the work.
 */
notes?: Array<Note>, };

export type Verification = "passed" | "failed" | "inconclusive";

export type VerificationStatus = "planned" | "pending" | "stale" | "passed" | "failed" | "skipped" | "missing";

/**
 * A record, by the kind in its key.
 */
export type View = { "kind": "workstream" } & StoredWorkstream | { "kind": "gate", state: GateState, } | { "kind": "nudges", state: NudgeState, } | { "kind": "post_task", state: PostTaskState, } | { "kind": "memory", parts: MemoryParts & Record<string, unknown>, } | { "kind": "chain", state: ChainState, board: string, 
/**
 * What the last review of an escalated chain asked for.
 */
findings: Array<string>, is_editable: boolean, } | { "kind": "board", granted: Array<Ticket>, waiting: number, } | { "kind": "ledger" };

export type WaitAction = "retry" | "switch" | "auto_continue";

export type WaitDecision = { request_id: string, decision_id: string, revision: number, action: WaitAction, 
/**
 * The rest are for `switch`, which needs `model`.
 */
model?: string | null, credential_profile_id?: string | null, use_local?: boolean | null, persist_role?: boolean | null, };

export type WaitReason = "quota" | "auth" | "unavailable" | "unknown_model";

export type When = "always" | "changed";

export type WorkspacePackage = { dir: string, 
/**
 * The folders of the packages that it depends on. The root's is empty.
 */
needs: Array<string>, };

export type WorkstreamEvent = { "type": "human_message" } & HumanMessage | { "type": "retract", message_id: string, } | { "type": "turn_acknowledged", turn: number, } | { "type": "turn_ended" } & TurnEnd | { "type": "tool_used" } & ToolUse | { "type": "compacted", } | { "type": "interrupt", } | { "type": "pause", } | { "type": "resume", 
/**
 * Something to tell the agent, such as the answer to its question.
 */
text?: string, 
/**
 * Accept the checks as they are now.
 */
repin?: boolean, } | { "type": "cancel", } | { "type": "child_started", child: string, attempt?: number, task?: string, } | { "type": "child_active", child: string, attempt?: number, } | { "type": "child_ended", child: string, attempt?: number, outcome?: ChildOutcome, result?: string, } | { "type": "child_result_read", child: string, attempt?: number, } | { "type": "tasks_changed", } | { "type": "news", kind: string, text: string, quiet?: boolean, };

export type WorkstreamOutcome = "continue" | "wait" | "done" | "needs_human" | "failed" | "cancelled";

export type WorkstreamOutput = { 
/**
 * Present when this decision reached one, so that each is announced once.
 */
outcome: WorkstreamOutcome | null, verdict: Verdict | null, 
/**
 * For a hook to keep, and to answer `lastRun` with.
 */
last_run?: LastRun, 
/**
 * For a hook to pass on.
 */
background?: BackgroundNews, };

export type WorkstreamPolicy = { 
/**
 * Wakes for each message from a person.
 */
max_wakes?: number, 
/**
 * `input_tokens` plus `output_tokens`, since a person last spoke.
 */
max_tokens?: number, 
/**
 * In the unit of the `cost` that turns report, since a person last spoke.
 */
max_cost?: number, 
/**
 * Since a person last spoke.
 */
max_seconds?: number, 
/**
 * Wakes in a row that may bring no progress.
 */
max_stagnant_wakes?: number, 
/**
 * Crashed turns, or failed reads, in a row.
 */
max_failures?: number, 
/**
 * The first wait after a failure. It doubles each time, up to 5 minutes.
 */
backoff_seconds?: number, turn_timeout_seconds?: number, 
/**
 * How long a turn stays on offer to a harness before it counts as crashed.
 */
acknowledge_seconds?: number, 
/**
 * How long a child may be silent before it counts as lost.
 */
child_timeout_seconds?: number, 
/**
 * How many generations of children may be started below one workstream.
 */
max_depth?: number, 
/**
 * How long the agent may wait for outside work without getting anywhere.
 */
max_wait_seconds?: number, };

export type WorkstreamStatus = "working" | "checking" | "waiting" | "paused" | "needs_human" | "done" | "failed" | "cancelled";

export type WorktreeStart = { "from": "checkout", heads: Array<string>, base: string | null, } | { "from": "branch", head: string, was_kept: boolean, } | { "from": "commit", commit: string, was_kept: boolean, };

export type ReasonCode = "abandoned" | "activity_recorded" | "allowance_spent" | "asked_operator" | "awaiting_children" | "awaiting_compaction" | "awaiting_outside_work" | "awaiting_predecessors" | "awaiting_supervisor" | "awaiting_worker" | "background_failed" | "baseline_recorded" | "baseline_running" | "blocked" | "cancelled" | "capped" | "card_blocked" | "card_edited" | "card_proposed" | "card_running" | "checking_in_background" | "checks_lost" | "checks_pinned" | "checks_weakened_reentry" | "child_ended" | "child_lost" | "child_started" | "comment_added" | "context_overflow" | "cooldown" | "corrupt" | "delivered" | "disabled" | "discarded" | "driver_gone" | "escalated" | "event_recorded" | "fired" | "gate_skipped" | "hook_timed_out" | "human_message" | "interrupted" | "landed" | "landing" | "landing_failed" | "landing_refused" | "ledger_updated" | "memory_updated" | "model_called" | "model_wait" | "new_test_fails" | "no_change" | "no_progress" | "non_mutating_response_accepted" | "none_active" | "none_open" | "not_run" | "nothing_to_deliver" | "nothing_to_do" | "notification_failed" | "notification_sent" | "originals_running" | "others_work" | "parked" | "passes_reused" | "paused" | "pending_items_continue" | "planned_artifacts_missing_continue" | "planning" | "post_task_completed" | "post_task_degraded" | "predecessor_cancelled" | "preparing_worktree" | "question" | "queued" | "rate_limited" | "read_failed" | "ready_for_merge" | "repeated_event" | "rerun_running" | "result_stored" | "resumed" | "returned" | "send_failed" | "slots_changed" | "stage_ended" | "start_running" | "state_recorded" | "still_failed" | "task_list_damaged" | "task_needs_user" | "task_started" | "task_status_unknown" | "tasks_blocked" | "tasks_vanished" | "too_few_messages" | "too_large" | "too_many_failures" | "tools_denied" | "turn_accepted" | "turn_crashed" | "turn_due" | "turn_ended" | "turn_refused" | "turn_started" | "turn_timed_out" | "usage_not_counted" | "verdict_unclear" | "verification_failed_no_new_changes" | "verification_failed_reentry" | "verification_inconclusive" | "verification_no_new_failures" | "verification_passed" | "verification_pending" | "verification_retry_budget_exhausted" | "verification_stale" | "vetoed" | "violations_stand" | "waited_too_long" | "waiting" | "wake_dropped" | "work_claimed" | "work_lost" | "work_still_running" | "worktree_kept" | "worktree_removed";

export type Output = Partial<GateOutput & NudgeOutput & PostTaskOutput & WorkstreamOutput>;

export type Work = HandoffWork | ChainWork | GateWork | LedgerWork | MachineWork | NotifyWork | PostTaskWork | TurnWork;
