export const EXIT = { ok: 0, failed: 1, badInput: 2, needsPerson: 3 } as const;

/** Calls back at the first Ctrl-C or termination. A second one ends the process at once. */
export function onInterrupt(interrupt: () => void): void {
  let asked = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      if (asked) process.exit(process.exitCode ?? EXIT.needsPerson);
      asked = true;
      interrupt();
    });
  }
}
