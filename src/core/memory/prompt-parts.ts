/** What a turn's session is told, and what it may touch. */
import type { TurnAction } from "../actions.ts";
import { answerText } from "../journey/answers.ts";
import { type Journey, type Session, sessionNamed, type Visit, visibleTo } from "../journey/state.ts";
import { type AgentStep, ARTIFACTS, type Artifact, isRace } from "../line.ts";
import type { LoggedEntry } from "../log/entry.ts";
import { openRoundOf } from "../proposal/rounds.ts";
import { decisionLine, type Report, refutedLine } from "../report.ts";
import { edits, isReview, lands, roleOf } from "../steps/kinds.ts";
import { hasSameText } from "../task.ts";
import { paragraphs } from "../text.ts";
import { reportsByOthersSince } from "./for-visit.ts";

/** `sealed` is read-only, and shut off from all that other sessions said or remembered. */
export type Access = "edit" | "read" | "sealed";

/** An artifact, or one of the parts that the harness adds whatever a step's `reads`. */
export type PromptPart =
  Artifact | "approach" | "brief" | "proof" | "guarded" | "changed" | "feedback" | "answers";

export interface TurnContext {
  journey: Journey;
  visit: Visit;
  step: AgentStep;
  action: Pick<TurnAction, "purpose" | "start">;
}

export interface PromptParts {
  /** Whether the session is given this step's agenda. */
  withAgenda: boolean;
  /** The parts that are shown in the prompt, in order. */
  listed: PromptPart[];
  /** Parts that appear only where the step's own `prompt` names them. */
  unlisted: PromptPart[];
}

/** What has happened since a resumed or forked session last worked. The prompt's templates use these names. */
export interface ChangesSince {
  moved_from: string | null;
  changed: string[];
  news: string[];
}

const MAX_CHANGED = 50;

/** A review is sealed unless the configuration sets its memory to `fresh` or `brief`. */
export function accessOf(step: AgentStep, { memory }: Visit): Access {
  if (edits(step.kind)) return "edit";
  const open = memory?.used === "fresh" || memory?.used === "brief";
  return memory?.used === "cold" || (isReview(step.kind) && !open) ? "sealed" : "read";
}

function inheritedSession({ journey, action }: TurnContext): Session | undefined {
  return action.start.how === "new" ? undefined : sessionNamed(journey, action.start.session);
}

/** `variables` are those that the step's agenda names. */
export function promptPartsOf(moment: TurnContext, variables: readonly string[]): PromptParts {
  const { step, visit, action } = moment;
  const session = inheritedSession(moment);
  const sealed = accessOf(step, visit) === "sealed";
  const named = [...ARTIFACTS, "brief" as const].filter(
    (name) => variables.includes(name) && !(sealed && name === "brief"),
  );
  const briefed = !sealed && needsBrief(moment, session);
  const added: PromptPart[] = isReview(step.kind) ? ["proof", "guarded"] : isRace(step) ? ["approach"] : [];
  if (visit.route.returnTo) added.push("changed");
  if (needsFeedback(moment, session)) added.push("feedback");

  const mayHaveAnswers = moment.journey.answers.length > 0 || visit.survey?.logged;
  const answers: PromptPart[] = mayHaveAnswers && action.purpose !== "wrap-up" ? ["answers"] : [];

  // After a kill, nobody knows how much of its prompt the session got.
  if (!session?.steps.includes(step.name) || (action.purpose === "continue" && !isSteered(moment))) {
    const reads: PromptPart[] = [...step.reads];
    if (briefed) reads.splice(reads.indexOf("task") + 1, 0, "brief");
    // Whatever its `reads`, a session that edits is told what must stay.
    if (edits(step.kind) && !reads.includes("summary") && !reads.includes("keeps")) reads.push("keeps");
    return {
      withAgenda: true,
      listed: [...reads, ...added, ...answers],
      unlisted: named.filter((name) => !reads.includes(name)),
    };
  }
  if (action.purpose !== "work") {
    // The session may have been compacted, and not every agent says when it was.
    const keeps: PromptPart[] = edits(step.kind) ? ["keeps"] : [];
    return { withAgenda: false, listed: [...keeps, ...answers], unlisted: [] };
  }
  const changed = [...new Set([...step.reads, ...named])].filter((name) =>
    mayHaveChanged(name, moment, session),
  );
  return {
    withAgenda: false,
    listed: [...changed, ...(briefed ? (["brief"] as const) : []), "keeps", ...added, ...answers],
    unlisted: [],
  };
}

