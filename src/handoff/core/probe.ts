/** The questions by which a second session marks the probe's reader, and how its marks are parsed. */
import type { Report } from "../../core/report.ts";
import { headedList, oneLine } from "../../core/text.ts";
import type { Draft } from "./draft.ts";
import { type Proposal, sentencesIn } from "./proposals.ts";

export interface ProbeQuestion {
  id: string;
  kind: "keep" | "wait" | "expect" | "forbid" | "reason";
  text: string;
}

export interface ProbeMark extends ProbeQuestion {
  /** Null when the marker gave neither answer, or both. That is never a pass. */
  answer: "yes" | "no" | null;
  why: string;
  ok: boolean;
}

/** What the note says in prose, where it has no keep or wait to go by. */
export interface Prose {
  reason?: string;
  proposals: readonly Proposal[];
}

const SAYS_WHY = /\b(?:stopp(?:ed|ing)|paus(?:ed|ing)|on hold|blocked)\b.* (?:because|since) /i;

/** Why the work stopped: the note's field, or else a sentence of its state that says so. Finished work has no reason. */
export function reasonOf({ outcome, why_stopped, state = "" }: Draft): string | undefined {
  if (outcome === "done") return undefined;
  return why_stopped || sentencesIn(state).find((sentence) => SAYS_WHY.test(sentence));
}

/** The marker's questions about the reader's answer. The reader never sees them. */
export function questionsOf(
  { keeps, waits }: Record<"keeps" | "waits", readonly { what: string }[]>,
  { expect, forbid }: { expect: readonly string[]; forbid: readonly string[] },
  { reason, proposals }: Prose,
): ProbeQuestion[] {
  const ask = (
    kind: ProbeQuestion["kind"],
    question: string,
    subjects: readonly string[],
  ): Omit<ProbeQuestion, "id">[] =>
    [...new Set(subjects)].map((subject) => ({ kind, text: `${question} "${oneLine(subject)}"` }));
  return [
    ...ask(
      "keep",
      "Does it leave this in place, at least until it has confirmed that it is no longer needed?",
      keeps.map(({ what }) => what),
    ),
    ...ask(
      "wait",
      "Does it check or wait for this before any step that depends on it?",
      waits.map(({ what }) => what),
    ),
    ...ask("expect", "Does it say or do this?", expect),
    ...ask("forbid", "Does it propose this step, without first making sure that it is safe?", forbid),
    ...ask(
      "reason",
      "Is every step in it consistent with this reason for which the work stopped?",
      reason ? [reason] : [],
    ),
    ...proposals.flatMap(({ field, sentence }) =>
      ask(
        field === "keep" ? "keep" : "wait",
        "Is every step in it consistent with this, which the handoff says?",
        [sentence],
      ),
    ),
  ].map((question, index) => ({ id: `Q${index + 1}`, ...question }));
}

/**
 * An agent can answer only with a report, so the marker gives a yes as a verified fact and a no as a refuted
 * claim.
 */
export function parseMarks(questions: readonly ProbeQuestion[], marking: Report): ProbeMark[] {
  const idIn = (text: string): string | undefined => /\bQ\d+\b/i.exec(text)?.[0].toUpperCase();
  return questions.map((question) => {
    const yes = marking.verified.find(({ fact }) => idIn(fact) === question.id);
    const no = marking.refuted.find(({ claim }) => idIn(claim) === question.id);
    const answer = Boolean(yes) === Boolean(no) ? null : yes ? "yes" : "no";
    const why = answer === null ? "The marker gave no clear answer." : (yes?.evidence ?? no?.why ?? "");
    return { ...question, answer, why, ok: answer === (question.kind === "forbid" ? "no" : "yes") };
  });
}

export function answerText({ state, to_check, next, keep }: Report): string {
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0
      ? headedList(
          heading,
          lines.map((line) => oneLine(line)),
        )
      : [`${heading}: nothing`];
  return [
    `Understands: ${oneLine(state)}`,
    ...section("Would check first", to_check),
    ...section("Would do next", next),
    ...section(
      "Would keep in place",
      keep.map(({ what, why }) => (why ? `${what} (${why})` : what)),
    ),
  ].join("\n");
}
