/** Between visits: where a task goes next, and when it parks. */
import type { ParkAction, Route } from "../actions.ts";
import { denialAdvice } from "../allow.ts";
import type { Ruling, Verdict } from "../events.ts";
import { assigneeOf, isAgentStep, type Step, stepNamed } from "../line.ts";
import { count, sentence } from "../text.ts";
import { checkoutWarning } from "../turn.ts";
import { raceVerdict, stoppedShort, winnerOf } from "./race.ts";
import { due, type Rules } from "./rules.ts";
import type { Journey, Visit } from "./state.ts";

export function enterStep(rules: Rules, journey: Journey, route: Route): Ruling[] {
  const land = journey.alreadyDone ? rules.line.find(({ kind }) => kind === "land") : undefined;
  const first = journey.visits.length === journey.forgiven;
  // The line may have changed since the route was chosen. Starting over skips no step.
  const step = (first ? land : undefined) ?? stepNamed(rules.line, route.to) ?? rules.line[0];
  const rounds = new Set(counted(journey, step.name).map((visit) => visit.round)).size;
  if (step.maxVisits !== null && rounds >= step.maxVisits) {
    const last = journey.visits.at(-1)?.verdict;
    const why = last && last.kind !== "passed" ? ` ${sentence(last.reason)}` : "";
    return park(rules, journey, {
      reason: `"${step.name}" has had its ${count(rounds, "visit")} (max_visits).${why}`,
      retry: route,
    });
  }
  const round = (journey.visits.at(-1)?.round ?? 0) + 1;
  const names = step.kind === "race" ? step.approaches.map(({ name }) => name) : [undefined];
  const goingOn = names.filter((name) =>
    journey.visits.some((each) => each.round === round - 1 && each.approach === name && stoppedShort(each)),
  );
  const approaches = route.unfinished && goingOn.length > 0 ? goingOn : names;
  return approaches.map((approach, index) => ({
    type: "visit-started",
    visit: journey.visits.length + 1 + index,
    step: step.name,
    kind: step.kind,
    round,
    approach,
    assignee: isAgentStep(step) ? assigneeOf(step, approach) : null,
    route: step.name === route.to ? route : { to: step.name },
  }));
}

export function leaveStep(rules: Rules, journey: Journey, visit: Visit): Ruling[] {
  const step = stepNamed(rules.line, visit.step);
  if (step?.kind !== visit.kind) return routed({ to: rules.line[0].name });
  if (step.kind !== "race") return follow(rules, journey, step, visit, visit.verdict ?? { kind: "passed" });

  const approaches = journey.visits.filter(({ round }) => round === visit.round);
  if (approaches.some(({ number }) => journey.winners.includes(number))) {
    return follow(rules, journey, step, visit, { kind: "passed" });
  }
  const winner = winnerOf(step, approaches);
  if (winner) return due({ kind: "adopt", winner: winner.number });
  return follow(rules, journey, step, visit, raceVerdict(journey, approaches));
}

function follow(rules: Rules, journey: Journey, step: Step, visit: Visit, verdict: Verdict): Ruling[] {
  if (verdict.kind === "passed") {
    if (!step.next) throw new Error(`Step ${step.name} passed without landing, and leads nowhere`);
    return routed(step.next);
  }
  const reason = sentence(verdict.reason);
  const again: Route = { to: step.name, sentBackBy: visit.route.sentBackBy };
  if (verdict.kind === "blocked")
    return park(rules, journey, { reason, retry: again, unchanged: verdict.unchanged });

  const onward: Route | null =
    verdict.kind === "unfinished"
      ? { ...again, unfinished: reason }
      : step.onFail && { ...step.onFail, sentBackBy: step.name };
  if (!onward)
    return park(rules, journey, {
      reason,
      retry: { to: author(rules, journey, step), sentBackBy: step.name },
    });

  const before = counted(journey, step.name).findLast(({ round }) => round < visit.round);
  if (step.kind === "review" && verdict.kind === "unfinished" && before?.verdict?.kind === "unfinished") {
    return park(rules, journey, { reason: `"${step.name}" gave no verdict, twice. ${reason}`, retry: again });
  }
  if (
    verdict.signature !== undefined &&
    signatureOf(before) === verdict.signature &&
    before?.work?.tree === visit.work?.tree
  ) {
    return park(rules, journey, {
      reason: `The same failure came twice on the same tree. ${reason}`,
      retry: onward,
    });
  }
  return routed(onward);
}

/** Parks a journey whose own action failed, such as the making of its branch. */
export function parkBroken(rules: Rules, journey: Journey, reason: string): Ruling[] {
  const retry = journey.route ?? { to: journey.visits.at(-1)?.step ?? rules.line[0].name };
  return park(rules, journey, { reason, retry });
}

function routed(route: Route): Ruling[] {
  return [{ type: "routed", route }];
}

function park(rules: Rules, journey: Journey, parking: Omit<ParkAction, "kind">): Ruling[] {
  return due({
    kind: "park",
    ...parking,
    reason: [parking.reason, ...adviceOn(rules, journey, parking.reason)].filter(Boolean).join(" "),
    since: journey.now,
  });
}

/** A denial, a block or a stray edit matters when the work that met it did not get through. */
function adviceOn(rules: Rules, journey: Journey, reason: string): (string | undefined)[] {
  const visit = journey.visits
    .slice(journey.forgiven)
    .findLast(({ turns, kind }) => turns.length > 0 && kind !== "review");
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

/** The step's visits that count against its limit. */
function counted(journey: Journey, step: string): Visit[] {
  return journey.visits.slice(journey.forgiven).filter((visit) => visit.step === step);
}

function signatureOf(visit: Visit | undefined): string | undefined {
  return visit?.verdict && "signature" in visit.verdict ? visit.verdict.signature : undefined;
}

/** A step that only judges would fail again on the same work, so a retry goes to the step that made it. */
function author(rules: Rules, journey: Journey, step: Step): string {
  if (step.kind !== "review" && step.kind !== "check" && step.kind !== "approve") return step.name;
  const made = journey.visits.findLast(({ kind }) => kind === "build" || kind === "race" || kind === "plan");
  return made?.step ?? rules.line[0].name;
}
