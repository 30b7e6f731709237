/** Finds the commits that landed tasks, and remembers them, so that a long history is walked only once. */
import { join } from "node:path";
import { readCache, writeCache } from "../../system/cache-file.ts";
import type { Repository } from "../repository.ts";

interface KnownCommits {
  tip: string;
  since: string;
  commits: [task: string, commits: string[]][];
}

/** Walking past fewer tasks than this is quicker than writing them down. */
const WORTH_SAVING = 200;

/** As `Repository.findLandedCommits`. */
export async function readLandedCommits(
  repository: Repository,
  tip: string,
  since: string,
): Promise<Map<string, string[]>> {
  const file = join(repository.records, "commits.cache");
  const saved = readCache<KnownCommits>(file);
  const known =
    saved?.since === since && (await repository.git.isAncestor(saved.tip, tip)) ? saved : undefined;
  const commits = new Map(known?.commits);
  const added = await repository.findLandedCommits(known ? `${known.tip}..${tip}` : tip, since);
  for (const [task, more] of added) commits.set(task, [...(commits.get(task) ?? []), ...more]);
  // A shallow clone may gain older commits under the same tip.
  if (added.size >= WORTH_SAVING && !repository.isShallow())
    writeCache(file, { tip, since, commits: [...commits] } satisfies KnownCommits);
  return commits;
}
