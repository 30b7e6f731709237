export const EXIT = {
  ok: 0,
  /** A task is parked, or a check failed. */
  failed: 1,
  /** Bad usage, configuration or input, or another run holds the lock. */
  badInput: 2,
  /** The run stopped early, as at a budget. Running it again continues it. */
  paused: 3,
  interrupted: 130,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];
