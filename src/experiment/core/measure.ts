/** Tells when a journey reaches the varied step, and measures the lead-in before it and the trial after it. */
import type { Event } from "../../core/events.ts";
import { isPause } from "../../core/journey/pauses.ts";
import { type Journey, usageOf, type Visit } from "../../core/journey/state.ts";
import { DEFAULT_CACHE_TTL } from "../../core/memory/choose.ts";
import { isReview } from "../../core/steps/kinds.ts";
import { sumUsage, totalTokens } from "../../core/usage.ts";
import { OWN_AGENT } from "./caveats.ts";
import type { DuePart } from "./next.ts";
import type { ExperimentPlan, Fallback, LeadIn, PartResult, Trial } from "./plan.ts";
import { beginsTrial, isVaried } from "./split.ts";
import { sum } from "./statistics.ts";

export function hasEntered(plan: ExperimentPlan, journey: Journey): boolean {
  return journey.visits.some(({ route }) => beginsTrial(plan, route));
}

/**
 * Like `hasEntered`, except that a stacked landing must also need its agent. It does when a survey is due,
 * which happens only after a conflict or failed tests.
 */
export function hasReached(plan: ExperimentPlan, journey: Journey): boolean {
  if (!plan.stacked) return hasEntered(plan, journey);
  return journey.visits.some(({ step, due }) => step === plan.step && due?.kind === "survey");
}

/**
 * A lead-in's events as the start of another journey. They end just before the first route to a varied
 * visit, so that every ruling from there on is made anew, by the arm's own line.
 */
export function branchFrom(events: readonly Event[], plan: ExperimentPlan, journey: string): Event[] {
  const cut = events.findIndex((event) => event.type === "routed" && beginsTrial(plan, event.route));
  if (cut < 0) throw new Error(`A lead-in never entered "${plan.step}"`);
  return events.slice(0, cut).map((event) => (event.type === "task-started" ? { ...event, journey } : event));
}

function partResultOf(
  { number, task, round }: DuePart,
  journey: Journey,
  visits: readonly Visit[],
): PartResult {
  const reason =
    journey.phase === "landed" ? null : (journey.parking?.reason ?? journey.held?.reason ?? null);
  return { number, task, round, usage: sumUsage(visits.map(usageOf)), commit: journey.commit, reason };
}

export function leadInOf(plan: ExperimentPlan, due: DuePart, journey: Journey): LeadIn {
  const reviewers = journey.visits.filter(({ kind }) => isReview(kind)).map(({ session }) => session);
  const expiries = journey.sessions
    .filter(({ id }) => !reviewers.includes(id))
    .map(({ lastUsedAt, cacheTtlSeconds = DEFAULT_CACHE_TTL }) =>
      new Date(Date.parse(lastUsedAt) + cacheTtlSeconds * 1000).toISOString(),
    );
  return {
    kind: "lead-in",
    ...partResultOf(due, journey, journey.visits),
    reached: hasReached(plan, journey),
    work: journey.work?.commit ?? null,
    warmUntil: expiries.toSorted().find((expiry) => expiry > journey.now) ?? null,
  };
}

/** The time in a visit's turns and checks. */
export function secondsOf({ turns, checks, landings }: Visit): number {
  const retests = landings.flatMap((landing) => (landing.kind === "landed" && landing.check) || []);
  return sum([...turns, ...checks, ...retests].map(({ seconds }) => seconds));
}

/**
 * Only what follows the lead-in counts, whether or not that was shared. The exception is a step that is on or
 * off, whose arms are compared on the cost and time of the whole task.
 */
export function trialOf(
  plan: ExperimentPlan,
  due: DuePart,
  journey: Journey,
  events: readonly Event[],
): Trial {
  const entry = journey.visits.findIndex(({ route }) => beginsTrial(plan, route));
  const visits = entry < 0 ? [] : journey.visits.slice(entry);
  const turns = visits.flatMap((visit) => visit.turns);
  const counted = plan.bypass !== undefined && due.leadIn !== null ? journey.visits : visits;
  const landed = journey.phase === "landed";
  return {
    kind: "trial",
    ...partResultOf(due, journey, counted),
    ...(counted !== visits && { spent: sumUsage(visits.map(usageOf)) }),
    arm: due.arm,
    leadIn: due.leadIn,
    passed: landed && (plan.judge !== null || plan.history) ? null : landed,
    untold: counted
      .flatMap((visit) => visit.turns)
      .filter(({ requests, usage }) => requests > 0 && usage.usd === null && totalTokens(usage) === 0).length,
    reviews: journey.visits.filter(({ kind }) => isReview(kind)).length,
    seconds: sum(counted.map(secondsOf)),
    modes: visits.flatMap(({ route, memory }) => (isVaried(plan, route) && memory?.used) || []),
    fallbacks: visits.flatMap((visit) => fallbacksOf(visit, events)),
    firstRequest: turns[0]?.firstRequest ?? null,
    paused: turns.some(({ end }) => isPause(end)),
    escalated: visits.some(({ route }) => route.escalated !== undefined),
  };
}

function fallbacksOf({ number, step, memory }: Visit, events: readonly Event[]): Fallback[] {
  const handovers = events.flatMap((event) =>
    event.type === "handed-over" && event.visit === number
      ? [{ step, asked: OWN_AGENT, used: event.assignee.agent, why: event.why }]
      : [],
  );
  if (!memory || memory.asked === memory.used) return handovers;
  const { asked, used, reasons } = memory;
  // `auto` is meant to choose. It has fallen back only when the choice was not open to it.
  if (asked === "auto" && !reasons.some(({ code }) => code === "unavailable")) return handovers;
  return [...handovers, { step, asked, used, why: reasons.map(({ text }) => text).join("; ") }];
}

/** Whether a trial that may carry a session on began after that session's cache had expired, as after a slow set-up. */
export function hasCooled(
  plan: ExperimentPlan,
  leadIn: Pick<LeadIn, "warmUntil"> & { events: readonly Event[] },
  trial: Pick<Trial, "arm"> & { events: readonly Event[] },
): boolean {
  if (!leadIn.warmUntil || !plan.arms[trial.arm]?.inherits) return false;
  const turnsIn = (events: readonly Event[]): Event[] => events.filter(({ type }) => type === "turn-started");
  const inherited = turnsIn(branchFrom(leadIn.events, plan, "")).length;
  return (turnsIn(trial.events)[inherited]?.at ?? "") > leadIn.warmUntil;
}