/** Whether the turn carries on one that was at work, and was stopped to be given an answer. */
export function isSteered(moment: TurnContext): boolean {
  const last = moment.visit.turns.at(-1);
  const wasAtWork = last?.end.kind === "interrupted" && last.requests > 0;
  return wasAtWork && moment.visit.answersGiven < moment.journey.answers.length;
}

/** The answers that the turn's session has not heard. A new one also gets those that other attempts were given. */
export function answersFor(moment: TurnContext, others: readonly LoggedEntry[]): string {
  const session = inheritedSession(moment);
  const inherited = session ? [] : others.flatMap(({ answers = [] }) => answers);
  const texts = [...inherited, ...moment.journey.answers.slice(session?.answersHeard)].map(answerText);
  return paragraphs(...texts.filter((text, index) => texts.lastIndexOf(text) === index));
}

/** The visits that came after the session's last, and that it had no part in. */
function unseenBy(session: Session, { journey, visit }: TurnContext): Visit[] {
  const round = journey.visits[session.lastVisit - 1]?.round ?? 0;
  return visibleTo(journey, visit).filter(
    (each) => each.round > round && each !== visit && each.session !== session.id,
  );
}

/** An author is given a round once. A reviewer is given it each time, since the author's replies change. */
function needsFeedback({ journey, step, action }: TurnContext, session: Session | undefined): boolean {
  const round = openRoundOf(journey);
  if (!round || lands(step.kind)) return false;
  return isReview(step.kind) || action.purpose === "continue" || (session?.lastVisit ?? 0) <= round.visit;
}

/** Whether work has been done on the task that the session knows nothing of. */
function needsBrief(moment: TurnContext, session: Session | undefined): boolean {
  const { visit } = moment;
  if (!session) return visit.memory?.used === "brief" || visit.turns.length > 0;
  return unseenBy(session, moment).some(
    ({ kind, turns, route }) => edits(kind) && (turns.length > 0 || route.byHand),
  );
}

/** Whether a session that comes back to its own step must be shown this part again. */
function mayHaveChanged(name: PromptPart, moment: TurnContext, session: Session): boolean {
  if (name === "task") return !hasSameText(moment.journey.task, session.task);
  if (name === "plan") return unseenBy(session, moment).some(({ kind }) => roleOf(kind) === "plan");
  return name !== "summary" && name !== "keeps" && name !== "brief";
}

/** The reports in the task's entries by others that are newer than the session. */
export function loggedSince(others: readonly LoggedEntry[], session: Session | undefined): Report[] {
  return others.filter(({ at }) => session && at > session.startedAt).map(({ report }) => report);
}

/** Null for a new session, and for a turn that follows straight on from the last. */
export function changesSince(
  moment: TurnContext,
  directory: string,
  others: readonly LoggedEntry[],
): ChangesSince | null {
  const { journey, visit, step, action } = moment;
  const session = inheritedSession(moment);
  const afterBreak = action.purpose === "work" || action.purpose === "continue";
  if (!session || (!afterBreak && session.directory === directory)) return null;
  const changed = afterBreak ? (visit.survey?.changed ?? []) : [];
  const more = changed.length - MAX_CHANGED;
  const reports =
    accessOf(step, visit) === "sealed"
      ? []
      : [...loggedSince(others, session), ...reportsByOthersSince(journey, session, visit)];
  return {
    moved_from: session.directory === directory ? null : session.directory,
    changed: more > 0 ? [...changed.slice(0, MAX_CHANGED), `and ${more} more`] : changed,
    news: reports.flatMap((report) => [
      ...report.refuted.map(refutedLine),
      ...report.decisions.filter(({ reverses }) => reverses).map(decisionLine),
    ]),
  };
}
