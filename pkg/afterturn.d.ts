/* tslint:disable */
/* eslint-disable */
import type * as T from "./types.js";


export class Comparison {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * A file can be larger than any event, and is not stored, so the usual limits do not apply.
     */
    add(file: T.ChangedFile): void;
    add_failed_tests(path: string, text: string): void;
    finish(): T.Edits;
    constructor(query: T.EditsQuery);
}

export class OutputReader {
    free(): void;
    [Symbol.dispose](): void;
    finish(exit: T.Exit): T.Reading;
    /**
     * Without a `kind`, it is guessed from the command.
     */
    constructor(command: string, kind: T.CheckKind | undefined);
    push(is_stderr: boolean, bytes: Uint8Array | number[]): void;
}

export class Planner {
    free(): void;
    [Symbol.dispose](): void;
    add(card: T.Card): void;
    constructor();
    /**
     * `ledger` is the stored record of the board's ledger.
     */
    plan(ledger: string | null | undefined, options: T.PlanOptions): T.BoardPlan;
}

export class Replay {
    free(): void;
    [Symbol.dispose](): void;
    constructor(policy: T.Policy | undefined);
    /**
     * Takes the next line of a journal.
     */
    take(line: string): T.Replayed;
}

export class ResidentNudges {
    free(): void;
    [Symbol.dispose](): void;
    can_be_freed(): boolean;
    is_due(now: number): boolean;
    constructor(id: string, setup: T.Setup);
    /**
     * Starts a decision and runs it. An undefined event is a tick.
     */
    open(event: unknown, event_id: string | null | undefined, now: number): T.StepResult<T.ResidentDecision>;
    /**
     * As for a `Step`.
     */
    run(replies: T.Reply[]): T.StepResult<T.ResidentDecision>;
    state(): T.NudgeState;
}

export class Step {
    free(): void;
    [Symbol.dispose](): void;
    constructor(key: string, place: string, setup: T.Setup, stored: string | null | undefined, input: T.Input, now: number);
    /**
     * `replies` answer the needs of the last run, in order.
     */
    run(replies: T.Reply[]): T.StepResult<T.Outcome>;
}

export class Survey {
    free(): void;
    [Symbol.dispose](): void;
    constructor();
    /**
     * As for a `Step`.
     */
    run(replies: T.Reply[]): T.StepResult<T.Discovery>;
}

declare function __wbg_reset_state(): void;

export function check_policy(policy: unknown): void;

/**
 * After a trap: the next call gets a fresh instance.
 */
export function discard_instance(): void;

export function edits_files(command: string): boolean;

export function is_read_only(command: string): boolean;

export function is_source(path: string): boolean;

export function may_declare_tests(path: string): boolean;

/**
 * Whether `current` has changes that only a repin would bring into force.
 */
export function pins_differ(stored: T.Policy, current: T.Policy): boolean;

export function policy_defaults(is_hooked: boolean): T.Policy;

/**
 * Gives the items of a backlog file, by rank. People edit it, so any key but `id` can be missing.
 */
export function read_backlog(file: string): ({ id: string } & Record<string, string | undefined>)[];

/**
 * Gives a reflection's entry, or null if the reply is invalid.
 */
export function read_reflection(reply: string): unknown;

export function roles_of(changes: T.FileChange[], rules: T.FileRules): T.Role[];

export function start(): void;

export function start_order(known: Record<string, string[]>, _new: Record<string, string[]>): string[];

export function supervisor_settings(kanban: unknown): T.SupervisorSettings;

export function view_record(key: string, stored: string): T.View;

export function view_retention(key: string, stored: string): T.Retention;

export function view_summary(stored: string, now: number): T.Summary;

export function view_task(key: string, stored: string): T.TaskView;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_comparison_free: (a: number, b: number) => void;
    readonly __wbg_outputreader_free: (a: number, b: number) => void;
    readonly __wbg_planner_free: (a: number, b: number) => void;
    readonly __wbg_replay_free: (a: number, b: number) => void;
    readonly __wbg_residentnudges_free: (a: number, b: number) => void;
    readonly __wbg_step_free: (a: number, b: number) => void;
    readonly __wbg_survey_free: (a: number, b: number) => void;
    readonly check_policy: (a: any) => [number, number];
    readonly comparison_add: (a: number, b: any) => [number, number];
    readonly comparison_add_failed_tests: (a: number, b: number, c: number, d: number, e: number) => void;
    readonly comparison_finish: (a: number) => [number, number, number];
    readonly comparison_new: (a: any) => [number, number, number];
    readonly discard_instance: () => void;
    readonly edits_files: (a: number, b: number) => number;
    readonly is_read_only: (a: number, b: number) => number;
    readonly is_source: (a: number, b: number) => number;
    readonly may_declare_tests: (a: number, b: number) => number;
    readonly outputreader_finish: (a: number, b: any) => [number, number, number];
    readonly outputreader_new: (a: number, b: number, c: any) => [number, number, number];
    readonly outputreader_push: (a: number, b: number, c: number, d: number) => void;
    readonly pins_differ: (a: any, b: any) => [number, number, number];
    readonly planner_add: (a: number, b: any) => [number, number];
    readonly planner_new: () => number;
    readonly planner_plan: (a: number, b: number, c: number, d: any) => [number, number, number];
    readonly policy_defaults: (a: number) => [number, number, number];
    readonly read_backlog: (a: number, b: number) => [number, number, number];
    readonly read_reflection: (a: number, b: number) => [number, number, number];
    readonly replay_new: (a: any) => [number, number, number];
    readonly replay_take: (a: number, b: number, c: number) => [number, number, number];
    readonly residentnudges_can_be_freed: (a: number) => number;
    readonly residentnudges_is_due: (a: number, b: number) => number;
    readonly residentnudges_new: (a: number, b: number, c: any) => [number, number, number];
    readonly residentnudges_open: (a: number, b: any, c: number, d: number, e: number) => [number, number, number];
    readonly residentnudges_run: (a: number, b: any) => [number, number, number];
    readonly residentnudges_state: (a: number) => [number, number, number];
    readonly roles_of: (a: any, b: any) => [number, number, number];
    readonly start: () => void;
    readonly start_order: (a: any, b: any) => [number, number, number];
    readonly step_new: (a: number, b: number, c: number, d: number, e: any, f: number, g: number, h: any, i: number) => [number, number, number];
    readonly step_run: (a: number, b: any) => [number, number, number];
    readonly supervisor_settings: (a: any) => [number, number, number];
    readonly survey_new: () => number;
    readonly survey_run: (a: number, b: any) => [number, number, number];
    readonly view_record: (a: number, b: number, c: number, d: number) => [number, number, number];
    readonly view_retention: (a: number, b: number, c: number, d: number) => [number, number, number];
    readonly view_summary: (a: number, b: number, c: number) => [number, number, number];
    readonly view_task: (a: number, b: number, c: number, d: number) => [number, number, number];
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path?: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
