/** What the work log has gained that concerns a session which is resumed. */
import { type LoggedEntry, reportsWork } from "../../core/log/entry.ts";
import { idsStatedIn, type Standing, standingOf } from "../../core/log/standing.ts";
import { isProjectWide, ofThread } from "../../core/log/thread.ts";
import { checkoutThread, type Whereabouts } from "./which-thread.ts";

/**
 * The standing refutations that others have made since then, in the session's threads or for the whole project. Its
 * threads are those that it wrote in or asked for, or else the one that it was shown at its start.
 */
export function refutedSince(
  entries: readonly LoggedEntry[],
  since: string | null,
  here: Whereabouts,
): Standing["refuted"] {
  const { session, pickedUp } = here;
  const isOwn = (entry: LoggedEntry): boolean => Boolean(session) && entry.session === session;
  const isNew = ({ at }: LoggedEntry): boolean => since === null || at > since;
  const written = entries.filter((entry) => isOwn(entry) && reportsWork(entry));
  const shown =
    entries.find(({ path }) => path === pickedUp?.path) ??
    checkoutThread(since === null ? entries : entries.filter((entry) => !isNew(entry)), here);
  const sources = shown && (written.length === 0 || pickedUp?.named) ? [...written, shown] : written;
  const threads = new Set(sources.flatMap((entry) => ofThread(entries, entry)));
  const missed = entries.filter(
    (entry) => isNew(entry) && !isOwn(entry) && (threads.has(entry) || isProjectWide(entry)),
  );
  const stated = new Set(missed.flatMap(({ report }) => idsStatedIn(report)));
  return standingOf(entries).refuted.filter(({ id }) => stated.has(id));
}
