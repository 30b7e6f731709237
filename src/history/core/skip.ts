/** Why a commit is no task. */

/** Each reason, worded to follow a count of commits. They are in the order in which a commit meets them. */
export const SKIP_REASONS = {
  root: "the first commit, which has no parent",
  shallow: "the edge of a shallow clone, whose parent is missing",
  "not-fetched": "files that git could not read or fetch",
  merge: "a merge, whose commits are looked at by themselves",
  revert: "a revert, whose answer is in the history before it",
  "follow-up": "a follow-up to a pull request that Lineage opened",
  submodule: "a change to a submodule",
  "no-code": "no change to code",
  "no-tests": "no change to tests",
  "too-large": "too large for one task",
  moved: "code is only moved or renamed",
  inseparable: "tests that cannot be parted from the change",
  duplicate: "the same change as an older commit",
  "setup-failed": "set-up fails",
  "timed-out": "the tests timed out",
  "no-results": "the tests gave no usable result",
  "passes-before": "no test fails before it",
  flaky: "flaky tests",
  "fails-after": "its tests fail on the commit itself",
  "needs-package": "its tests fail before it only for lack of a package",
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;

export interface Skip {
  reason: SkipReason;
  /** What was seen of this commit, where the reason does not say it all. */
  detail?: string;
}

export interface SkippedCommit extends Skip {
  commit: string;
  title: string;
}

/** Whether the machine may be to blame and not the commit, so that another try could end differently. */
export function mayBeMachine({ reason }: Skip): boolean {
  return ["setup-failed", "timed-out", "no-results", "fails-after"].includes(reason);
}
