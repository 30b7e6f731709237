/**
 * The version of each thing that Lineage stores or prints for programs. docs/formats.md lists them, and
 * CONTRIBUTING.md says when one goes up. A cache is not here: one that cannot be used is made again.
 */
export const FORMATS = {
  configuration: 1,
  entry: 1,
  /** A line of the journal, or a file in its inbox. */
  event: 2,
  experiment: 2,
  worktree: 1,
  move: 1,
  spending: 1,
  fleetEnding: 1,
  family: 1,
  fleetNote: 1,
  fleetBranch: 1,
  logBranch: 1,
  redBase: 1,
  lastRun: 1,
  /** What `--json` prints, and what `notify` is given. */
  output: 1,
  /** What a backlog's command prints, and is told. */
  tracker: 1,
} as const;

export type Format = keyof typeof FORMATS;

export interface TooNew {
  cause: string;
  fix: string;
}

/** Ask this before anything else is read: a newer format may have any shape. */
export function tooNew(format: Format, version: unknown): TooNew | undefined {
  if (!(Number(version) > FORMATS[format])) return undefined;
  return {
    cause: `This has format version ${Number(version)}, and this Lineage reads up to ${FORMATS[format]}.`,
    fix: "Upgrade session-lineage. The file was left as it is.",
  };
}
