import { type Call, gather } from "./gather.ts";
import { type Database, rollBack, transaction } from "./sqlite-driver.ts";

/** Other processes wait for the whole transaction. */
const BATCH = 100;

/** Writes share a transaction. Each is all or nothing, and none resolves before it is durable. */
export function batchWrites<T>(db: Database) {
  const [begin, end] = [db.prepare("SAVEPOINT write"), db.prepare("RELEASE write")];

  /** Gives the function that answers the caller. */
  function alone({ input: write, resolve, reject }: Call<() => T, T>): () => void {
    begin.run();
    try {
      const result = write();
      end.run();
      return () => resolve(result);
    } catch (error) {
      if (!rollBack(db, "ROLLBACK TO write; RELEASE write")) throw error;
      return () => reject(error);
    }
  }

  return gather<() => T, T>(BATCH, (batch) => {
    // Takes the write lock first: a transaction that has already read cannot wait for it.
    for (const answer of transaction(db, "IMMEDIATE", () => batch.map(alone))) answer();
  });
}
