import { homedir } from "node:os";
import { join, resolve } from "node:path";

export function stateDir(): string {
  const { AFTERTURN_HOME, XDG_STATE_HOME } = process.env;
  return resolve(
    AFTERTURN_HOME || join(XDG_STATE_HOME || join(homedir(), ".local", "state"), "afterturn"),
  );
}

/** For what the user writes, and Afterturn only reads. */
export const configDir = (): string =>
  resolve(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "afterturn");
