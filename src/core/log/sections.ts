/** Fitting several headed lists into a limited number of lines, for the summary and the brief. */

export interface ListSection {
  heading: string;
  /** Oldest first. */
  lines: string[];
  /** Keeps all its lines, however little room is left. */
  whole?: boolean;
}

/**
 * Keeps the newest lines of each section within `room` lines, headings included. Sections take turns,
 * so none crowds out another, and each keeps at least one.
 */
export function fitSections(
  sections: readonly ListSection[],
  room: number,
): { sections: ListSection[]; dropped: number } {
  const shares = sections
    .filter(({ lines }) => lines.length > 0)
    .map((section) => ({ section, kept: section.whole ? section.lines.length : 1 }));
  let left = room - shares.reduce((sum, { kept }) => sum + kept + 1, 0);
  const incomplete = (): typeof shares => shares.filter(({ section, kept }) => kept < section.lines.length);
  while (left > 0 && incomplete().length > 0) {
    for (const share of incomplete().slice(0, left)) {
      share.kept++;
      left--;
    }
  }
  return {
    sections: shares.map(({ section, kept }) => ({ ...section, lines: section.lines.slice(-kept) })),
    dropped: shares.reduce((sum, { section, kept }) => sum + section.lines.length - kept, 0),
  };
}
