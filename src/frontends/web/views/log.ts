/** The work log, newest first, beside what has changed in the checkout since its last entry. */
import type { LoggedEntry } from "../../../core/log/entry.ts";
import type { StandingKeep, StandingWait } from "../../../core/log/standing.ts";

/** The parts of a pick-up that the page shows. */
export interface CheckoutComparison {
  drift: { commits: { sha: string; subject: string }[]; files: string[]; caveat: string | null };
  stale: { id: string; fact: string; files: string[] }[];
  keep: (StandingKeep & { changed: string[]; deleted: string[] })[];
  waiting_on: StandingWait[];
}

export interface LogView extends CheckoutComparison {
  entries: LoggedEntry[];
  total: number;
  page: number;
  pages: number;
}

const PAGE = 25;

export function logViewOf(
  entries: readonly LoggedEntry[],
  comparison: CheckoutComparison,
  asked: number,
): LogView {
  const { drift, stale, keep, waiting_on } = comparison;
  const pages = Math.max(1, Math.ceil(entries.length / PAGE));
  const page = Math.min(asked, pages);
  return {
    drift,
    stale,
    keep,
    waiting_on,
    entries: entries.toReversed().slice((page - 1) * PAGE, page * PAGE),
    total: entries.length,
    page,
    pages,
  };
}
