export type Awaitable<T> = T | Promise<T>;

/** A time at which the executors of `place` should look at a record. */
export interface Due {
  place: string;
  /** Milliseconds since the epoch. */
  at: number;
  /** When this was written. A clock that reads earlier has stepped back, so the record is due. */
  since: number;
}

/** One record as the core hands it over. A store never parses `state` or `summary`. */
export interface StoredRecord {
  state: string;
  status: string;
  summary: string;
  due: Due[];
}

export interface JournalEntry {
  /** Counts up from 1 within a record. */
  seq: number;
  text: string;
}

export interface Commit {
  record: StoredRecord;
  entry?: JournalEntry;
  /** Delete this record's journal entries with a lower `seq`. */
  pruneBefore?: number;
}

export interface ListQuery {
  prefix?: string;
  status?: string;
  /** An earlier page's `changed`. The answer may repeat a record, but never misses one. */
  changedAfter?: string;
  /** The previous page's `cursor`. */
  cursor?: string;
  limit: number;
}

export interface ListPage {
  /** In key order. */
  items: { key: string; status: string; summary: string }[];
  /** Present when there may be another page. */
  cursor?: string;
  /** Keep the first page's value and pass it as `changedAfter` to see what was committed since. */
  changed: string;
}

/** Everything that Afterturn asks of storage. */
export interface Store {
  load(key: string): Awaitable<{ version: number; state: string } | undefined>;
  /**
   * Writes all of `change` and raises the version by one, or writes nothing and answers false
   * because the version is no longer `expectedVersion`. A record that does not exist has version 0.
   */
  commit(key: string, expectedVersion: number, change: Commit): Awaitable<boolean>;
  /** Entries with a `seq` above `after`, oldest first. */
  journal(key: string, after: number, limit: number): Awaitable<JournalEntry[]>;
  list(query: ListQuery): Awaitable<ListPage>;
  /**
   * Records with a `Due` at one of `places` whose `at <= now` or `since > now`: each record once,
   * with its earliest such `at`, earliest first.
   */
  due(places: string[], now: number, limit: number): Awaitable<{ key: string; at: number }[]>;
  /**
   * Deletes the record with its journal and due times, or answers false as `commit` does. It is never
   * asked to delete the record that was committed last, so `changed` may be read off the records.
   */
  remove?(key: string, expectedVersion: number): Awaitable<boolean>;
}
