/** From the mode that a step asks for to the mode that its visit uses. */
import type { Survey } from "../events.ts";
import { lastPassAt } from "../journey/changes.ts";
import { assigneeFor, escalatedSessions } from "../journey/escalation.ts";
import { secondsBetween } from "../journey/sessions.ts";
import {
  type AgentVisit,
  asSeenBy,
  isLosingApproach,
  type Journey,
  type Rules,
  type Session,
  sessionNamed,
  type Visit,
  visibleTo,
} from "../journey/state.ts";
import { type AgentStep, inherits, isRace, type MemoryMode } from "../line.ts";
import { notesOf } from "../log/from-journey.ts";
import { failedCheckFixes } from "../proposal/rounds.ts";
import type { Report } from "../report.ts";
import { isReview, roleOf } from "../steps/kinds.ts";
import { oneLine } from "../text.ts";
import { costOf, sumUsage, usualPrice } from "../usage.ts";
import { multiplesOf } from "./break-even.ts";
import { chooseMemory, DEFAULT_CACHE_TTL, isWarm, type MemoryQuestion, type Reason } from "./choose.ts";
import type { Memory } from "./memory.ts";

/** The last session of the step named in `from`, or else of this one. */
export function sourceSession(journey: Journey, step: AgentStep, visit: Visit): Session | undefined {
  const lastOf = (name: string | undefined): Session | undefined => {
    const found = visibleTo(journey, visit).findLast(
      (each) => each.step === name && each.session && !isLosingApproach(asSeenBy(journey, visit), each),
    );
    return found && sessionNamed(journey, found.session);
  };
  const { route } = visit;
  if (route.from) return lastOf(route.from);
  const [own, named] = [lastOf(step.name), lastOf(step.from)];
  // An edge that says "resume" means the step's own work, not the session that it once started from.
  if (route.memory || route.unfinished || step.from === undefined) return own ?? named;
  // If this step once had to replace the named step's session, the replacement is newer, and is the one to resume.
  const carriesOn = step.memory !== "fork" && !isRace(step);
  return own && carriesOn && own.lastVisit >= (named?.lastVisit ?? 0) ? own : named;
}

/** The reports that other sessions have given on this task since `session` began. */
export function reportsByOthersSince(journey: Journey, session: Session, visit: Visit): Report[] {
  const began =
    journey.visits.find((each) => each.turns.some((turn) => turn.session === session.id))?.round ?? 0;
  const since = visibleTo(journey, visit).filter(
    (each) => each.round >= began && each.session !== session.id && each !== visit,
  );
  return notesOf(journey, since).map(({ report }) => report);
}

/** The claims that these reports refute, and the decisions that they reverse. */
export function overturnedIn(reports: readonly Report[]): Pick<Survey, "refuted" | "reversed"> {
  return {
    refuted: reports.flatMap((report) => report.refuted.map(({ claim }) => claim)),
    reversed: reports.flatMap((report) => report.decisions.flatMap(({ reverses }) => reverses || [])),
  };
}

export function memoryFor({ rules, journey, step, visit }: AgentVisit, survey: Survey): Memory {
  const asked = visit.route.memory ?? step.memory;
  const source = sourceSession(journey, step, visit);
  const inNewSession = (...reasons: Reason[]): Memory =>
    newSessionMemory(step, asked, source?.id ?? null, reasons);
  const configured: Reason = {
    code: "configured",
    text: visit.route.memory ? "set on the edge" : "set for this step",
  };

  const crossing = escalationCrossed({ rules, journey, step, visit }, source, asked);
  if (crossing)
    return asked === "cold"
      ? { asked, used: asked, reasons: [crossing], source: null }
      : inNewSession(crossing);
  if (visit.route.unfinished && !isReview(step.kind) && asked !== "cold") {
    return inNewSession({
      code: "unfinished",
      text: `the last visit stopped short. ${oneLine(visit.route.unfinished, 160)}`,
    });
  }
  if (asked === "fresh" || asked === "cold")
    return { asked, used: asked, reasons: [configured], source: null };
  if (asked === "brief") return { asked, used: asked, reasons: [configured], source: source?.id ?? null };

  if (!source) {
    // A plan reaches the prompt as an artifact, so it alone is no reason for a brief.
    const history =
      survey.logged ||
      visibleTo(journey, visit).some(
        (each) => each !== visit && roleOf(each.kind) !== "plan" && each.turns.length > 0,
      );
    const reasons: Reason[] = [{ code: "no-source", text: "there is no earlier session to start from" }];
    return history || isReview(step.kind)
      ? inNewSession(...reasons)
      : { asked, used: "fresh", reasons, source: null };
  }

  // The approaches of a race share their source, so `auto` there chooses between a fork and a brief.
  const how = asked === "fork" || isRace(step) ? "fork" : "resume";
  const obstacle = obstacleTo(how, rules, source, visit, survey);
  if (obstacle) return inNewSession({ code: "unavailable", text: obstacle });

  const question = questionAbout(source, step, journey, visit, survey);
  const choice = asked === "auto" ? chooseMemory(question) : { use: "resume", reasons: [configured] };
  if (choice.use === "brief") return inNewSession(...choice.reasons);
  const predictedHit = isWarm(question.session) ? 1 : 0;
  return {
    asked,
    used: how,
    reasons: choice.reasons,
    source: source.id,
    predictedHit,
    assigneeChanged: assigneeChange(source, visit) !== undefined,
  };
}

/**
 * A stronger model does better from the edits alone than from the weaker one's conversation. So it starts from a
 * brief, and no session passes between the two in either direction.
 */
