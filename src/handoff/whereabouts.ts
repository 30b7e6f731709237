/** Finds the branch and the session that a command was given from, and remembers what each session picked up. */
import { join } from "node:path";
import type { LoggedEntry } from "../core/log/entry.ts";
import { readCache, writeCache } from "../system/cache-file.ts";
import type { Checkout } from "./checkout.ts";
import type { Whereabouts } from "./core/which-thread.ts";

type PickedUp = [session: string, pickedUp: Whereabouts["pickedUp"]][];

const MAX_SESSIONS = 200;

/** Losing this file is safe: a handoff with no goal then starts a thread, and replaces none. */
function pickupsFile({ repository }: Checkout): string {
  return join(repository.records, "pickups.cache");
}

export function rememberPickup(checkout: Checkout, path: string, named: boolean): void {
  const { session } = checkout;
  if (!session) return;
  const others = (readCache<PickedUp>(pickupsFile(checkout)) ?? []).filter(([each]) => each !== session);
  const own = [session, { path, named, at: new Date().toISOString() }];
  writeCache(pickupsFile(checkout), [...others.slice(-MAX_SESSIONS), own]);
}

export async function findWhereabouts(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
): Promise<Whereabouts> {
  const { session, repository } = checkout;
  const pickups = session ? readCache<PickedUp>(pickupsFile(checkout)) : undefined;
  const branch = await repository.git.readBranch();
  const isOnLogBranch = ({ commit, writtenOn }: LoggedEntry): boolean => Boolean(commit && writtenOn);
  return {
    session,
    pickedUp: pickups?.find(([each]) => each === session)?.[1],
    branch,
    isBase: branch !== null && branch === ((await findBase(checkout)) ?? branch),
    unmerged: new Set(
      entries.some(isOnLogBranch) ? (await listUnmerged(checkout)).filter((each) => each !== branch) : [],
    ),
  };
}

/** The configured base, or else the repository's default branch. */
async function findBase({ config, repository }: Checkout): Promise<string | undefined> {
  if (config.base) return config.base;
  const remoteHead = `refs/remotes/${config.remoteName}/HEAD`;
  const target = await repository.git.runOrNull(["symbolic-ref", "-q", remoteHead]);
  if (target) return target.slice(remoteHead.length - "HEAD".length);
  const branches = await repository.listBranches();
  return ["main", "master", "trunk", "develop"].find((name) => branches.includes(name));
}

/** The names of local and fetched branches, without their remote's. */
async function listUnmerged({ repository: { git } }: Checkout): Promise<string[]> {
  const list = ["for-each-ref", "--no-merged=HEAD", "--format=%(refname)", "refs/heads", "refs/remotes"];
  const refs = ((await git.runOrNull(list)) ?? "").split("\n");
  return refs.map((ref) => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, ""));
}
