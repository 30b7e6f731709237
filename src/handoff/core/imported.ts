/** Joins a note that was read to what the flags give, and says what became of the note. */
import { paragraphs } from "../../core/text.ts";
import { type LeftOut, leftOutText } from "./current-part.ts";
import { type Draft, mergeDrafts } from "./draft.ts";
import type { Lint } from "./lint.ts";

export interface ParsedNote {
  draft: Draft;
  leftOut: LeftOut[];
  /** Whether a heading named the state. If none did, the state is the note's text as it was written. */
  namesState: boolean;
  /** Why the note was not understood. The state is then the whole note, and there are no next steps. */
  doubt?: string;
}

/** The state tells the next reader what the warnings tell the author. `source` is where both can find the note. */
export function importedDraft(
  { draft, leftOut, namesState, doubt }: ParsedNote,
  source: string,
  flags: Draft,
): { draft: Draft; lint: Lint[] } {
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
  };
  // A flag replaces a state that the note names, and leads any other text.
  const text = flags.state && namesState ? "" : paragraphs(whole && `${whole}:`, draft.state);
  const state = paragraphs(flags.state, text);
  return {
    draft: { ...mergeDrafts(draft, flags), state: state ? paragraphs(state, omitted) : undefined },
    lint: Object.entries(warnings).flatMap(([rule, warning]) =>
      warning ? [{ level: "warning" as const, rule, text: warning }] : [],
    ),
  };
}
