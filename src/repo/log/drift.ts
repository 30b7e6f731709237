/** What has changed in the user's checkout since an entry was written. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { matcherOf } from "../../core/gate/paths.ts";
import { itemId } from "../../core/log/claims.ts";
import { LINEAGE_FOLDER, type LoggedEntry } from "../../core/log/entry.ts";
import type { StandingKeep } from "../../core/log/standing.ts";
import { listed } from "../../core/text.ts";
import type { Repository } from "../repository.ts";
import type { Project, Site } from "../site.ts";

export interface Drift {
  /** The commit that it is measured from. Null when the repository has none. */
  from: string | null;
  commits: { sha: string; subject: string }[];
  /** Uncommitted changes count. The harness's own files do not. */
  files: string[];
  /** What could not be known, and why. */
  caveat: string | null;
}

type Checkout = Pick<Site, "repository"> & { config: Pick<Project, "backlog" | "notes"> };

export function isWork({ backlog, notes }: Checkout["config"], path: string): boolean {
  return path !== backlog && path !== notes && !path.startsWith(`${LINEAGE_FOLDER}/`);
}

export async function uncommittedFiles({ git }: Repository): Promise<string[]> {
  const rows = await git.list(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return rows.map((row) => row.slice(3));
}

/** The blob that each of these files would have if it were committed now. A missing file has none. */
export async function blobsInCheckout(
  { git, root }: Repository,
  paths: readonly string[],
): Promise<Record<string, string>> {
  const files = [...new Set(paths)].filter(
    (path) =>
      !/[\n"]|^\/|(^|\/)\.\.(\/|$)/.test(path) &&
      existsSync(join(root, path)) &&
      statSync(join(root, path)).isFile(),
  );
  if (files.length === 0) return {};
  const blobs = (await git.run(["hash-object", "--stdin-paths"], { input: `${files.join("\n")}\n` })).split(
    "\n",
  );
  return Object.fromEntries(files.map((path, index) => [path, blobs[index] ?? ""]));
}

/** An entry's tested commit may not survive a squash or a clone, so drift starts at the commit that added it. */
export async function driftSince(checkout: Checkout, entry: LoggedEntry): Promise<Drift> {
  const { repository } = checkout;
  const added = await repository.git.ask([
    "log",
    "-1",
    "--format=%H",
    "--no-show-signature",
    "--diff-filter=A",
    "--no-renames",
    "HEAD",
    "--",
    entry.path,
  ]);
  const tested = added ? null : await repository.commitOf(entry.checks[0]?.commit || "HEAD");
  const drift = await driftFrom(checkout, added || tested || (await repository.commitOf("HEAD")));
  // A recorded blob knows better than the commits: what was uncommitted then is no drift while it stays
  // the same, and an edit that was squashed in with a handoff still is.
  const recorded = (path: string): boolean => Object.hasOwn(entry.blobs, path);
  const byHand = entry.kind === "handoff" || entry.kind === "amendment";
  const beside =
    byHand && added ? await committedBeside(checkout, entry, added) : { files: [], caveat: null };
  const suspects = [
    ...new Set([...drift.files, ...beside.files, ...(byHand ? Object.keys(entry.blobs) : [])]),
  ];
  const now = await blobsInCheckout(repository, suspects.filter(recorded));
  const files = suspects.filter(
    (path) => isWork(checkout.config, path) && (!recorded(path) || (now[path] ?? "") !== entry.blobs[path]),
  );
  return { ...drift, files: files.toSorted(), caveat: drift.caveat ?? beside.caveat };
}

/**
 * Work in the commit that added a handoff, of which the handoff recorded no blob. While the tested commit
 * is an ancestor, such work came after the handoff. After a squash it may have come before or after.
 */
async function committedBeside(
  { repository: { git }, config }: Checkout,
  { checks, blobs }: LoggedEntry,
  added: string,
): Promise<Pick<Drift, "files" | "caveat">> {
  const tested = checks[0]?.commit ?? "";
  const changed = await git.list([
    "diff-tree",
    "-r",
    "--no-commit-id",
    "--name-only",
    "--no-renames",
    "-z",
    added,
    "--",
  ]);
  const files = changed.filter((path) => isWork(config, path) && !Object.hasOwn(blobs, path));
  if (files.length === 0 || !/^[0-9a-f]+$/.test(tested)) return { files: [], caveat: null };
  if (await git.isAncestor(tested, added)) return { files, caveat: null };
  return {
    files: [],
    caveat: `The entry was squashed into commit ${added.slice(0, 7)}, so whether ${listed(files)} changed after it was written cannot be known.`,
  };
}

/** `driftSince`, which asks git once for each entry. */
export function driftsIn(checkout: Checkout): (entry: LoggedEntry) => Promise<Drift> {
  const drifts = new Map<LoggedEntry, Promise<Drift>>();
  return (entry) => {
    const drift = drifts.get(entry) ?? driftSince(checkout, entry);
    drifts.set(entry, drift);
    return drift;
  };
}

/** The kept files that differ from when the keep was last stated, and those that are gone. */
export async function keptDrift(
  { root }: Repository,
  entries: readonly LoggedEntry[],
  { id, paths }: StandingKeep,
  since: (entry: LoggedEntry) => Promise<Drift>,
): Promise<{ changed: string[]; deleted: string[] }> {
  const closed = entries.findLastIndex(({ report }) => report.resolves.some((each) => each.id === id));
  const keepers = entries
    .slice(closed + 1)
    .filter(({ report }) => report.keep.some(({ what }) => itemId("keep", what) === id));
  const keptSince = async (entry: LoggedEntry | undefined): Promise<string[]> =>
    entry && paths.length > 0 ? (await since(entry)).files.filter(matcherOf(paths)) : [];
  const changed = await keptSince(keepers.at(-1));
  // Stating a keep again does not excuse a deletion.
  const suspects = new Set([...changed, ...(await keptSince(keepers[0]))]);
  return { changed, deleted: [...suspects].filter((path) => !existsSync(join(root, path))) };
}

/** Tracked and untracked files, less the ignored ones. A tracked file may be missing from the disk. */
export async function filesInCheckout({ git }: Repository): Promise<string[]> {
  return [...new Set(await git.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))];
}

export async function driftFrom({ repository, config }: Checkout, from: string | null): Promise<Drift> {
  const { git } = repository;
  const uncommitted = await uncommittedFiles(repository);
  if (from === null)
    return { from, commits: [], files: uncommitted.filter((path) => isWork(config, path)), caveat: null };
  const tracked = await git.list(["diff", "--name-only", "-z", "--no-renames", "--no-relative", from, "--"]);
  const files = [...new Set([...tracked, ...uncommitted])].filter((path) => isWork(config, path)).toSorted();
  return {
    from,
    commits: await commitsBetween(repository, from, "HEAD"),
    files,
    caveat: await shallowCaveat(repository, from),
  };
}

/** Newest first. */
export async function commitsBetween(
  { git }: Repository,
  from: string,
  to: string,
): Promise<Drift["commits"]> {
  const log = await git.list(["log", "-z", "--no-show-signature", "--format=%H %s", `${from}..${to}`, "--"]);
  return log.map((row) => ({
    sha: row.slice(0, row.indexOf(" ")),
    subject: row.slice(row.indexOf(" ") + 1),
  }));
}

/** In a shallow clone, the oldest commit seems to have added every file. */
async function shallowCaveat({ git, gitFolder }: Repository, from: string): Promise<string | null> {
  if (!existsSync(join(gitFolder, "shallow")) || (await git.ask(["rev-parse", "-q", "--verify", `${from}^`])))
    return null;
  return `This is a shallow clone, so what changed before commit ${from.slice(0, 7)} cannot be known. Run \`git fetch --unshallow\` to see it.`;
}
