/** From this clone's records to what a run is told of each task. */
import type { Event } from "../../core/events.ts";
import { History } from "../../core/history.ts";
import { canMove } from "../../core/schedule/schedule.ts";
import type { TaskStatus } from "../../core/status.ts";
import { readEvents, readLetters } from "../../project/journal/journal.ts";
import { type Mark, markAfter, type Ticket } from "../core/protocol.ts";

export function marksOf(events: readonly Event[]): Map<string, Mark> {
  const marks = new Map<string, Mark>();
  for (const event of events) marks.set(event.task, markAfter(marks.get(event.task) ?? "", [event]));
  return marks;
}

/** The tasks that are not done. Those that are not `asked` for only hold others up, and go without their text. */
export function ticketsOf(
  records: string,
  statuses: readonly TaskStatus[],
  asked: ReadonlySet<TaskStatus>,
): Ticket[] {
  const marks = marksOf(readEvents(records).events);
  return statuses.flatMap((status): Ticket[] => {
    const { task, journey, waitsFor } = status;
    if (status.state === "done") return [];
    // The run works out for itself which tasks wait for others.
    const state = waitsFor ? "open" : status.state;
    const own = asked.has(status)
      ? { task, journey: canMove({ state, journey }) ? journey : undefined }
      : { task: { ...task, description: "" } };
    return [{ ...own, state, mark: marks.get(task.id) ?? "", heard: [] }];
  });
}

/** The tasks that a person's word has opened again. A word stays in the inbox until the run's history has it. */
export function reopenedIn(records: string): Ticket[] {
  const words = readLetters(records);
  if (words.length === 0) return [];
  const { events } = readEvents(records);
  const marks = marksOf(events);
  const history = new History();
  for (const event of [...events, ...words]) history.apply(event);
  return [...new Set(words.map(({ task }) => task))].flatMap((id): Ticket[] => {
    const journey = history.journeyOf(id);
    const heard = words.filter(({ task }) => task === id);
    if (journey?.phase !== "moving") return [];
    return [{ task: journey.task, state: "open", journey, mark: marks.get(id) ?? "", heard }];
  });
}