function escalationCrossed(
  { rules, journey, step, visit }: AgentVisit,
  source: Session | undefined,
  asked: MemoryMode,
): Reason | undefined {
  const { escalated } = visit.route;
  const inherited = inherits(asked) ? source : undefined;
  if (escalated && visit.assignee?.agent === assigneeFor(step, visit).agent) {
    const own = escalatedSessions(journey, step);
    const isNew = own.length === 0 || (inherited !== undefined && !own.includes(inherited.id));
    return isNew ? { code: "escalated", text: escalated } : undefined;
  }
  const isStronger =
    inherited && rules.line.some((each) => escalatedSessions(journey, each).includes(inherited.id));
  return isStronger && assigneeChange(inherited, visit)
    ? { code: "unavailable", text: "the session belongs to the model that the task escalated to" }
    : undefined;
}

/** The memory that replaces a paused session whose context no longer holds. Price does not come into it. */
export function memoryAfterPause(
  { journey, step, visit }: AgentVisit,
  id: string,
  survey: Survey,
): Memory | undefined {
  const session = sessionNamed(journey, id);
  const asked = visit.memory?.asked;
  if (!session || !asked || asked === "resume" || asked === "fork") return undefined;
  const { reasons } = chooseMemory(questionAbout(session, step, journey, visit, survey));
  const doubts = reasons.filter(({ code }) =>
    ["files-changed", "refuted", "reversed", "too-old"].includes(code),
  );
  return doubts.length > 0 ? newSessionMemory(step, asked, id, doubts) : undefined;
}

export function memoryAfterLostSession(
  step: AgentStep,
  memory: Memory,
  why = "the agent could not find the session",
): Memory {
  const reasons: Reason[] = [{ code: "unavailable", text: why }];
  return newSessionMemory(step, memory.asked, inherits(memory.asked) ? memory.source : null, reasons);
}

/** A brief holds the author's reports, so a review falls back to a cold session instead. */
function newSessionMemory(
  step: AgentStep,
  asked: MemoryMode,
  source: string | null,
  reasons: Reason[],
): Memory {
  return isReview(step.kind)
    ? { asked, used: "cold", reasons, source: null }
    : { asked, used: "brief", reasons, source };
}

function obstacleTo(
  how: "resume" | "fork",
  rules: Rules,
  source: Session,
  visit: Visit,
  survey: Survey,
): string | undefined {
  const { agent } = source.assignee;
  if (agent !== visit.assignee?.agent) return `the session belongs to another agent (${agent})`;
  if (!rules.abilities[agent]?.[how]) return `agent "${agent}" cannot ${how} a session`;
  if (source.gone) return "the session is gone";
  return survey.changed ? undefined : "the tree that the session worked on is gone";
}

function assigneeChange(source: Session, visit: Visit): string | undefined {
  if (source.assignee.model !== visit.assignee?.model) return "the model changed";
  return source.assignee.effort === visit.assignee?.effort ? undefined : "the effort changed";
}

function questionAbout(
  source: Session,
  step: AgentStep,
  journey: Journey,
  visit: Visit,
  survey: Survey,
): MemoryQuestion {
  const { experience, price } = survey;
  const overturned = overturnedIn(reportsByOthersSince(journey, source, visit));
  const cacheTtlSeconds = source.cacheTtlSeconds ?? DEFAULT_CACHE_TTL;
  return {
    session: {
      idleSeconds: secondsBetween(source.lastUsedAt, journey.now),
      contextTokens: source.contextTokens ?? 0,
      windowTokens: source.windowTokens,
      cacheTtlSeconds,
      coldBecause:
        assigneeChange(source, visit) ?? (experience.cacheMisses ? "recent resumes missed it" : undefined),
    },
    maxAgeSeconds: step.maxAgeSeconds,
    flags: {
      filesChanged: survey.changed?.filter((file) => source.files?.includes(file) ?? true),
      refuted: [...survey.refuted, ...overturned.refuted],
      reversed: [...survey.reversed, ...overturned.reversed],
      failedFixes: failedFixes(journey, source, visit),
    },
    fresh: experience.fresh,
    pastVisits: experience.pastVisits,
    price: multiplesOf(price, cacheTtlSeconds),
    inputPrice: price?.input ?? impliedInputPrice(journey, source),
  };
}

/** A fix has failed when the step that asked for it sends the task back again, or the gate refuses it. */
function failedFixes(journey: Journey, source: Session, visit: Visit): number {
  const own = journey.visits.filter((each) => each.session === source.id);
  const last = own.at(-1);
  if (last?.verdict?.kind === "failed" && last.gates.length > 0) {
    return last.gates.length - (last.route.sentBackBy ? 0 : 1);
  }
  const { sentBackBy } = visit.route;
  if (!sentBackBy) return 0;
  // A new comment is no failed fix.
  if (journey.rounds.at(-1)?.visit === visit.number - 1) return failedCheckFixes(journey);
  // A fix that the step went on to pass has not failed, whatever the step makes of a later change.
  const passed = lastPassAt(journey, sentBackBy) ?? 0;
  const unbroken = own.findLastIndex((each) => each.route.sentBackBy !== sentBackBy || each.number < passed);
  return own.length - 1 - unbroken;
}

/** For a model that no table knows, what the agent billed for this session gives the input price. */
function impliedInputPrice(journey: Journey, source: Session): number | undefined {
  const turns = journey.visits.flatMap((each) => each.turns).filter((turn) => turn.session === source.id);
  const usage = sumUsage(turns.map((turn) => turn.usage));
  const atOneDollar = costOf(usage, usualPrice(1));
  return usage.usd && atOneDollar > 0 ? usage.usd / atOneDollar : undefined;
}
