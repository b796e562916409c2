import type { Policy, Replayed } from "../../pkg/types.js";
import { checkText, iterable, plain } from "./bounds.ts";
import { Handle } from "./core.ts";
import { checkPolicy } from "./decider.ts";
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
