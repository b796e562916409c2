import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { log, logError, type ServerContext } from "./context.ts";
import type { Share } from "./share.ts";

/** So that a worker that cannot start does not spin. */
const REPLACE_AFTER_MS = 1_000;

export type ThreadData = Pick<ServerContext, "dir" | "policy"> & { storeUrl: string; share: Share };
export type Order = "look" | "close";

/** Keeps `count` worker threads running. */
export class Pool {
  readonly #workers = new Set<Worker>();
  #closed = false;

  constructor(
    private readonly context: Omit<ThreadData, "share">,
    private readonly count: number,
  ) {}

  /** Rejects if a worker cannot start. */
  async start(): Promise<void> {
    const workers = Array.from({ length: this.count }, (_, index) => this.#spawn(index));
    await Promise.all(workers.map((worker) => once(worker, "message")));
  }

  /** Says that something may be due. Workers would find it within a second anyway. */
  notify(): void {
    this.#order("look");
  }

  async close(): Promise<void> {
    this.#closed = true;
    const exits = [...this.#workers].map((worker) => new Promise((end) => worker.on("exit", end)));
    this.#order("close");
    await Promise.all(exits);
  }

  #order(order: Order): void {
    for (const worker of this.#workers) worker.postMessage(order);
  }

  #spawn(index: number): Worker {
    const workerData: ThreadData = { ...this.context, share: { index, count: this.count } };
    const worker = new Worker(new URL("./thread.js", import.meta.url), { workerData });
    const name = `worker ${index + 1}`;
    this.#workers.add(worker);
    worker.on("error", (error) => logError(error, name));
    worker.on("exit", () => {
      this.#workers.delete(worker);
      if (this.#closed) return;
      log(`${name} has died, and is being replaced`);
      setTimeout(() => this.#closed || this.#spawn(index), REPLACE_AFTER_MS).unref();
    });
    return worker;
  }
}
