/** Between visits: where a task goes next, and when it parks. */
import type { ParkAction, Route } from "../actions.ts";
import { denialAdvice } from "../allow.ts";
import type { Ruling } from "../events.ts";
import { approachesAt, type Edge, isRace, type Line, type Step, stepNamed } from "../line.ts";
import { roundsSinceRetry } from "../proposal/rounds.ts";
import { isAgentStep, isBuild, isReview, lands, roleOf } from "../steps/kinds.ts";
import { count, sentence } from "../text.ts";
import { checkoutWarning } from "../turn.ts";
import type { Verdict } from "../verdict.ts";
import { isAuthor, isOutdated } from "./answers.ts";
import { changesSincePass } from "./changes.ts";
import { assigneeFor, canEscalate, whyEscalated } from "./escalation.ts";
import { passingPath, stepToJudgeAgain } from "./judged.ts";
import { raceVerdict, stoppedShort, winnerOf } from "./race.ts";
import { actionDue } from "./rulings.ts";
import type { Journey, Rules, Visit } from "./state.ts";

/** How often one step judges the work again for a landing. Each task that lands first can cause one more time. */
const MAX_JUDGED_AGAIN = 16;
const MAX_REWORDINGS = 3;

export function enterStep(rules: Rules, journey: Journey, route: Route): Ruling[] {
  const straightToLanding = journey.alreadyDone && journey.visits.length === journey.forgiven;
  const landing = straightToLanding ? rules.line.find(({ kind }) => lands(kind)) : undefined;
  // The line may have changed since the route was chosen. Starting over skips no step.
  const step = landing ?? stepNamed(rules.line, route.to) ?? rules.line[0];
  const taken = step.name === route.to ? route : { to: step.name };
  // Work that has not passed the gate goes through it at the landing first, so that no step judges red work.
  const judge = lands(step.kind) && journey.passedGate ? stepToJudgeAgain(rules.line, journey) : undefined;
  if (judge) return routed({ to: judge.name, returnTo: taken });
  const limit = taken.returnTo ? limitOnJudgingAgain(journey, step) : limitOnVisits(journey, step);
  if (limit) return park(rules, journey, { ...limit, retry: route });
  const round = (journey.visits.at(-1)?.round ?? 0) + 1;
  const names = isRace(step) && !taken.byHand ? step.approaches.map(({ name }) => name) : [undefined];
  const goingOn = names.filter((name) =>
    journey.visits.some((each) => each.round === round - 1 && each.approach === name && stoppedShort(each)),
  );
  const approaches = route.unfinished && goingOn.length > 0 ? goingOn : names;
  const escalated = taken.byHand ? undefined : whyEscalated(journey, step);
  const entered = escalated ? { ...taken, escalated } : taken;
  return approaches.map((approach, index) => ({
    type: "visit-started",
    visit: journey.visits.length + 1 + index,
    step: step.name,
    kind: step.kind,
    round,
    approach,
    approachPrompt: approachesAt(step).find(({ name }) => name === approach)?.prompt,
    assignee: isAgentStep(step) && !taken.byHand ? assigneeFor(step, { route: entered, approach }) : null,
    route: entered,
  }));
}

type Limit = Pick<ParkAction, "code" | "reason">;

/** Going back to be judged is free: neither the judging visits count, nor the landing's visit that led to them. */
function limitOnVisits(journey: Journey, step: Step): Limit | undefined {
  const counted = visitsSinceRetry(journey, step).filter(
    ({ kind, route, verdict }) => !route.returnTo && !(lands(kind) && verdict?.kind === "passed"),
  );
  const rounds = new Set(counted.map((visit) => visit.round)).size;
  if (step.maxVisits === null || rounds < step.maxVisits) return undefined;
  const last = journey.visits.at(-1)?.verdict;
  const why = last && last.kind !== "passed" ? ` ${sentence(last.reason)}` : "";
  const reason = `The task has been through "${step.name}" ${count(rounds, "time")}, which is the limit (max_visits).${why}`;
  return { code: "max-visits", reason };
}

