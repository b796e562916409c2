import type { Input, JournalLine, Policy, Replayed } from "../../pkg/types.js";
import { checkText, iterable, plain } from "./bounds.ts";
import { Handle } from "./core.ts";
import { checkPolicy } from "./decider.ts";
import type { Decision } from "./decision.ts";
import { fromStore } from "./records.ts";
import type { Store } from "./store.ts";

const PAGE = 100;

/** A record's journal, one line of JSON for each entry. Keys read `workstream/ID`, `gate/ID`… */
export async function* exportJournal(store: Store, key: string): AsyncGenerator<string> {
  for (let after = 0; ; ) {
    const entries = await fromStore(() => store.journal(key, after, PAGE));
    for (const { seq, text } of entries) {
      after = seq;
      yield text;
    }
    if (entries.length < PAGE) return;
  }
}

/** A past decision, with its time and what it was about. */
export type HistoryEntry<D, Event = unknown> = D & {
  at: number;
  input: Exclude<Input, { type: "event" }> | (Extract<Input, { type: "event" }> & { event: Event });
};

/** The decisions in a record's journal, oldest first. The caller knows the record's kind. */
export async function* historyOf<D extends Decision, Event = unknown>(
  store: Store,
  key: string,
): AsyncGenerator<HistoryEntry<D, Event>> {
  const id = key.slice(key.indexOf("/") + 1);
  for await (const line of exportJournal(store, key)) {
    const {
      seq,
      at,
      input,
      decision: { output, ...decision },
    }: JournalLine = JSON.parse(line);
    yield { id, seq, at, input, ...decision, ...output } as HistoryEntry<D, Event>;
  }
}

/**
 * Decides each entry again from its recorded facts. The top-level keys of `policy` replace the
 * recorded ones. It stops after an entry that `ends` it, where the facts are no longer enough.
 */
export async function* replay(
  lines: Iterable<string> | AsyncIterable<string>,
  policy?: Policy,
): AsyncGenerator<Replayed> {
  await checkPolicy(policy);
  const session = new Handle(({ Replay }) => new Replay(plain(policy, "invalid_policy")));
  try {
    for await (const line of iterable(lines, "invalid_journal", "lines")) {
      checkText(line, "invalid_journal", "lines");
      const entry = line.trim();
      if (!entry) continue;
      const replayed = session.use((handle) => handle.take(entry));
      yield replayed;
      if (replayed.ends) return;
    }
  } finally {
    session.release();
  }
}
