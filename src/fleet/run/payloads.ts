/** Builds what a run's workflow is sent about the tasks and the line, without what must not reach the server. */

import type { Event } from "../../core/events.ts";
import { isRace, type Line, type Step } from "../../core/line.ts";
import { canProceed, inScope, type RunScope } from "../../core/schedule/schedule.ts";
import type { TaskStatus } from "../../core/status.ts";
import { isAgentStep, withCommand } from "../../core/steps/kinds.ts";
import { JournalFold } from "../../project/journal/fold.ts";
import { readInboxEvents } from "../../project/journal/journal.ts";
import { readEvents } from "../../project/journal/lines.ts";
import { InputError } from "../../system/input-error.ts";
import { secretKindIn } from "../../system/secrets/mask.ts";
import { type JournalPosition, positionAfter, type QueuedTask } from "../core/protocol.ts";

export function positionsOf(events: Iterable<Event>): Map<string, JournalPosition> {
  const positions = new Map<string, JournalPosition>();
  for (const event of events)
    positions.set(event.task, positionAfter(positions.get(event.task) ?? "", [event]));
  return positions;
}

/** The tasks that are not done. Those not in `asked` matter only as dependencies, and go without their description. */
export function readQueuedTasks(
  records: string,
  statuses: readonly TaskStatus[],
  asked: ReadonlySet<TaskStatus>,
): QueuedTask[] {
  const positions = positionsOf(readEvents(records));
  return statuses.flatMap((status): QueuedTask[] => {
    const { task, journey, waitsFor } = status;
    if (status.state === "done") return [];
    // The run works out for itself which tasks wait for others.
    const state = waitsFor ? "open" : status.state;
    const own = asked.has(status)
      ? { task, journey: canProceed({ task, state, journey }) ? journey : undefined }
      : { task: { ...task, description: "" } };
    return [{ ...own, state, mark: positions.get(task.id) ?? "", heard: [] }];
  });
}

/** The tasks that a human decision lets move again. A decision stays in the inbox until the run's history has it. */
export function readReopenedTasks(records: string): QueuedTask[] {
  const decisions = readInboxEvents(records);
  if (decisions.length === 0) return [];
  const positions = positionsOf(readEvents(records));
  const history = JournalFold.read(records).history.with(decisions);
  return [...new Set(decisions.map(({ task }) => task))].flatMap((id): QueuedTask[] => {
    const heard = decisions.filter(({ task }) => task === id);
    const named = heard.map((event) => "journey" in event && event.journey).at(-1);
    const journey = history.journeys.findLast((each) => each.id === named) ?? history.journeyOf(id);
    if (journey?.phase !== "moving") return [];
    return [{ task: journey.task, state: "open", journey, mark: positions.get(id) ?? "", heard }];
  });
}

/** Strips commands, prompts and MCP settings from the line. They may hold keys, and no workflow needs them. */
export function withoutSettings([first, ...rest]: Line): Line {
  const plain = (given: Step): Step => {
    const step = withCommand(given, `the command of ${given.name}`);
    if (!isAgentStep(step)) return step;
    const bare = { ...step, mcp: {}, allow: [], prompt: undefined };
    return isRace(bare)
      ? { ...bare, approaches: bare.approaches.map((each) => ({ ...each, prompt: "" })) }
      : bare;
  };
  return [plain(first), ...rest.map(plain)];
}

/**
 * Returns the tasks that are safe to send. Agents need a task's text as it is, so a secret in it cannot be masked,
 * and this throws an InputError. A task that was given as text is left out instead, if it is parked or was not
 * asked for.
 */
export function screenForSecrets(statuses: TaskStatus[], scope: RunScope): TaskStatus[] {
  const secretIn = (some: readonly TaskStatus[]): string | undefined =>
    secretKindIn("", some.map(({ task }) => `${task.title}\n${task.description}`).join("\n"));
  const asked = new Set(inScope(statuses, scope));
  const sent = statuses.filter(
    (each) => each.state !== "done" && (asked.has(each) || each.task.source !== "backlog"),
  );
  const unfit = new Set<TaskStatus>();
  for (const status of secretIn(sent) ? sent : []) {
    const kind = secretIn([status]);
    if (kind) unfit.add(status);
    // A task that was given as text cannot be edited, so once it is parked it must not block every later run.
    const isAside = status.state === "parked" && status.task.source !== "backlog";
    if (!kind || !asked.has(status) || isAside) continue;
    throw new InputError({
      cause: `The task "${status.task.title}" holds a secret (${kind}), which a fleet would store on its server and its remote.`,
      fix: "Put it in the workers' environment and name the variable, or run only the other tasks.",
    });
  }
  return statuses.filter((each) => !unfit.has(each));
}
