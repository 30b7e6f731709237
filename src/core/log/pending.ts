/**
 * Decides which pending entries have landed. The base and the log's branch cannot move as one, so an entry goes on
 * the branch first, as pending, and counts from the moment that the base has its work. A kill between the two
 * moves therefore loses nothing and claims nothing, and a proposal is only a longer wait.
 */
import { ofTask } from "../identity.ts";
import { citesEntry, tasksNamedIn } from "./citations.ts";
import type { LoggedEntry } from "./entry.ts";

/** The commit that a pending entry is about, in enough detail to know it again after a rebase or a squash. */
export interface Claim {
  commit: string;
  parent: string;
  /** The blob id of each file that the work changes. A deleted file's is all zeros. */
  blobs: Record<string, string>;
  /** The backlog file, if the commit ticks it. */
  backlog: string | null;
}

export interface BaseCommit {
  id: string;
  message: string;
  /** As in a claim, for every file that it changes. */
  blobs: Readonly<Record<string, string>>;
}

export interface PendingFacts {
  entry: LoggedEntry;
  claim: Claim;
  /** The commits that the base has gained since the claim's parent, oldest first. */
  gained: readonly BaseCommit[];
  /** Whether the base has the commit's tick, or for a revert, its untick. */
  ticked: boolean;
}

/** How surely a commit is the claimed one, surest first. */
const LIKENESSES = ["named", "same-files", "same-task"] as const;
type Likeness = (typeof LIKENESSES)[number];

/** A declined proposal may still be merged, so its entry is kept this long after the task has parked. */
const DECLINED_MS = 30 * 86_400_000;

function likenessOf({ entry, claim, ticked }: PendingFacts, commit: BaseCommit): Likeness | undefined {
  if (commit.id === claim.commit || citesEntry(commit.message, entry)) return "named";
  const tasks = tasksNamedIn(commit.message);
  if (tasks.length > 0 && !tasks.includes(entry.task?.id ?? "")) return undefined;
  const work = Object.entries(claim.blobs);
  if (work.length > 0 && work.every(([path, blob]) => commit.blobs[path] === blob)) return "same-files";
  // A tick alone is not enough: a person may have done the task in another way, or dropped it.
  const changes = (path: string): boolean => Object.hasOwn(commit.blobs, path);
  const isOfTask = tasks.length > 0 || (ticked && claim.backlog !== null && changes(claim.backlog));
  return isOfTask && work.every(([path]) => changes(path)) ? "same-task" : undefined;
}

function isCommitOf(entry: LoggedEntry, { id, message, blobs }: BaseCommit): boolean {
  return entry.commit === id || Object.hasOwn(blobs, entry.path) || citesEntry(message, entry);
}

function isSameTask(a: LoggedEntry, b: LoggedEntry): boolean {
  return ofTask([a], b.task).length > 0;
}

/**
 * The pending entries whose work the base has, each with the commit that has it. `log` is the rest of the log.
 * A commit lands only one entry of a task: the likeliest, and of equals the newest.
 */
export function landedOf(pending: readonly PendingFacts[], log: readonly LoggedEntry[]): LoggedEntry[] {
  const matches = pending
    .toSorted((a, b) => b.entry.at.localeCompare(a.entry.at))
    .flatMap((facts) =>
      facts.gained.map((commit) => ({ ...facts, commit, likeness: likenessOf(facts, commit) })),
    );
  const earlier = pending.length > 0 ? log.filter(({ kind }) => kind === "landed") : [];
  const landed: LoggedEntry[] = [];
  for (const wanted of LIKENESSES) {
    for (const { entry, commit } of matches.filter(({ likeness }) => likeness === wanted)) {
      // Another plan's task of the same id has the same trailer, so its own commit must be ruled out too.
      const accountsForIt = (other: LoggedEntry): boolean =>
        other.path === entry.path ||
        // A pull request's commits cite one entry for each round, and the newest tells all.
        (other.journey !== null &&
          other.journey === entry.journey &&
          other.kind === "landed" &&
          other.at > entry.at) ||
        (wanted !== "named" &&
          other.task?.id === entry.task?.id &&
          (isCommitOf(other, commit) || (isSameTask(other, entry) && other.at > entry.at)));
      // Whoever does a declined task by hand changes the same files, and ticks it.
      const isDeclined = (other: LoggedEntry): boolean =>
        other.kind === "parked" && other.at > entry.at && isSameTask(other, entry);
      if (earlier.some(accountsForIt) || landed.some(accountsForIt)) continue;
      if (wanted !== "same-task" || !log.some(isDeclined)) landed.push({ ...entry, commit: commit.id });
    }
  }
  return landed;
}

/**
 * The pending entries that can be removed: those that are in `log`, and those that will never land. `offered`
 * has the paths of the entries that a task's branch cites.
 */
export function spentOf(
  pending: readonly LoggedEntry[],
  log: readonly LoggedEntry[],
  offered: ReadonlySet<string>,
  now: string,
): LoggedEntry[] {
  return pending.filter((entry) => {
    const later = log.filter((other) => isSameTask(other, entry) && other.at >= entry.at);
    if (later.some(({ path }) => path === entry.path)) return true;
    if (offered.has(entry.path)) return false;
    const isRemade = pending.some(
      (other) => isSameTask(other, entry) && other.journey === entry.journey && other.at > entry.at,
    );
    const isOver = ({ kind, at }: LoggedEntry): boolean =>
      kind === "landed" || (kind === "parked" && Date.parse(now) - Date.parse(at) > DECLINED_MS);
    return isRemade || later.some(isOver) || (entry.kind === "parked" && isOver(entry));
  });
}
