import { createHash } from "node:crypto";
import type { Store } from "../../host/store.ts";

/** Any worker may take work that has been due for this long, since its own is busy or dead. */
const STEAL_AFTER_MS = 3_000;

/** One of `count` workers, counted from 0. */
export interface Share {
  index: number;
  count: number;
}

const ownerOf = (key: string, count: number): number =>
  createHash("sha256").update(key).digest().readUInt32BE() % count;

/**
 * The store as one worker sees it: of what is due at the `shared` places, only its own part.
 * This only avoids lost races. Leases are what keep work from being done twice.
 */
export function shareOf(store: Store, { index, count }: Share, shared: string[]): Store {
  /** For each list of places, when each of its own pieces of work was first handed out. */
  const handedOut = new Map<string, Map<string, number>>();
  return {
    load: (key) => store.load(key),
    commit: (key, version, change) => store.commit(key, version, change),
    journal: (key, after, limit) => store.journal(key, after, limit),
    list: (query) => store.list(query),
    async due(places, now, limit) {
      if (!places.some((place) => shared.includes(place))) return store.due(places, now, limit);
      const due = await store.due(places, now, limit * count);
      const own = due.filter(({ key }) => ownerOf(key, count) === index);
      const before = handedOut.get(`${places}`);
      const names = own.map(({ key, at }) => `${at} ${key}`);
      const since = new Map(names.map((name) => [name, before?.get(name) ?? now]));
      handedOut.set(`${places}`, since);
      // Only a worker with nothing to do helps out, or a backlog would set them all racing.
      // Work that has stayed due, as a damaged record does for ever, does not count as being busy.
      const isBusy = [...since.values()].some((first) => first > now - STEAL_AFTER_MS);
      const late = isBusy ? [] : due.filter(({ at }) => at <= now - STEAL_AFTER_MS).reverse();
      return [...new Set([...own, ...late])].slice(0, limit);
    },
  };
}
