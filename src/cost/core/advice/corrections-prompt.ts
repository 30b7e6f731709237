/** What a resumed or forked session is told of the user's `--refuted` and `--reversed`. */
import { isSameText } from "../../../core/log/claims.ts";
import type { LoggedEntry } from "../../../core/log/entry.ts";
import { standingOf } from "../../../core/log/standing.ts";
import { decisionLine, type Report, refutedLine } from "../../../core/report.ts";
import { headedList, paragraphs } from "../../../core/text.ts";

export type CorrectionItems = Pick<Report, "refuted" | "decisions">;

/**
 * The first prompt of a reopened session, or undefined if there is nothing to tell it. Besides `given`, it has
 * what an earlier command saved for the session since its last turn.
 */
export function correctionsPrompt(
  given: CorrectionItems,
  entries: readonly LoggedEntry[],
  session: { id: string; endedAt: number },
): string | undefined {
  const saved = entries
    .filter(
      (each) =>
        each.kind === "amendment" && each.session === session.id && Date.parse(each.at) > session.endedAt,
    )
    .map(({ report }) => report);
  const standing = standingOf(entries);
  const refuted = [
    ...standing.refuted.filter(({ claim }) =>
      saved.some((each) => each.refuted.some((one) => one.claim === claim)),
    ),
    ...given.refuted,
  ];
  const decisions = [
    ...standing.decisions.filter(({ what }) =>
      saved.some((each) => each.decisions.some((one) => one.what === what)),
    ),
    ...given.decisions,
  ];
  const lines = [
    ...firstOfEach(refuted, ({ claim }) => claim).map(refutedLine),
    ...firstOfEach(decisions, ({ what }) => what).map((each) =>
      decisionLine({ ...each, reverses: undefined }),
    ),
  ];
  if (lines.length === 0) return undefined;
  return paragraphs(
    headedList("Since your last turn, some of what you believed has turned out to be wrong", lines).join(
      "\n",
    ),
    "Do not build on it, or on what you concluded from it. Say in a few lines what this changes, and ask how to go on.",
  );
}

function firstOfEach<Item>(items: readonly Item[], textOf: (item: Item) => string): Item[] {
  return items.filter(
    (item, index) => items.findIndex((each) => isSameText(textOf(each), textOf(item))) === index,
  );
}
