/** Finds the branch and the session that a command was given from, and remembers what each session picked up. */
import { join } from "node:path";
import type { LoggedEntry } from "../core/log/entry.ts";
import type { Git } from "../repo/git/git.ts";
import type { Repository } from "../repo/repository.ts";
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
  return {
    session,
    pickedUp: pickups?.find(([each]) => each === session)?.[1],
    branch,
    isBase: branch !== null && branch === ((await findDefaultBranch(checkout)) ?? branch),
    elsewhere: await findElsewhere(
      repository,
      entries.filter(({ commit, writtenOn }) => commit && writtenOn && writtenOn !== branch),
    ),
  };
}

/** The configured base, or else the repository's default branch. */
async function findDefaultBranch({ config, repository }: Checkout): Promise<string | undefined> {
  if (config.base) return config.base;
  const remoteHead = `refs/remotes/${config.remoteName}/HEAD`;
  const target = await repository.git.runOrNull(["symbolic-ref", "-q", remoteHead]);
  if (target) return target.slice(remoteHead.length - "HEAD".length);
  const branches = await repository.listBranches();
  return ["main", "master", "trunk", "develop"].find((name) => branches.includes(name));
}

/** The paths of those entries whose commit HEAD lacks, and whose branch is still to be merged. */
async function findElsewhere(
  { git, objects }: Repository,
  entries: readonly LoggedEntry[],
): Promise<Set<string>> {
  if (entries.length === 0) return new Set();
  const commits = [...new Set(entries.flatMap(({ commit }) => commit ?? []))];
  const ahead = await git.runOrNull(["rev-list", "--ignore-missing", "--stdin", "^HEAD"], {
    input: `${commits.join("\n")}\n`,
  });
  const lacked = new Set(ahead?.split("\n"));
  await Promise.all(commits.map(async (commit) => (await objects.read(commit)) ?? lacked.add(commit)));
  const suspects = entries.filter(({ commit = "" }) => lacked.has(commit));

  const list = ["for-each-ref", "--no-merged=HEAD", "--format=%(refname)", "refs/heads", "refs/remotes"];
  const unmerged = new Set<string | undefined>();
  for (const ref of ((await git.runOrNull(list)) ?? "").split("\n")) {
    const name = ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
    if (suspects.some(({ writtenOn }) => writtenOn === name) && !(await wasSquashed(git, ref)))
      unmerged.add(name);
  }
  return new Set(suspects.filter(({ writtenOn }) => unmerged.has(writtenOn)).map(({ path }) => path));
}

/** Whether HEAD's own commits have held most of the branch's changed files as it has them, or a merge would add nothing. */
async function wasSquashed(git: Git, ref: string): Promise<boolean> {
  const blobsIn = async (...command: string[]): Promise<string[]> => {
    const raw = await git.runOrNull([...command, "--raw", "--no-abbrev", "--no-renames", "--"]);
    return [...(raw ?? "").matchAll(/ (\w+) [AM]\t/g)].map(([, blob = ""]) => blob);
  };
  const changed = await blobsIn("diff", `HEAD...${ref}`);
  const gained = new Set(await blobsIn("log", "--no-show-signature", "--format=", `${ref}..HEAD`));
  if (changed.filter((blob) => gained.has(blob)).length > changed.length / 2) return true;
  const merged = changed.length > 0 && (await git.runOrNull(["merge-tree", "--write-tree", "HEAD", ref]));
  return merged === (await git.run(["rev-parse", "HEAD^{tree}"]));
}