function limitOnJudgingAgain(journey: Journey, step: Step): Limit | undefined {
  const times = visitsSinceRetry(journey, step).filter(({ route }) => route.returnTo).length;
  if (times < MAX_JUDGED_AGAIN) return undefined;
  const last = changesSincePass(journey, step.name).at(-1)?.text ?? "it has yet to pass";
  const reason = `The work went back to "${step.name}" ${times} times without landing. Since then, ${last}.`;
  return { code: "keeps-changing", reason };
}

export function leaveStep(rules: Rules, journey: Journey, visit: Visit): Ruling[] {
  const step = stepNamed(rules.line, visit.step);
  if (step?.kind !== visit.kind) return routed({ to: rules.line[0].name });
  const follow = (verdict: Verdict): Ruling[] => followVerdict(rules, journey, step, visit, verdict);
  if (!isRace(step) || visit.route.byHand) return follow(visit.verdict ?? { kind: "passed" });

  const approaches = journey.visits.filter(({ round }) => round === visit.round);
  if (approaches.some(({ number }) => journey.winners.includes(number))) return follow({ kind: "passed" });
  const winner = winnerOf(step, approaches);
  return winner
    ? actionDue({ kind: "adopt", winner: winner.number })
    : follow(raceVerdict(journey, approaches));
}

function followVerdict(rules: Rules, journey: Journey, step: Step, visit: Visit, verdict: Verdict): Ruling[] {
  const { sentBackBy, returnTo, memory, from } = visit.route;
  // Only a landing has no `next`. If it passed without landing, its agent's change is to be judged first.
  if (verdict.kind === "passed") return routed(returnTo ?? step.next ?? { to: step.name, memory, from });
  const { code } = verdict;
  const reason = sentence(verdict.reason);
  const again: Route = { to: step.name, sentBackBy, returnTo };
  if (verdict.kind === "blocked")
    return park(rules, journey, { code, reason, retry: again, unchanged: verdict.unchanged });

  const onFail = step.onFail ?? (canEscalate(journey, step) ? { to: step.name } : null);
  const edge = code === "feedback" ? edgeToFix(rules.line, journey, step) : onFail;
  const onward: Route | null =
    verdict.kind === "unfinished"
      ? { ...again, unfinished: reason }
      : edge && { ...edge, sentBackBy: step.name };
  if (!onward) {
    const retry = { to: stepToRetry(rules, journey, step), sentBackBy: step.name };
    return park(rules, journey, { code, reason, retry });
  }

  const made = journey.visits.slice(journey.forgiven).findLast(({ kind }) => isAuthor(kind));
  const next = stepNamed(rules.line, onward.to);
  if (made?.route.byHand && next && isAuthor(next.kind))
    return park(rules, journey, { code: "submission", reason, retry: onward });

  if (code === "feedback") {
    const limit = journey.rounds.at(-1)?.limit ?? 0;
    if (roundsSinceRetry(journey).length <= limit) return routed(onward);
    const spent = `Its pull request has had ${count(limit, "round")} of fixes, which is the limit (feedback.rounds). ${reason}`;
    return park(rules, journey, { code: "max-rounds", reason: spent, retry: onward });
  }

  const before = visitsSinceRetry(journey, step).findLast(({ round }) => round < visit.round);
  if (isReview(step.kind) && verdict.kind === "unfinished" && before?.verdict?.kind === "unfinished") {
    return park(rules, journey, {
      code: "no-verdict",
      reason: `"${step.name}" gave no verdict, twice. ${reason}`,
      retry: again,
    });
  }
  const sameFailure = verdict.signature !== undefined && signatureOf(before) === verdict.signature;
  if (
    sameFailure &&
    before?.work?.tree === visit.work?.tree &&
    !isWorthAnotherTry(rules.line, journey, onward, before)
  ) {
    return park(rules, journey, {
      code: "same-failure",
      reason: `The same failure came twice, and no file changed in between. ${reason}`,
      retry: onward,
    });
  }
  return routed(onward);
}

