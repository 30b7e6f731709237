/** Lists the sessions of this checkout that changed files and left no handoff, from what the hooks recorded. */
import type { LoggedEntry } from "../../core/log/entry.ts";
import { findGitFolder } from "../../repo/git/git-folder.ts";
import { listUncommittedFiles } from "../../repo/log/drift.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Checkout } from "../checkout.ts";
import { type SessionWork, uncovered, withTurn } from "../core/session-work.ts";
import type { UnreportedSession, UnreportedWork } from "../core/unreported-text.ts";
import { findInvocation } from "../install/invocation.ts";
import type { Place } from "./place.ts";
import { listRecords, readLastToolUse, type SessionRecord } from "./session-files.ts";
import { takeSnapshot } from "./snapshot.ts";
import { measureTurn } from "./turn-work.ts";

/** Each takes a call of git, while a person waits for a session to open. */
const MAX_LISTED = 20;

/** Newest first, and without the checkout's own session. It writes nothing. `entries` are the current log. */
export async function listUnreportedWork(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
): Promise<UnreportedWork> {
  const { repository } = checkout;
  const place = { root: repository.root, gitFolder: findGitFolder(repository.root) };
  const records = listRecords(place);
  const informedAt = (id: string): string | null =>
    records.find(({ session }) => session === id)?.informedAt ?? null;
  const found: { record: SessionRecord; work: SessionWork }[] = [];
  for (const record of records.filter(({ session }) => session !== checkout.session)) {
    const cut = await measureCutTurn(checkout, place, entries, record);
    const work = uncovered(
      cut ? withTurn(record.work, cut) : record.work,
      record.session,
      entries,
      informedAt,
    );
    if (work) found.push({ record, work });
  }
  if (found.length === 0) return { sessions: [], older: 0, lineage: "lineage" };

  const newest = found.toSorted((a, b) => b.work.at.localeCompare(a.work.at)).slice(0, MAX_LISTED);
  const uncommitted = new Set(await listUncommittedFiles(repository));
  const sessions = await Promise.all(
    newest.map(({ record, work }) => describe(checkout, record, work, uncommitted)),
  );
  return mask({
    sessions: sessions.filter(({ files }) => files.length > 0),
    older: found.length - newest.length,
    lineage: findInvocation(repository.root).typed,
  });
}

/** The turn that the session is in, or died in. */
async function measureCutTurn(
  checkout: Checkout,
  place: Place,
  entries: readonly LoggedEntry[],
  record: SessionRecord,
): Promise<SessionWork | null> {
  const { snapshot, requests } = record;
  const until = readLastToolUse(place, record);
  if (until === null) return null;
  const { changes } = takeSnapshot(place, snapshot);
  return changes && measureTurn(checkout, place, entries, { changes, requests, words: "", until });
}

/** A file whose changes have been undone since is left out. */
async function describe(
  { repository }: Checkout,
  { session, snapshot, ended }: SessionRecord,
  { at, base, branch, files, requests, words }: SessionWork,
  uncommitted: ReadonlySet<string>,
): Promise<UnreportedSession> {
  const { git } = repository;
  const paths = files.map(({ path }) => path);
  const tip = (branch && (await repository.resolveCommit(`refs/heads/${branch}`))) || "HEAD";
  const format = ["-z", "--no-show-signature", "--no-renames", "--name-only", "--format=%x01%H %ct %s"];
  const range = [base ? `${base}..${tip}` : tip, "--", ...paths];
  const log = (await git.runOrNull(["log", ...format, ...range])) ?? "";
  const commits = log.split("\x01").flatMap((part) => {
    const [, sha, seconds, subject = "", names = ""] = /^(\w+) (\d+) ([^\0]*)\0\n?(.*)/s.exec(part) ?? [];
    return sha ? { sha, subject, at: Number(seconds) * 1000, files: names.split("\0") } : [];
  });
  const committed = new Set(commits.flatMap((commit) => commit.files));
  const lastSeen = Math.max(Date.parse(at), Date.parse(snapshot?.at ?? at));
  return {
    session,
    at,
    ended,
    branch,
    files: paths.filter((path) => uncommitted.has(path) || committed.has(path)),
    uncommitted: paths.filter((path) => uncommitted.has(path)),
    commits: commits.filter((commit) => commit.at <= lastSeen).map(({ sha, subject }) => ({ sha, subject })),
    requests,
    last_words: words,
  };
}
