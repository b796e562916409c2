import { spawn } from "node:child_process";
import { storeUrl } from "./store-choice.ts";

/** Starts `afterturn hook ARGS` with its own session, and no pipe that would keep a client waiting. */
export function startDetached(args: string[], onFault: (error: unknown) => void): void {
  const env = { ...process.env, AFTERTURN_STORE: storeUrl() };
  const command = [process.argv[1] ?? "", "hook", ...args];
  spawn(process.execPath, command, { detached: true, stdio: "ignore", env })
    .on("error", onFault)
    .unref();
}
