/** Joins a note that was read to what the flags give, and says what became of the note. */
import { count, paragraphs } from "../../core/text.ts";
import { type LeftOut, leftOutText } from "./current-part.ts";
import { type Draft, mergeDrafts } from "./draft.ts";
import type { Lint } from "./lint.ts";

export interface ParsedNote {
  draft: Draft;
  leftOut: LeftOut[];
  /** How many of the draft's keeps and waits stand only in a part that is left out. */
  olderGuards?: number;
  /** Whether a heading named the state. If none did, the state is the note's text as it was written. */
  namesState: boolean;
  /** Why the note was not understood. The state is then the whole note, and there are no next steps. */
  doubt?: string;
}

/** The entry tells the next reader what the warnings tell the author. `source` is where both can find the note. */
export function importedDraft(
  { draft, leftOut, olderGuards, namesState, doubt }: ParsedNote,
  source: string,
  flags: Draft,
): { draft: Draft; lint: Lint[]; remarks: string[] } {
  const whole =
    doubt && `Lineage could not tell what is current in ${source}, since ${doubt}. It is kept whole`;
  const omitted = leftOut.length > 0 && `Left out of ${source}: ${leftOutText(leftOut)}.`;
  const warnings = {
    "kept-whole":
      whole && `${whole}, and gives no next step. Say where things stand with --state and --next.`,
    "unnamed-state":
      !doubt &&
      !namesState &&
      draft.state &&
      !flags.state &&
      `No heading in ${source} names the state, so its text is the state, as it was written.`,
    "left-out": omitted,
    "older-guards":
      olderGuards &&
      `Recorded ${count(olderGuards, "keep or wait", "keeps and waits")} from older parts of ${source}. If one no longer holds, delete it there, and close it with --resolves.`,
  };
  // A flag replaces a state that the note names, and leads any other text.
  const text = flags.state && namesState ? "" : paragraphs(whole && `${whole}:`, draft.state);
  const state = paragraphs(flags.state, text);
  return {
    draft: { ...mergeDrafts(draft, flags), state: state || undefined },
    remarks: omitted ? [omitted] : [],
    lint: Object.entries(warnings).flatMap(([rule, warning]) =>
      warning ? [{ level: "warning" as const, rule, text: warning }] : [],
    ),
  };
}
