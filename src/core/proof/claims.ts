/** Commands that show a task at work: its acceptance check, and those that come with a report's claims. */
import type { Check } from "../check.ts";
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
  /** Whether the author's newest report makes it. An older one that fails is only reported. */
  isCurrent: boolean;
}

const MAX_CLAIMS = 5;
const ACCEPTANCE =
  /^[\s>*_+-]*(?:acceptance(?:[ _-]?check)?|check)[*_]*\s*:[\s*_]*`?([^\s`]+?)`?\.?[ \t]*$/gim;

/** The newest claims that have a command, each command once. `reports` are the authors', oldest first. */
export function claimsIn(reports: readonly Report[]): Claim[] {
  const claims = reports.flatMap((report) =>
    report.verified.flatMap(({ fact, command }) =>
      command ? [{ fact, command, isCurrent: report === reports.at(-1) }] : [],
    ),
  );
  return claims
    .filter((claim) => claim === claims.findLast(({ command }) => command === claim.command))
    .slice(-MAX_CLAIMS);
}

/** The names on a task's lines such as "Check: smoke". A task can name a check, and never supply a command. */
export function acceptanceNamesOf({ description }: Task): string[] {
  return [...new Set([...description.matchAll(ACCEPTANCE)].map(([, name = ""]) => name))];
}
