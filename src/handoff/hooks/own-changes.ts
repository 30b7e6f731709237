/** Telling a turn's own work from commits that it only pulled, merged or checked out. */
import { existsSync, readFileSync } from "node:fs";
import type { Git } from "../../repo/git/git.ts";
import type { Changes } from "./snapshot.ts";

const MADE_HERE = /^\w+ (\w+) .*\t(?:commit|cherry-pick|revert|am|[^:]*\(continue\))[ :]/gm;

export async function ownChanges(git: Git, { since, files, moved }: Changes): Promise<string[]> {
  if (!moved || since === null) return files;
  // Commit times are in whole seconds, so the reflog settles what was made here. With none, a tie is the turn's.
  const reflog = existsSync(moved.reflog)
    ? readFileSync(moved.reflog).toString("utf8", moved.reflogBytes)
    : null;
  const madeHere = new Set([...(reflog ?? "").matchAll(MADE_HERE)].map(([, commit]) => commit));
  const began = Date.parse(since) - (reflog === null ? 1000 : 0);
  const log = await git.list([
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H %at",
    `${moved.from}..HEAD`,
    "--",
  ]);
  const own = log.flatMap((row) => {
    const [commit = "", seconds] = row.split(" ");
    return madeHere.has(commit) || Number(seconds) * 1000 > began ? [`${commit}\n`] : [];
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
  const foreign = new Set(moved.files.filter((path) => !touched.has(path)));
  return files.filter((path) => !foreign.has(path));
}
