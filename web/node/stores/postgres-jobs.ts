// A job only says "look at this key now". The `due` table is the truth, and leases guard the work.
import type { Store } from "../../host/store.ts";
import type { Database } from "./postgres-database.ts";
import { loadBoss } from "./postgres-peers.ts";
import { dueIn } from "./postgres-records.ts";
import { JOBS, queueOf } from "./postgres-schema.ts";

/** So that a burst is spread over the workers. */
const JOBS_PER_LOOK = 100;

// Each commit replaces the record's job, so a job that was taken a while ago has a dead worker.
const HAS_NO_LIVE_JOB = `NOT EXISTS (
  SELECT FROM ${JOBS}.job WHERE job.name = due.queue AND job.id = due.job AND (
    job.state = 'created' AND job.start_after < now()
    OR job.started_on BETWEEN now() - interval '3 seconds' AND now() + interval '3 seconds'
  ))`;

/**
 * `due` for one of many workers: at `places` each job goes to one of them, and what is due without
 * a live job goes to all.
 */
export async function handOut(db: Database, places: string[]): Promise<Store["due"]> {
  const PgBoss = await loadBoss();
  type Query = (text: string, values: unknown[]) => Promise<{ rows: unknown[] }>;
  // Commits delete the jobs, so there is nothing for pg-boss to expire or archive.
  const bossOn = (executeSql: Query) =>
    new PgBoss({ db: { executeSql }, schema: JOBS, supervise: false, schedule: false }).start();

  // Two queues that are created at once can deadlock.
  await db.changingSchema(async (client) => {
    const boss = await bossOn((text, values) => client.query(text, values));
    for (const place of places) await boss.createQueue(queueOf(place));
  });
  const boss = await bossOn(async (text, values) => ({ rows: await db.query(text, values) }));
  const orphans = dueIn(db, HAS_NO_LIVE_JOB);
  const everything = dueIn(db);

  return async (asked, now, limit) => {
    if (!asked.every((place) => places.includes(place))) return everything(asked, now, limit);
    // First, since `fetch` takes a database that is down for an empty queue.
    const found = new Map((await orphans(asked, now, limit)).map(({ key, at }) => [key, at]));
    for (const place of asked) {
      const options = { batchSize: JOBS_PER_LOOK, priority: false };
      for (const { data } of await boss.fetch<{ key: string }>(queueOf(place), options)) {
        found.set(String(Buffer.from(data.key, "hex")), now);
      }
    }
    return [...found].map(([key, at]) => ({ key, at }));
  };
}
