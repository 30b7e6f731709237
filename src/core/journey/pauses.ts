/** A turn that was paused, and the handoff that it leaves. That goes in the journal only, so no test need pass first. */
import type { Report } from "../report.ts";
import { oneLine, sentence } from "../text.ts";
import type { TurnEnd } from "../turn.ts";
import { harnessReport } from "./rulings.ts";
import { type Journey, reportsOf, type Visit } from "./state.ts";

/** Whether the turn was stopped from outside. Such an end counts against no limit. The visit goes on after it. */
export function isPause({ kind }: TurnEnd): boolean {
  return kind === "interrupted" || kind === "limited" || kind === "locked-out";
}

/** The harness's report of a visit whose last turn has just been paused, unless the agent gave its own. */
export function pauseReport(visit: Visit): Report | null {
  const end = visit.turns.at(-1)?.end;
  if (!end || ("report" in end && end.report)) return null;
  const { failure, ...seen } = harnessReport({ ...visit, written: null }, "", true);
  const cause = "detail" in end ? "The agent was refused" : "The run was stopped";
  return { ...seen, outcome: "partial", why_stopped: `${cause} at ${failure?.at}` };
}

/** Where a journey stood when its agent was paused, in a sentence or two. Undefined if it was not. */
export function describePause(journey: Journey): string | undefined {
  const visit = journey.visits.findLast(({ verdict, turns }) => !verdict && turns.length > 0);
  const end = visit?.turns.at(-1)?.end;
  const report = visit && end && isPause(end) ? reportsOf(visit).at(-1) : undefined;
  return (
    report &&
    [report.why_stopped, report.state].flatMap((text) => (text ? sentence(oneLine(text, 400)) : [])).join(" ")
  );
}
