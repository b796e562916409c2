import type { Commit, Store } from "../../host/store.ts";
import { type Call, gather } from "./gather.ts";
import type { Database } from "./postgres-database.ts";
import { bytes, queueOf } from "./postgres-schema.ts";

/** Small, so that this process decides the next batch while the server writes the last. */
const BATCH = 8;
/** The classes of error that one commit's data or locks can cause, after which nothing is written. */
const ROLLED_BACK = /^(22|23|54|40P01)/;
/** How a race ends where the database's default isolation is above read committed. */
const SERIALIZATION_FAILURE = "40001";

type Pending = Call<{ key: Buffer; values: unknown[] }, boolean>;

/** A commit whose answer is lost throws. Sent again, it could report a lost race against itself. */
export function commitsIn(db: Database): Store["commit"] {
  async function send(batch: Pending[]): Promise<void> {
    const parameters: unknown[] = [];
    const calls = batch.map(({ input: { key, values } }) => {
      const names = [key, ...values].map((value) => `$${parameters.push(value)}`);
      return `afterturn.commit(${names.join(", ")})`;
    });
    const text = `SELECT ARRAY[${calls.join(", ")}] AS won`;
    try {
      const [row] = await db.query<{ won: boolean[] }>(text, parameters);
      for (const [n, { resolve }] of batch.entries()) resolve(row?.won[n] === true);
    } catch (error) {
      const { code = "" } = ((error as Error).cause ?? {}) as { code?: string };
      if (code === SERIALIZATION_FAILURE) return send(batch);
      if (batch.length === 1 || !ROLLED_BACK.test(code)) throw error;
      await Promise.all(batch.map((one) => send([one]).catch(one.reject)));
    }
  }

  // In key order, so that two batches never wait for each other's records.
  const byKey = (a: Pending, b: Pending): number => a.input.key.compare(b.input.key);
  const { call } = gather(BATCH, (batch: Pending[]) => send(batch.sort(byKey)));
  return (key, expectedVersion, change) =>
    call({ key: bytes(key), values: [expectedVersion, ...valuesOf(change)] });
}

const valuesOf = ({ record: { status, summary, state, due }, entry, pruneBefore }: Commit) => [
  ...[status, summary, state].map(bytes),
  entry?.seq,
  entry && bytes(entry.text),
  pruneBefore,
  due.map(({ place }) => bytes(place)),
  due.map(({ place }) => queueOf(place)),
  due.map(({ at }) => at),
  due.map(({ since }) => since),
];
