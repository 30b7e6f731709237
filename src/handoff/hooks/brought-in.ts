/** Finds the changes of a turn that git brought in, and that the session did not write. */
import { existsSync, readFileSync } from "node:fs";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { openItemsOf } from "../../core/log/standing.ts";
import type { Git } from "../../repo/git/git.ts";
import { findUnfinishedOperation } from "../../repo/git/git-folder.ts";
import { hashCheckoutFiles } from "../../repo/log/drift.ts";
import type { Repository } from "../../repo/repository.ts";
import type { Place } from "./place.ts";
import { type Changes, reflogOf } from "./snapshot.ts";

/** `entries` are the current log. A file that one of the turn's own commits changed is never among them. */
export async function findBroughtIn(
  repository: Repository,
  place: Place,
  entries: readonly LoggedEntry[],
  changes: Changes,
): Promise<Set<string>> {
  const isKept = pathMatcherOf(openItemsOf(entries).keeps.flatMap(({ paths }) => paths));
  const found = [
    ...(changes.before.head ? changes.moved : []),
    ...(await listFromConflict(repository, place, changes)),
    ...(await listFromStashes(repository, changes)).filter((path) => !isKept(path)),
  ];
  const own = new Set(found.length > 0 ? await listFromOwnCommits(repository.git, place, changes) : []);
  return new Set(found.filter((path) => !own.has(path)));
}

const RAW = ["--raw", "-z", "--no-abbrev", "--no-renames"];
/** A row of a raw diff: the new blob, which is all zeros for a deleted file, and the path. */
const RAW_ROW = /:\d+ \d+ \w+ (\w+) \w\0([^\0]*)\0/g;

/** The files that are as a merge or a rebase left them when it stopped. A revert or a cherry-pick is the session's edit. */
async function listFromConflict(repository: Repository, place: Place, { files }: Changes): Promise<string[]> {
  if (!["merge", "rebase"].includes(findUnfinishedOperation(place.gitFolder) ?? "")) return [];
  return listMatching(repository, ["diff-tree", "-r", ...RAW, "HEAD", "AUTO_MERGE"], files);
}

/** The files that are as a stash that the turn popped had them, but for those that the session wrote before stashing. */
async function listFromStashes(repository: Repository, { before, after, files }: Changes): Promise<string[]> {
  const popped = (before.stashes ?? []).filter((stash) => !after.stashes?.includes(stash));
  const lists = popped.map((stash) => {
    const older = files.filter((path) => before.ownStashes?.[stash]?.includes(path) ?? true);
    return listMatching(repository, ["stash", "show", "--include-untracked", ...RAW, stash], older);
  });
  return (await Promise.all(lists)).flat();
}

/** Those of the files that are now as the raw diff leaves them. */
async function listMatching(
  repository: Repository,
  diff: string[],
  files: readonly string[],
): Promise<string[]> {
  const output = (await repository.git.runOrNull(diff)) ?? "";
  const changed = new Set(files);
  const rows = [...output.matchAll(RAW_ROW)]
    .map(([, blob = "", path = ""]) => ({ blob, path }))
    .filter(({ path }) => changed.has(path));
  const now = await hashCheckoutFiles(
    repository,
    rows.map(({ path }) => path),
  );
  return rows.flatMap(({ blob, path }) => (blob === (now[path] ?? "0".repeat(blob.length)) ? path : []));
}

/** A reflog line for a commit that was made in this checkout, as opposed to fetched. */
const MADE_HERE = /^\w+ (\w+) .*\t(?:commit|cherry-pick|revert|am|[^:]*\(continue\))[ :]/gm;

/** The files of the commits that the turn made, even of one that a rebase has yet to replay. */
async function listFromOwnCommits(git: Git, place: Place, { before }: Changes): Promise<string[]> {
  if (!before.head) return [];
  // Commit times are in whole seconds, so the reflog decides which commits were made here. With no reflog, a
  // commit in the turn's first second counts as the turn's.
  const reflog = existsSync(reflogOf(place))
    ? readFileSync(reflogOf(place)).toString("utf8", before.reflogBytes)
    : null;
  const madeHere = [...(reflog ?? "").matchAll(MADE_HERE)].map(([, commit]) => commit);
  const began = Date.parse(before.at) - (reflog === null ? 1000 : 0);
  const log = await git.list([
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H %at %P",
    `${before.head}..HEAD`,
    "--",
  ]);
  const recent = log.flatMap((row) => {
    const [commit = "", seconds, ...parents] = row.split(" ");
    // A merge that needed no hand is git's work.
    return parents.length < 2 && Number(seconds) * 1000 > began ? [commit] : [];
  });
  const diff = [
    "diff-tree",
    "--stdin",
    "-r",
    "-c",
    "--root",
    "--no-commit-id",
    "--name-only",
    "--no-renames",
    "-z",
  ];
  const input = [...madeHere, ...recent].map((commit) => `${commit}\n`).join("");
  return (await git.run(diff, { input })).split("\0");
}
