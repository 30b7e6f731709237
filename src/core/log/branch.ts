/** The names of `log: branch`: the branch, what is on it, and the trailer by which a commit cites its entry. */
import { LINEAGE_FOLDER, LOG_FOLDER } from "./entry.ts";

/** The values of the `log` setting. It says only where new entries go: every place is always read. */
export const LOG_PLACES = ["base", "branch"] as const;
export type LogPlace = (typeof LOG_PLACES)[number];

export const LOG_BRANCH = "lineage/log";
/** Gives `git log` every task's branch, local or fetched. */
export const TASK_BRANCHES = [
  `--exclude=${LOG_BRANCH}`,
  "--branches=lineage/*",
  `--exclude=*/${LOG_BRANCH}`,
  "--remotes=*/lineage/*",
];
/** Holds the branch's format version. A branch without it is somebody else's, whatever its name. */
export const BRANCH_MARK = `${LINEAGE_FOLDER}/branch.json`;
/** Has the entries of commits that are made, and are not yet known to be on the base. */
export const PENDING_FOLDER = `${LINEAGE_FOLDER}/pending`;

export const ENTRY_TRAILER = "Lineage-Entry";

/** Cites an entry by the time that its name starts with. The whole path could be too long for commitlint. */
export function entryTrailer(path: string): string {
  return `${ENTRY_TRAILER}: ${/\d+-\d+/.exec(path)?.[0]}`;
}

/** The two files of a pending entry, from the path that it will have in the log. */
export function pendingPaths(path: string): { text: string; claim: string } {
  const text = PENDING_FOLDER + path.slice(LOG_FOLDER.length);
  return { text, claim: text.replace(/\.md$/, ".json") };
}
