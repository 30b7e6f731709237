/** Measures drift: what has changed in the user's checkout since an entry of the work log was written. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { LINEAGE_FOLDER, type LoggedEntry } from "../../core/log/entry.ts";
import { listed } from "../../core/text.ts";
import type { ProjectConfig, RepoContext } from "../context.ts";
import type { Repository } from "../repository.ts";
import { findEntryCommit } from "./entry-origin.ts";

export interface Drift {
  /** The commit that drift is measured from. Null when the repository has no commit. */
  from: string | null;
  commits: { sha: string; subject: string }[];
  /** The changed files, committed or not. The backlog, the notes file and `.lineage/` are left out. */
  files: string[];
  /** A sentence on what could not be measured, and why. */
  caveat: string | null;
}

export type DriftContext = Pick<RepoContext, "repository"> & {
  config: Pick<ProjectConfig, "backlog" | "notes">;
};

/** Whether the path is the project's own work, and not the backlog, the notes file or `.lineage/`. */
export function isWorkFile({ backlog, notes }: DriftContext["config"], path: string): boolean {
  return path !== backlog && path !== notes && !path.startsWith(`${LINEAGE_FOLDER}/`);
}

export async function listUncommittedFiles({ git }: Repository): Promise<string[]> {
  const rows = await git.list(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return rows.map((row) => row.slice(3));
}

/** Maps each path to the blob id that its file would have if committed now. Missing files are left out. */
export async function hashCheckoutFiles(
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

/**
 * The drift since an entry. It is measured from the entry's own commit in this history, since the commit that the
 * entry tested may be gone after a squash, or absent from another clone.
 */
export async function measureDriftSince(checkout: DriftContext, entry: LoggedEntry): Promise<Drift> {
  const { repository } = checkout;
  const own = await findEntryCommit(repository, entry, "HEAD");
  const added = entry.commit === undefined && own;
  const known = own ?? (await repository.resolveCommit(entry.commit ?? (entry.checks[0]?.commit || "HEAD")));
  const drift =
    known === null && entry.commit !== undefined
      ? await estimateDrift(checkout, entry)
      : await measureDriftFrom(checkout, known ?? (await repository.resolveCommit("HEAD")));
  // Where the entry recorded a file's blob id, that decides, whatever the commits say. So a file that was
  // uncommitted at the time has not drifted while its content is the same, and a later edit has drifted even
  // if it was squashed into the entry's own commit.
  const recorded = (path: string): boolean => Object.hasOwn(entry.blobs, path);
  const byHand = entry.kind === "handoff" || entry.kind === "amendment";
  const beside =
    byHand && added ? await findWorkCommittedWith(checkout, entry, added) : { files: [], caveat: null };
  const foreign =
    entry.commit !== undefined && !own && known ? await listNeverHere(repository, known) : new Set();
  const suspects = [
    ...new Set([...drift.files, ...beside.files, ...(byHand ? Object.keys(entry.blobs) : [])]),
  ].filter((path) => !foreign.has(path));
  const now = await hashCheckoutFiles(repository, suspects.filter(recorded));
  const files = suspects.filter(
    (path) =>
      isWorkFile(checkout.config, path) && (!recorded(path) || (now[path] ?? "") !== entry.blobs[path]),
  );
  return { ...drift, files: files.toSorted(), caveat: drift.caveat ?? beside.caveat };
}

/** The files that another branch's commit has gained, and that this branch never had. It has not deleted them. */
async function listNeverHere({ git, root }: Repository, commit: string): Promise<Set<string>> {
  const fork = await git.runOrNull(["merge-base", commit, "HEAD"]);
  if (!fork) return new Set();
  const names = ["--name-only", "-z", "--no-renames", "--no-relative"];
  const added = await git.list(["diff", ...names, "--diff-filter=A", fork, commit, "--"]);
  const here = new Set(
    await git.list(["log", ...names, "--no-show-signature", "--format=", `${fork}..HEAD`, "--"]),
  );
  return new Set(added.filter((path) => !here.has(path) && !existsSync(join(root, path))));
}

/** The log's branch can reach a clone before the commit that an entry names, or outlive it. */
async function estimateDrift(checkout: DriftContext, { at, commit = "" }: LoggedEntry): Promise<Drift> {
  const { repository } = checkout;
  const before = await repository.git.runOrNull(["rev-list", "-1", `--before=${at}`, "HEAD", "--"]);
  return {
    ...(await measureDriftFrom(checkout, before || (await repository.resolveCommit("HEAD")))),
    caveat: `The entry was written at commit ${commit.slice(0, 7)}, which this clone lacks, so what has changed is judged by date. Its work may not be here yet.`,
  };
}

/**
 * Finds files that were committed together with a handoff's entry, but whose blob id the entry did not
 * record. If the entry's tested commit is an ancestor, they changed after the handoff, and count as drift.
 * After a squash they may have changed before or after, so only a caveat is returned.
 */
async function findWorkCommittedWith(
  { repository: { git }, config }: DriftContext,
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
  const files = changed.filter((path) => isWorkFile(config, path) && !Object.hasOwn(blobs, path));
  if (files.length === 0 || !/^[0-9a-f]+$/.test(tested)) return { files: [], caveat: null };
  if (await git.isAncestor(tested, added)) return { files, caveat: null };
  return {
    files: [],
    caveat: `The entry was squashed into commit ${added.slice(0, 7)}, so whether ${listed(files)} changed after it was written cannot be known.`,
  };
}

/** Returns a `measureDriftSince` that measures each entry only once. */
export function createDriftCache(checkout: DriftContext): (entry: LoggedEntry) => Promise<Drift> {
  const drifts = new Map<LoggedEntry, Promise<Drift>>();
  return (entry) => {
    const drift = drifts.get(entry) ?? measureDriftSince(checkout, entry);
    drifts.set(entry, drift);
    return drift;
  };
}

/** Tracked and untracked files, less the ignored ones. A tracked file may be missing from the disk. */
export async function listCheckoutFiles({ git }: Repository): Promise<string[]> {
  return [...new Set(await git.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))];
}

export async function measureDriftFrom(
  { repository, config }: DriftContext,
  from: string | null,
): Promise<Drift> {
  const { git } = repository;
  const uncommitted = await listUncommittedFiles(repository);
  if (from === null)
    return { from, commits: [], files: uncommitted.filter((path) => isWorkFile(config, path)), caveat: null };
  const tracked = await git.list(["diff", "--name-only", "-z", "--no-renames", "--no-relative", from, "--"]);
  const files = [...new Set([...tracked, ...uncommitted])]
    .filter((path) => isWorkFile(config, path))
    .toSorted();
  return {
    from,
    commits: await listCommits(repository, from, "HEAD"),
    files,
    caveat: await findShallowCaveat(repository, from),
  };
}

/** Newest first. */
export async function listCommits({ git }: Repository, from: string, to: string): Promise<Drift["commits"]> {
  const log = await git.list(["log", "-z", "--no-show-signature", "--format=%H %s", `${from}..${to}`, "--"]);
  return log.map((row) => ({
    sha: row.slice(0, row.indexOf(" ")),
    subject: row.slice(row.indexOf(" ") + 1),
  }));
}

/** In a shallow clone, the oldest commit seems to have added every file. */
async function findShallowCaveat(repository: Repository, from: string): Promise<string | null> {
  if (
    !repository.isShallow() ||
    (await repository.git.runOrNull(["rev-parse", "-q", "--verify", `${from}^`]))
  )
    return null;
  return `This is a shallow clone, so what changed before commit ${from.slice(0, 7)} cannot be known. Run \`git fetch --unshallow\` to see it.`;
}
