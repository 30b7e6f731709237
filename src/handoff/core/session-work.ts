/** What a session has changed that no handoff covers. */
import { isManifest } from "../../core/gate/known-files.ts";
import { type LoggedEntry, reportsWork } from "../../core/log/entry.ts";

interface ChangedFile {
  path: string;
  lines: number;
  /** A handoff from before this time does not cover the file. */
  changedAt: string;
}

export interface SessionWork {
  /** The end of the last turn that changed a file. The branch, the requests and the words are that turn's. */
  at: string;
  /** The commit from which the work began. Empty if there was none. */
  base: string;
  branch: string | null;
  files: ChangedFile[];
  requests: string[];
  words: string;
}

export function withTurn(work: SessionWork | null, turn: SessionWork): SessionWork {
  const files = new Map(work?.files.map((file) => [file.path, file]));
  for (const file of turn.files)
    files.set(file.path, { ...file, lines: file.lines + (files.get(file.path)?.lines ?? 0) });
  return {
    ...turn,
    base: work?.base ?? turn.base,
    files: [...files.values()],
    requests: turn.requests.length > 0 ? turn.requests : (work?.requests ?? []),
  };
}

/** A manifest or a lock file counts as one line, since a tool writes most of it. */
export function linesOf({ files }: SessionWork): number {
  return files.reduce((sum, { path, lines }) => sum + (isManifest(path) ? Math.min(1, lines) : lines), 0);
}

/**
 * The work without the files that a later handoff covers, or null if none is left. The session's own handoff covers
 * them all. Another's covers those that it lists, unless it is by a session that was already open, and so is about other
 * work. `informedAt` says when a session was last given the pick-up.
 */
export function uncovered(
  work: SessionWork | null,
  session: string,
  entries: readonly LoggedEntry[],
  informedAt: (session: string) => string | null,
): SessionWork | null {
  if (!work) return null;
  const reports = entries.filter(reportsWork);
  const covers = (entry: LoggedEntry, { path, changedAt }: ChangedFile): boolean => {
    if (entry.at < changedAt) return false;
    if (entry.session === session) return true;
    // The log's first report has no earlier one to list its files from.
    if (entry !== reports[0] && !entry.files.includes(path) && !Object.hasOwn(entry.blobs, path))
      return false;
    return !entry.session || (informedAt(entry.session) ?? changedAt) >= changedAt;
  };
  const files = work.files.filter((file) => !reports.some((entry) => covers(entry, file)));
  return files.length > 0 ? { ...work, files } : null;
}

/**
 * Whether the session, or a person, has since reported work as done. What it changes next is then another piece. A
 * session of which the hooks have no record may be this one, calling over MCP with no hook to name it.
 */
export function isFinishedSince(
  time: string,
  session: string,
  entries: readonly LoggedEntry[],
  hasRecord: (session: string) => boolean,
): boolean {
  return entries.some(
    (entry) =>
      entry.kind === "handoff" &&
      entry.at > time &&
      entry.report.outcome === "done" &&
      (!entry.session || entry.session === session || !hasRecord(entry.session)),
  );
}
