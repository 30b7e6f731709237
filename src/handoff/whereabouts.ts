/** Finds the branch and the session that a command was given from, and remembers what each session picked up. */
import { join } from "node:path";
import type { LoggedEntry } from "../core/log/entry.ts";
import { RECENT } from "../core/log/summary.ts";
import type { Git } from "../repo/git/git.ts";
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
  const branches = entries
    .slice(-RECENT)
    .flatMap(({ commit, writtenOn }) => (commit && writtenOn !== branch && writtenOn) || []);
  return {
    session,
    pickedUp: pickups?.find(([each]) => each === session)?.[1],
    branch,
    isBase: branch !== null && branch === ((await findBase(checkout)) ?? branch),
    unmerged: new Set(branches.length > 0 ? await listUnmerged(checkout, new Set(branches)) : []),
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

/** Those of these local or fetched branches whose work HEAD lacks. */
async function listUnmerged(
  { repository: { git } }: Checkout,
  names: ReadonlySet<string>,
): Promise<string[]> {
  const list = ["for-each-ref", "--no-merged=HEAD", "--format=%(refname)", "refs/heads", "refs/remotes"];
  const unmerged: string[] = [];
  for (const ref of ((await git.runOrNull(list)) ?? "").split("\n")) {
    const name = ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
    if (names.has(name) && !(await wasSquashed(git, ref))) unmerged.push(name);
  }
  return unmerged;
}

/** Whether HEAD's own commits have held most of the branch's changed files as the branch has them. */
async function wasSquashed(git: Git, ref: string): Promise<boolean> {
  const blobsIn = async (...command: string[]): Promise<string[]> => {
    const raw = await git.runOrNull([...command, "--raw", "--no-abbrev", "--no-renames", "--"]);
    return [...(raw ?? "").matchAll(/ (\w+) [AM]\t/g)].map(([, blob = ""]) => blob);
  };
  const changed = await blobsIn("diff", `HEAD...${ref}`);
  const gained = new Set(await blobsIn("log", "--no-show-signature", "--format=", `${ref}..HEAD`));
  return changed.filter((blob) => gained.has(blob)).length > changed.length / 2;
}
