/** How each kind of item reads on one line, and how sections share a page. */
import type { Decision, Report } from "../report.ts";
import { oneLine } from "../text.ts";
import type { StandingKeep, StandingWait } from "./standing.ts";

function joined(head: string, link: string, tail: string): string {
  return oneLine(tail ? `${head.trim().replace(/\.$/, "")}${link}${tail}` : head);
}

export function keepLine({ id, what, why, paths, check }: StandingKeep): string {
  const notes = [
    id,
    ...(paths.length > 0 ? [`paths: ${paths.join(", ")}`] : []),
    ...(check ? [`until check ${check} passes`] : []),
  ];
  return oneLine(`${joined(what, ". Why: ", why)} (${notes.join("; ")})`);
}

export function waitLine({ id, what, check }: StandingWait): string {
  return oneLine(`${what} (${id}${check ? `; check: ${check}` : ""})`);
}

export function factLine({ fact, evidence }: Pick<Report["verified"][number], "fact" | "evidence">): string {
  return joined(fact, ". Evidence: ", evidence);
}

export function refutedLine({ claim, why }: Report["refuted"][number]): string {
  return oneLine(`Refuted: "${claim}"${why ? `. Why: ${why}` : ""}`);
}

export function triedLine({ what, result }: Report["tried"][number]): string {
  return joined(what, ". Result: ", result);
}

export function decisionLine({ what, why, reverses }: Decision): string {
  return `${joined(what, ". Why: ", why)}${reverses ? ` (reverses: ${oneLine(reverses)})` : ""}`;
}

export interface Section {
  heading: string;
  /** Oldest first. */
  lines: string[];
  /** Never cut, whatever room is left. */
  whole?: boolean;
}

/**
 * Keeps the newest lines of each section within `room` lines, headings included. Sections take turns,
 * so none crowds out another, and each keeps at least one.
 */
export function fit(sections: readonly Section[], room: number): { sections: Section[]; dropped: number } {
  const shares = sections
    .filter(({ lines }) => lines.length > 0)
    .map((section) => ({ section, kept: section.whole ? section.lines.length : 1 }));
  let left = room - shares.reduce((sum, { kept }) => sum + kept + 1, 0);
  const hungry = (): typeof shares => shares.filter(({ section, kept }) => kept < section.lines.length);
  while (left > 0 && hungry().length > 0) {
    for (const share of hungry().slice(0, left)) {
      share.kept++;
      left--;
    }
  }
  return {
    sections: shares.map(({ section, kept }) => ({ ...section, lines: section.lines.slice(-kept) })),
    dropped: shares.reduce((sum, { section, kept }) => sum + section.lines.length - kept, 0),
  };
}
