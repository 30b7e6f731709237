/** Finds the changes of a turn that git brought in, and that the session did not write. */
import { existsSync, readFileSync } from "node:fs";
import type { Git } from "../../repo/git/git.ts";
import { findUnfinishedOperation } from "../../repo/git/git-folder.ts";
import { hashCheckoutFiles } from "../../repo/log/drift.ts";
import type { Repository } from "../../repo/repository.ts";
import type { Place } from "./place.ts";
import { type Changes, reflogOf } from "./snapshot.ts";

export async function findBroughtIn(
  repository: Repository,
  place: Place,
  changes: Changes,
): Promise<Set<string>> {
  return new Set([
    ...(await listFromCommits(repository.git, place, changes)),
    ...(await listFromPatches(repository, place, changes)),
  ]);
}

/** A row of a raw diff: the new blob, which is all zeros for a deleted file, and the path. */
const RAW_ROW = /:\d+ \d+ \w+ (\w+) \w\0([^\0]*)\0/g;

/** The files that are just as an older stash has them, or as git left them when it stopped on a conflict. */
async function listFromPatches(
  repository: Repository,
  place: Place,
  { before, files }: Changes,
): Promise<string[]> {
  const raw = ["--raw", "-z", "--no-abbrev", "--no-renames"];
  const diffs = (before.stashes ?? []).map((stash) => [
    "stash",
    "show",
    "--include-untracked",
    ...raw,
    stash,
  ]);
  if (findUnfinishedOperation(place.gitFolder)) diffs.push(["diff-tree", "-r", ...raw, "HEAD", "AUTO_MERGE"]);
  const outputs = await Promise.all(diffs.map((diff) => repository.git.runOrNull(diff)));
  const changed = new Set(files);
  const rows = [...outputs.join("").matchAll(RAW_ROW)]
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

/** The files from commits that the turn only pulled, merged or checked out. */
async function listFromCommits(git: Git, place: Place, { before, moved }: Changes): Promise<string[]> {
  if (moved.length === 0 || !before.head) return [];
  // Commit times are in whole seconds, so the reflog decides which commits were made here. With no reflog, a
  // commit in the turn's first second counts as the turn's.
  const reflog = existsSync(reflogOf(place))
    ? readFileSync(reflogOf(place)).toString("utf8", before.reflogBytes)
    : null;
  const madeHere = new Set([...(reflog ?? "").matchAll(MADE_HERE)].map(([, commit]) => commit));
  const began = Date.parse(before.at) - (reflog === null ? 1000 : 0);
  const log = await git.list([
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H %at %P",
    `${before.head}..HEAD`,
    "--",
  ]);
  const own = log.flatMap((row) => {
    const [commit = "", seconds, ...parents] = row.split(" ");
    // A merge that needed no hand is git's work.
    const isNew = parents.length < 2 && Number(seconds) * 1000 > began;
    return madeHere.has(commit) || isNew ? [`${commit}\n`] : [];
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
  const touched = new Set((await git.run(diff, { input: own.join("") })).split("\0"));
  return moved.filter((path) => !touched.has(path));
}