/** The same failure twice shows only that one model is stuck, until a stronger one on the way has failed twice too. */
function isWorthAnotherTry(line: Line, journey: Journey, onward: Route, before: Visit | undefined): boolean {
  const ahead = new Set<Step>();
  for (
    let step = stepNamed(line, onward.to);
    step && !ahead.has(step);
    step = stepNamed(line, step.next?.to ?? "")
  ) {
    ahead.add(step);
    if (step.name === before?.step) break;
  }
  return [...ahead].some((step) => {
    const first = journey.visits.find(({ step: name, route }) => name === step.name && route.escalated);
    return canEscalate(journey, step) || (first?.round ?? 0) > (before?.round ?? 0);
  });
}

/** A pull request's feedback goes where the last judge's findings would, or else to the step that last built. */
function edgeToFix(line: Line, journey: Journey, landing: Step): Edge {
  const judges = passingPath(line).filter(({ kind }) => roleOf(kind) === "judge");
  const edge = [...judges, landing]
    .flatMap(({ onFail }) => onFail ?? [])
    .findLast(({ to }) => line.some(({ name, kind }) => name === to && isBuild(kind)));
  return edge ?? { to: journey.visits.findLast(({ kind }) => isBuild(kind))?.step ?? line[0].name };
}

/** Parks a journey whose own action failed, such as the making of its branch. */
export function parkBroken(rules: Rules, journey: Journey, reason: string): Ruling[] {
  const last = journey.visits.at(-1);
  const retry = journey.route ?? { to: last?.step ?? rules.line[0].name, returnTo: last?.route.returnTo };
  return park(rules, journey, { code: "action-failed", reason, retry });
}

/** Each rewording buys new visits, so an agent or a bot that kept editing the task would spend without end. */
export function parkIfAlwaysReworded(rules: Rules, journey: Journey): Ruling[] | undefined {
  if (!isOutdated(journey) || journey.handedBack || journey.rewordings <= MAX_REWORDINGS) return undefined;
  const reason = `The task's text was edited ${journey.rewordings} times while it was being built. Retry the task once its text is final.`;
  return park(rules, journey, { code: "keeps-changing", reason, retry: { to: rules.line[0].name } });
}

function routed(route: Route): Ruling[] {
  return [{ type: "routed", route }];
}

function park(rules: Rules, journey: Journey, parking: Omit<ParkAction, "kind">): Ruling[] {
  return actionDue({
    kind: "park",
    ...parking,
    reason: [parking.reason, ...parkingAdvice(rules, journey, parking.reason)].filter(Boolean).join(" "),
    since: journey.now,
  });
}

/** What may explain why the last author's work failed: denied commands, the sandbox, or edits in the wrong folder. */
function parkingAdvice(rules: Rules, journey: Journey, reason: string): (string | undefined)[] {
  const visit = journey.visits
    .slice(journey.forgiven)
    .findLast(({ turns, kind }) => turns.length > 0 && !isReview(kind));
  const turns = visit?.turns ?? [];
  const blocked = turns.findLast((turn) => turn.blocked)?.blocked;
  const inCheckout = [...new Set(turns.flatMap((turn) => turn.inCheckout ?? []))];
  return [
    denialAdvice(
      turns.map((turn) => turn.trace),
      rules.allow,
    ),
    blocked && reason.includes(blocked) ? undefined : blocked,
    inCheckout.length > 0 ? `${checkoutWarning(inCheckout)}.` : undefined,
  ];
}

/** The step's visits that may count against a limit. */
function visitsSinceRetry(journey: Journey, step: Step): Visit[] {
  return journey.visits.slice(journey.forgiven).filter((visit) => visit.step === step.name);
}

function signatureOf(visit: Visit | undefined): string | undefined {
  return visit?.verdict && "signature" in visit.verdict ? visit.verdict.signature : undefined;
}

/** A step that only judges would fail again on the same work, so a retry goes to the step that made the work. */
function stepToRetry(rules: Rules, journey: Journey, step: Step): string {
  if (roleOf(step.kind) !== "judge") return step.name;
  const made = journey.visits.findLast(({ kind }) => isAuthor(kind));
  return made?.step ?? rules.line[0].name;
}
