import { randomBytes } from "node:crypto";
import { messageOf } from "../../host/errors.ts";
import { BadInput } from "../errors.ts";
import { killChildGroupsNow } from "../processes/group.ts";
import { localPolicy } from "../runtime/policy.ts";
import { requireModel } from "../runtime/post-task.ts";
import { openStore } from "../runtime/store.ts";
import { storeUrl } from "../runtime/store-choice.ts";
import { EXIT, onInterrupt } from "../terminal/exit.ts";
import { printJson } from "../terminal/output.ts";
import { listen } from "./app.ts";
import { followPostTask } from "./context.ts";
import { Pool } from "./pool.ts";

const MAX_WORKERS = 64;

interface ServeOptions {
  port: string;
  workers: string;
  json?: boolean;
}

export async function serve(options: ServeOptions): Promise<number> {
  const port = wholeNumber("--port", options.port, 0, 65_535);
  const workers = wholeNumber("--workers", options.workers, 0, MAX_WORKERS);
  const token = takeToken();
  const dir = process.cwd();
  const policy = await localPolicy(dir, undefined);
  // Here, so that a missing key is reported once and not by each worker.
  requireModel(policy);

  const interrupted = new Promise<void>(onInterrupt);
  // When the main thread exits, worker threads get no chance to end their agents and checks.
  process.on("exit", killChildGroupsNow);
  const store = await openStore();
  const pool = new Pool({ dir, policy, storeUrl: storeUrl() }, workers);
  try {
    const context = { store, dir, policy };
    followPostTask(context);
    const server = await listen(context, { port, token, notifyWorkers: () => pool.notify() }).catch(
      (error) => {
        throw new BadInput(`${messageOf(error)}; --port chooses another`);
      },
    );
    try {
      await pool.start();
      const url = `${server.origin}/#token=${token}`;
      if (options.json) printJson({ url, origin: server.origin, token });
      else console.log(`Afterturn is at ${url}`);
      await interrupted;
    } finally {
      await server.close();
    }
    return EXIT.ok;
  } finally {
    await pool.close();
    await store.close();
  }
}

function wholeNumber(flag: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && +text >= least && +text <= most) return +text;
  throw new BadInput(`${flag} needs a whole number from ${least} to ${most}`);
}

/** Reads or makes the API's token, and removes it from the environment, which agents and checks inherit. */
function takeToken(): string {
  const token = process.env.AFTERTURN_TOKEN?.trim() || randomBytes(24).toString("base64url");
  delete process.env.AFTERTURN_TOKEN;
  if (/^[\w.~-]{16,}$/.test(token)) return token;
  throw new BadInput("AFTERTURN_TOKEN needs 16 or more characters: letters, digits and . _ ~ -");
}
