/** Drives one task's journey until it lands, parks or waits. */
import { actionKeyOf } from "../core/actions.ts";
import type { Fact } from "../core/events.ts";
import { advance } from "../core/journey/advance.ts";
import type { Journey } from "../core/journey/state.ts";
import { strandedLocally } from "../core/journey/workers.ts";
import { keepsPlace } from "../core/landing/place.ts";
import type { TaskStatus } from "../core/status.ts";
import { perform } from "./actions/perform.ts";
import { releaseWorktrees } from "./actions/task-worktree.ts";
import { newJourneyId, type Run } from "./context.ts";

export async function drive(
  run: Run,
  { task, journey: begun }: Pick<TaskStatus, "task" | "journey">,
): Promise<Journey> {
  const underWay = new Set<string>();
  const pending: Promise<void>[] = [];
  const bugs: unknown[] = [];
  let current = begun;

  const leaveQueue = (): Promise<void> => run.destination.queue.tell(task.id, { type: "left" });
  const record = (fact: Fact): Journey => {
    const { journey, events, actions } = advance(run.rules, current, {
      ...fact,
      task: task.id,
      at: new Date().toISOString(),
    });
    run.journal.append(events);
    current = journey;
    for (const event of events) run.onProgress({ type: "event", event, journey });
    if (!keepsPlace(journey)) void leaveQueue();
    for (const action of actions) {
      const key = actionKeyOf(action);
      if (underWay.has(key) || run.signal.aborted || bugs.length > 0) continue;
      underWay.add(key);
      const stranded = strandedLocally(run.rules.line, journey, action);
      const performing = (stranded ? Promise.resolve(stranded) : perform(run, journey, action, record))
        .then((answer) => {
          underWay.delete(key);
          if (answer) record(answer);
        })
        .catch((error: unknown) => void bugs.push(error));
      pending.push(performing);
    }
    return journey;
  };

  run.journal.lock.addTask(task.id);
  try {
    const first = record(
      begun
        ? { type: "task-resumed", definition: task }
        : { type: "task-started", journey: newJourneyId(task), definition: task },
    );
    // The list grows as each answer makes more actions due.
    for (const performing of pending) await performing;
    if (bugs.length > 0) throw bugs[0];
    return current ?? first;
  } finally {
    await leaveQueue();
    if (current) await releaseWorktrees(run, current);
    run.journal.lock.removeTask(task.id);
  }
}
