/** The part of the fold that keeps what is known of each session. */
import type { Start } from "../actions.ts";
import { DEFAULT_CACHE_TTL } from "../memory/choose.ts";
import type { Work } from "../task.ts";
import type { Turn } from "../turn.ts";
import { totalTokens } from "../usage.ts";
import { type Journey, type Session, sessionNamed, type TakenTurn, type Visit } from "./state.ts";

function union(known: string[] | null, more: string[] | null): string[] | null {
  return known && more && [...new Set([...known, ...more])];
}

function withSession(journey: Journey, session: Session): Session[] {
  return [...journey.sessions.filter(({ id }) => id !== session.id), session];
}

export function secondsBetween(earlier: string, later: string): number {
  return Math.max(0, (Date.parse(later) - Date.parse(earlier)) / 1000);
}

/** A fork begins with all that its source knows. */
export function beginSession(
  journey: Journey,
  visit: Visit,
  event: { session: string; directory: string; machine?: string; at: string },
): Session[] {
  if (visit.due?.kind !== "turn" || !visit.assignee) throw new Error(`Visit ${visit.number} has no turn due`);
  const { start } = visit.due;
  const source = start.how === "new" ? undefined : sessionNamed(journey, start.session);
  return withSession(journey, {
    startedAt: event.at,
    lastUsedAt: event.at,
    files: [],
    ...source,
    id: event.session,
    // A fork that never got an id of its own must not be resumed under its source's.
    agentSession: start.how === "resume" ? source?.agentSession : undefined,
    assignee: visit.assignee,
    directory: event.directory,
    machine: event.machine,
    commit: visit.work?.commit ?? null,
    lastVisit: visit.number,
    steps: [...new Set([...(source?.steps ?? []), visit.step])],
    task: journey.task,
    gone: false,
  });
}

export function endSessionTurn(journey: Journey, turn: TakenTurn, began: string): Session[] {
  const session = sessionNamed(journey, turn.session);
  if (!session) return journey.sessions;
  const lost = turn.end.kind === "session-lost";
  const sessions = withSession(journey, {
    ...session,
    // Not the time of the event: a killed turn is recorded only by the next run.
    lastUsedAt:
      turn.requests > 0
        ? new Date(Date.parse(began) + turn.seconds * 1000).toISOString()
        : session.lastUsedAt,
    files: union(session.files, turn.filesRead),
    gone: lost || turn.end.kind === "context-full",
    model: turn.model ?? session.model,
    contextTokens: turn.contextTokens ?? session.contextTokens,
    windowTokens: turn.windowTokens ?? session.windowTokens,
    cacheTtlSeconds: turn.cacheTtlSeconds ?? session.cacheTtlSeconds,
    runningTotal: turn.runningTotal ?? session.runningTotal,
    agentSession: turn.agentSession ?? session.agentSession,
  });
  const missing = turn.end.kind === "session-lost" && turn.end.why === undefined;
  const source = missing && turn.start.how === "fork" ? turn.start.session : null;
  return sessions.map((each) => (each.id === source ? { ...each, gone: true } : each));
}

/** Records that the visit's session has seen this commit, and counts the commit's files among those it knows. */
export function withWorkSeen(journey: Journey, visit: Visit, work: Work): Session[] {
  const session = sessionNamed(journey, visit.session);
  if (!session) return journey.sessions;
  return withSession(journey, { ...session, commit: work.commit, files: union(session.files, work.files) });
}

/** Compares the first request of a resumed or forked turn with the context that it inherited. */
export function observeCache(
  journey: Journey,
  visit: Visit,
  start: Start,
  turn: Turn,
): Pick<TakenTurn, "cacheHit" | "expectedWarm"> {
  const session = sessionNamed(journey, visit.session);
  if (start.how === "new" || !session?.contextTokens || totalTokens(turn.usage) === 0) {
    return { cacheHit: null, expectedWarm: false };
  }
  const read = turn.firstRequest?.cacheRead ?? turn.usage.cache_read;
  const idle = secondsBetween(session.lastUsedAt, visit.turnBegun ?? journey.now);
  const sameAssignee = visit.turns.length > 0 || !visit.memory?.assigneeChanged;
  return {
    cacheHit: Math.min(1, read / session.contextTokens),
    expectedWarm: sameAssignee && idle <= (session.cacheTtlSeconds ?? DEFAULT_CACHE_TTL),
  };
}
