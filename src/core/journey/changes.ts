/** What agents have changed since a judging step passed the work. */
import type { Work } from "../task.ts";
import { listed, oneLine } from "../text.ts";
import { isLosingApproach, type Journey, type Visit } from "./state.ts";

/** What agents did to the work on one commit of the base, so the diff between its ends has nothing of the base's. */
export interface AgentChange {
  /** For a conflict, this is the commit that holds the markers. */
  from: Work;
  to: Work;
  conflict: boolean;
  /** What happened, as a clause: `"land" settled a conflict with the base in app.js`. */
  text: string;
}

/** The number of the step's newest visit that passed. Approving a task as already done stands for every step's pass. */
export function lastPassAt(journey: Journey, step: string): number | undefined {
  const passed = journey.visits.findLast((visit) => visit.step === step && visit.verdict?.kind === "passed");
  return Math.max(passed?.number ?? 0, journey.approvedAsDoneAfter ?? 0) || undefined;
}

/** Oldest first. Empty if the step has never passed the work. */
export function changesSincePass(journey: Journey, step: string): AgentChange[] {
  const later = journey.visits
    .slice(lastPassAt(journey, step) ?? journey.visits.length)
    .filter((visit) => !isLosingApproach(journey, visit));
  const works = later.flatMap(({ gates, work }) => [...gates.map((gate) => gate.work), work]);
  return later
    .flatMap(changesBegunIn)
    .filter(({ from }, index, all) => all.findIndex((each) => each.from.base === from.base) === index)
    .map((change) => ({
      ...change,
      to: works.findLast((work) => work?.base === change.from.base) ?? change.from,
    }));
}

/** A conflict counts even if its agent edits nothing, since leaving a file as git left it drops one side. */
function changesBegunIn({ step, landings, changedFrom, route }: Visit): Omit<AgentChange, "to">[] {
  const conflicts = landings
    .filter((landing) => landing.kind === "conflict")
    .map(({ work, conflicts: files }) => ({
      from: work,
      conflict: true,
      text: `"${step}" settled a conflict with the base in ${listed(files)}`,
    }));
  if (!changedFrom) return conflicts;
  const red = landings.findLast((landing) => landing.kind === "red");
  const why = red ? `, because on the newest base ${oneLine(red.cause, 200)}` : "";
  const text = route.byHand ? `"${step}" was done by hand` : `"${step}" changed the work${why}`;
  return [...conflicts, { from: changedFrom, conflict: false, text }];
}

/** Why the task has come back to this judging step. Undefined for a visit that the line's own edges led to. */
export function whyJudgedAgain(journey: Journey, { step, route }: Visit): string | undefined {
  if (!route.returnTo) return undefined;
  const changes = changesSincePass(journey, step).map(({ text }) => text);
  return changes.length > 0 ? `Since it last passed here, ${changes.join(", and ")}.` : undefined;
}

/** What a person is told of a visit that waits for them, as a predicate: "waits for approval at …". */
export function approvalWaitText(journey: Journey, visit: Visit): string {
  const why = whyJudgedAgain(journey, visit);
  return `waits for approval at "${visit.step}"${why ? ` again. ${why}` : "."}`;
}
