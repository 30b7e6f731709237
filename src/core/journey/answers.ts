/** A person's answers to a task: which of them an agent has yet to hear, and what must give way so that it does. */
import type { Action } from "../actions.ts";
import type { StepKind } from "../line.ts";
import { roleOf } from "../steps/kinds.ts";
import { type Answer, type Journey, type Visit, visitNumbered } from "./state.ts";

/** Whether the step makes the plan or the work, and so can act on an answer. */
export function isAuthor(kind: StepKind): boolean {
  return roleOf(kind) === "build" || roleOf(kind) === "plan";
}

const heardIn = (visits: readonly Visit[]): number => Math.max(0, ...visits.map((each) => each.answersHeard));

/** Whether the task must go back to its author. It goes back once for an answer, even if that visit then fails. */
export function needsSteering(journey: Journey): boolean {
  if (journey.answers.length <= journey.steered) return false;
  const { visits, winners, answers } = journey;
  const won = new Set(winners.map((number) => visits[number - 1]?.round));
  // What a race's other approaches heard is not in its winner's work.
  const authors = visits.filter(
    ({ kind, round, number }) => isAuthor(kind) && (!won.has(round) || winners.includes(number)),
  );
  return authors.length > 0 && answers.length > heardIn(authors);
}

/** The answers that no session was given. */
export function unheardAnswers({ answers, visits }: Journey): Answer[] {
  return answers.slice(heardIn(visits));
}

/** Whether a person has said or done something since the work was made, so that it must not land. */
export function isOutdated(journey: Journey): boolean {
  return journey.reworded || Boolean(journey.taken) || needsSteering(journey);
}

/** Whether a runner must stop this action, which is under way. A turn then ends as interrupted, and is carried on. */
export function mustInterrupt(journey: Journey, action: Action): boolean {
  if (journey.taken) return action.kind === "turn" || action.kind === "sleep";
  if (action.kind !== "turn" || action.purpose === "wrap-up") return false;
  const { turnBegun, answersGiven } = visitNumbered(journey, action.visit);
  return turnBegun !== null && (journey.reworded || answersGiven < journey.answers.length);
}

/** An answer as a prompt gives it. */
export function answerText({ text, question }: Omit<Answer, "id">): string {
  return question ? `Asked: ${question}\nAnswer: ${text}` : text;
}
