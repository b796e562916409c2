import type { Summary, WorkstreamStatus } from "../../../pkg/types.js";
import { changesOf, oneAtATime } from "../../host/changes.ts";
import { isDamage } from "../../host/errors.ts";
import type { Overview, OverviewQuery, WorkstreamRow } from "../../host/page-api.ts";
import { summaryAt, unreadable, withDamageSeen } from "../../host/views.ts";
import { PRUNE_KEY } from "../runtime/prune.ts";
import { keyOf } from "../runtime/store.ts";
import { withLiveDriverSeen } from "../runtime/summaries.ts";
import { STATUSES } from "../terminal/wording.ts";
import { nowAt, type ServerContext } from "./context.ts";

const PREFIX = keyOf("");
/** A viewer that has missed more changes than this is told to fetch everything again. */
const REMEMBERED_CHANGES = 500;
/** A record that no worker has taken this long after it was due is inspected for damage. */
const OVERDUE_MS = 5_000;

export const STATUS_ORDER = Object.keys(STATUSES) as WorkstreamStatus[];

export function rowOf(summary: Summary): WorkstreamRow {
  const { key, title, dir, turns, reasons, updated_at } = summary;
  const status = summary.status as WorkstreamStatus;
  const row = { id: key.slice(PREFIX.length), status, title, dir, turns, reasons, updated_at };
  return summary.place.startsWith("caller:hook") ? { ...row, hooked: true } : row;
}

const textOf = ({ id, title, dir, reasons }: WorkstreamRow): string =>
  [id, title, dir, ...reasons.map(({ message }) => message)].join("\n").toLowerCase();

/** A copy of every workstream's summary, kept up from the store's changes. It is only a cache. */
export class Overviews {
  readonly #rows = new Map<string, WorkstreamRow>();
  /** Summaries that may read differently once they are overdue, without any commit. */
  readonly #timed = new Map<string, { stored: string; due_at: number; wasInspected?: boolean }>();
  #recent: string[] = [];
  #mark?: string;
  /** How many changes have been seen. */
  version = 0;

  constructor(private readonly context: ServerContext) {}

  /** Resolves once all that was committed before the call is here. */
  readonly refresh = oneAtATime(() => this.#catchUp());

  /** The keys of the records, of any kind, that changed after `version`. Null if it is too old. */
  changedSince(version: number): string[] | null {
    const from = this.#recent.length - (this.version - version);
    return from < 0 ? null : [...new Set(this.#recent.slice(from))];
  }

  query({ q = "", status, limit = 100 }: OverviewQuery): Overview {
    const wanted = q.trim().toLowerCase();
    const groups = new Map(STATUS_ORDER.map((name) => [name, [] as WorkstreamRow[]]));
    const counts = Object.fromEntries(STATUS_ORDER.map((name) => [name, 0])) as Overview["counts"];
    for (const row of this.#rows.values()) {
      counts[row.status] += 1;
      const fits = (!status || row.status === status) && (!wanted || textOf(row).includes(wanted));
      if (fits) groups.get(row.status)?.push(row);
    }
    const rows = [...groups.values()].flatMap((group) =>
      group.sort((a, b) => b.updated_at - a.updated_at),
    );
    return { rows: rows.slice(0, limit), matching: rows.length, counts };
  }

  async #catchUp(): Promise<void> {
    const now = nowAt(this.context);
    const query = this.#mark === undefined ? { prefix: PREFIX } : { changedAfter: this.#mark };
    let wasPruned = false;
    this.#mark = await changesOf(this.context.store, query, async ({ key, summary }) => {
      this.#recordChange(key);
      wasPruned ||= key === PRUNE_KEY;
      if (key.startsWith(PREFIX)) await this.#read(key, summary, now);
    });
    if (wasPruned) await this.#dropDeleted();
    for (const [key, timed] of this.#timed) {
      if (timed.due_at >= now) continue;
      let summary = await this.#summaryAt(key, timed.stored, now);
      if (!timed.wasInspected && timed.due_at + OVERDUE_MS < now) {
        summary = await withDamageSeen(this.context.store, summary);
        timed.wasInspected = true;
      }
      if (summary.status === this.#rows.get(key)?.status) continue;
      this.#rows.set(key, rowOf(summary));
      this.#timed.delete(key);
      this.#recordChange(key);
    }
    this.#recent = this.#recent.slice(-REMEMBERED_CHANGES);
  }

  async #dropDeleted(): Promise<void> {
    const gone = new Set(this.#rows.keys());
    await changesOf(this.context.store, { prefix: PREFIX }, ({ key }) => gone.delete(key));
    for (const key of gone) {
      this.#rows.delete(key);
      this.#timed.delete(key);
      this.#recordChange(key);
    }
  }

  #recordChange(key: string): void {
    this.version += 1;
    this.#recent.push(key);
  }

  async #summaryAt(key: string, stored: string, now: number): Promise<Summary> {
    const summary = summaryAt(key, stored, now);
    return withLiveDriverSeen(this.context.store, summary).catch((error) => {
      // One damaged record must not hide the rest.
      if (isDamage(error)) return unreadable(summary, error);
      throw error;
    });
  }

  async #read(key: string, stored: string, now: number): Promise<void> {
    const summary = await this.#summaryAt(key, stored, now);
    const { status, due_at } = summary;
    this.#rows.set(key, rowOf(summary));
    if (due_at === null || status === "needs_human") this.#timed.delete(key);
    else this.#timed.set(key, { stored, due_at });
  }
}
