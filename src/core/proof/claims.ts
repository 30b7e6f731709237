/** Commands that show a task at work: its acceptance check, and those that come with a report's claims. */
import type { Check } from "../check.ts";
import { isSameText, itemId } from "../log/claims.ts";
import type { Report } from "../report.ts";
import type { Task } from "../task.ts";

/** A `verified` claim whose command Lineage ran itself, on the commit in the clean checkout. */
export interface ClaimCheck {
  fact: string;
  /** Its `output` is kept even when it passed. */
  check: Check;
}

export interface Claim {
  fact: string;
  command: string;
  /** Whether the newest report makes it, or the builder's newest. An older one that fails is only reported. */
  isCurrent: boolean;
}

const MAX_CLAIMS = 5;
const ACCEPTANCE =
  /^[\s>*_+-]*(?:acceptance(?:[ _-]?check)?|check)[*_]*\s*:[\s*_]*`?([^\s`]+?)`?\.?[ \t]*$/gim;

/** The newest claims that have a command and are not refuted, each command and each fact once. `visits` are the authors'. */
export function claimsIn(visits: readonly { reports: readonly Report[]; builds: boolean }[]): Claim[] {
  const reports = visits.flatMap((visit) => visit.reports);
  // Whoever settles a conflict does not repeat the builder's claims, and must not break them.
  const current = [reports.at(-1), visits.findLast(({ builds }) => builds)?.reports.at(-1)];
  const claims = reports.flatMap((report, index) => {
    const refuted = reports.slice(index + 1).flatMap((later) => later.refuted);
    return report.verified.flatMap(({ fact, command }) =>
      command && !refuted.some(({ claim }) => isSameText(fact, claim) || claim === itemId("fact", fact))
        ? [{ fact, command, isCurrent: current.includes(report) }]
        : [],
    );
  });
  return claims
    .filter(
      (claim) =>
        claim === claims.findLast(({ command, fact }) => command === claim.command || fact === claim.fact),
    )
    .slice(-MAX_CLAIMS);
}

/** The names on a task's lines such as "Check: smoke". A task can name a check, and never supply a command. */
export function acceptanceNamesOf({ description }: Task): string[] {
  return [...new Set([...description.matchAll(ACCEPTANCE)].map(([, name = ""]) => name))];
}
