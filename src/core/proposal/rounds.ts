/** A round: a pull request sends its task back, the builder answers, and the answer is pushed and replied with. */
import { type Journey, type Round, reportsOf, type Visit } from "../journey/state.ts";
import { isReview } from "../steps/kinds.ts";
import { oneLine, paragraphs } from "../text.ts";
import type { FeedbackItem } from "./feedback.ts";

const MAX_REPLY = 4000;

/** The round whose answer has yet to be offered. */
export function openRoundOf({ rounds, visits }: Journey): Round | undefined {
  const round = rounds.at(-1);
  return round && !visits.slice(round.visit).some(({ offer }) => offer) ? round : undefined;
}

/** The rounds that count against the limit. */
export function roundsSinceRetry({ rounds, reopenedAfter }: Journey): Round[] {
  return rounds.filter(({ visit }) => visit >= reopenedAfter);
}

export function coveredIn({ rounds }: Journey): Set<string> {
  return new Set(rounds.flatMap(({ items }) => items.flatMap(({ covers }) => covers)));
}

/** How many rounds in a row, before the newest, have failed to fix a check that is red again. */
export function failedCheckFixes({ rounds }: Journey): number {
  const checksOf = (round?: Round): string[] =>
    (round?.items ?? []).flatMap(({ kind, source }) => (kind === "check" ? source : []));
  const red = checksOf(rounds.at(-1));
  return (
    rounds.length -
    2 -
    rounds.slice(0, -1).findLastIndex((each) => !checksOf(each).some((name) => red.includes(name)))
  );
}

function visitsIn(journey: Journey, round: Round): Visit[] {
  return journey.visits.slice(round.visit).filter(({ kind }) => !isReview(kind));
}

/** Whether the work has been changed since the round began. Taking in the base is no change. */
export function hasChangedIn(journey: Journey, round: Round): boolean {
  return visitsIn(journey, round).some(({ changedFrom }) => changedFrom !== null);
}

export interface AnsweredItem extends FeedbackItem {
  /** What a report calls it. No two rounds share one, since a resumed session remembers the earlier ones. */
  id: string;
  /** The builder's newest words on it. */
  reply: string | undefined;
}

export function itemsOf(journey: Journey, round: Round): AnsweredItem[] {
  const before = journey.rounds
    .filter(({ visit }) => visit < round.visit)
    .flatMap(({ items }) => items).length;
  const replies = visitsIn(journey, round)
    .flatMap(reportsOf)
    .flatMap((report) => report.replies ?? []);
  return round.items.map((item, index) => {
    const id = `F${before + index + 1}`;
    return { ...item, id, reply: replies.findLast((each) => each.id.toUpperCase() === id)?.text };
  });
}

/** The open round, as a prompt gives it. */
export function feedbackFor(journey: Journey): string {
  const round = openRoundOf(journey);
  const texts = (round ? itemsOf(journey, round) : []).map(({ id, file, line, text, reply }) =>
    paragraphs(
      `### ${id}${file ? `, on ${oneLine(file)}${line ? `:${line}` : ""}` : ""}`,
      text,
      reply && `The author's reply, not yet posted:\n${reply}`,
    ),
  );
  return paragraphs(...texts);
}

/** The reply to a thread: the builder's words, and then what Lineage knows. `commit` is null if nothing was changed. */
export function replyText({ reply }: AnsweredItem, commit: string | null): string {
  const done = commit ? `The changes for this round are in ${commit}.` : "Nothing was changed.";
  return reply
    ? `${reply.length > MAX_REPLY ? `${reply.slice(0, MAX_REPLY)}…` : reply}\n\n_Written by an agent, through Lineage. ${done}_`
    : `_Lineage gave this to the agent, which wrote no reply to it. ${done}_`;
}

/** What a commit that is added to the pull request says of itself. */
export function followUpText(journey: Journey): { title: string; body: string } {
  const round = openRoundOf(journey);
  if (!round || !hasChangedIn(journey, round)) return { title: "Bring the work up to date", body: "" };
  const items = itemsOf(journey, round);
  const has = (wanted: FeedbackItem["kind"]): boolean => items.some(({ kind }) => kind === wanted);
  const title = !has("thread")
    ? "Fix the failed checks"
    : `Address the review${has("check") ? " and the failed checks" : ""}`;
  return { title, body: items.flatMap(({ reply }) => (reply ? `- ${oneLine(reply, 500)}` : [])).join("\n") };
}
