/** Maps a run's internal progress to the few events that the library makes public. */

import type { Event } from "../../core/events.ts";
import { approvalWaitText } from "../../core/journey/changes.ts";
import { type Journey, visitNumbered } from "../../core/journey/state.ts";
import { waitsForPerson } from "../../core/steps/kinds.ts";
import { treeOf } from "../../core/tree.ts";
import type { Progress } from "../../runner/context.ts";
import type { RunEvent } from "./types/events.ts";

export function eventsOf(progress: Progress): RunEvent[] {
  if (progress.type === "event") return fromJournal(progress.event, progress.journey);
  if (progress.type === "notice") return [{ type: "notice", text: progress.text }];
  return progress.type === "tasks" || progress.type === "stage" ? [] : [progress];
}

function fromJournal(event: Event, journey: Journey): RunEvent[] {
  const { task } = event;
  switch (event.type) {
    case "task-started":
    case "task-resumed":
      return [
        { type: "task-started", task, title: journey.task.title, resumed: event.type === "task-resumed" },
      ];
    case "visit-started": {
      const { visit, step, kind } = event;
      const started = { type: "visit-started", task, visit, step } as const;
      if (!waitsForPerson(kind)) return [started];
      const reason = `It ${approvalWaitText(journey, visitNumbered(journey, visit))}`;
      return [started, { type: "task-waiting", task, reason }];
    }
    case "visit-ended": {
      const ended = treeOf(journey)
        .filter(({ visit }) => visit === event.visit)
        .map((visit) => ({ type: "visit-ended", ...visit }) as const);
      const { phase, commit, visits } = journey;
      const landed =
        phase === "landed" &&
        commit &&
        event.verdict.kind === "passed" &&
        visits.at(-1)?.number === event.visit;
      return landed ? [...ended, { type: "task-landed", task, commit }] : ended;
    }
    case "merged":
      return [{ type: "task-landed", task, commit: event.commit }];
    case "parked":
      return journey.phase === "parked"
        ? [{ type: "task-parked", task, reason: journey.parking?.reason ?? "" }]
        : [];
    case "held":
    case "paused":
    case "offered":
      return [{ type: "task-waiting", task, reason: event.reason }];
    default:
      return [];
  }
}
