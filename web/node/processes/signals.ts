/**
 * The signals that are sent to end a process. Agents and checks have process groups of their own,
 * so they would be left running if any of these took its default action.
 */
export const STOP_SIGNALS = [
  "SIGINT",
  "SIGTERM",
  "SIGHUP",
  "SIGQUIT",
  "SIGALRM",
  "SIGUSR2",
  "SIGXCPU",
] as const;
