/** Finds the thread that a person or an agent names: by a task's id, a goal, or some words of a goal. */
import type { LoggedEntry } from "../core/log/entry.ts";
import {
  isUnfinished,
  threadIdOf,
  threadNamed,
  threadsFitting,
  threadsOf,
  titleOf,
} from "../core/log/thread.ts";
import type { Task } from "../core/task.ts";
import { listed, oneLine } from "../core/text.ts";
import { InputError } from "../system/input-error.ts";
import { type Checkout, findKnownTask } from "./checkout.ts";

const MAX_LISTED = 8;

function namesOf(threads: readonly LoggedEntry[]): string {
  return listed(
    threads.toReversed().map((each) => `"${titleOf(each)}" (${threadIdOf(each)})`),
    MAX_LISTED,
  );
}

function goalsIn(entries: readonly LoggedEntry[]): LoggedEntry[] {
  return threadsOf(entries.filter(({ task }) => !task));
}

function unknownGoalFix(entries: readonly LoggedEntry[]): string {
  const open = goalsIn(entries).filter(isUnfinished);
  return open.length > 0
    ? `The unfinished goals are ${namesOf(open)}.`
    : "`lineage search` finds earlier work.";
}

/** For writing, so the name must be exact. Throws an InputError when no thread has it. */
export function requireThread(entries: readonly LoggedEntry[], goal: string): LoggedEntry {
  const thread = threadNamed(entries, goal);
  if (thread) return thread;
  throw new InputError({
    cause: `No work in the log has the goal "${oneLine(goal, 100)}".`,
    fix: `To start that work, also give its state. ${unknownGoalFix(entries)}`,
  });
}

/**
 * For reading, so some words of a goal will do, if they fit only one, or only one that is unfinished. Throws an
 * InputError otherwise.
 */
export async function findNamedWork(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  name: string,
): Promise<{ task: Task; thread?: undefined } | { task: null; thread: LoggedEntry }> {
  const exact = threadNamed(entries, name);
  const task = await findKnownTask(checkout, entries, name).catch((error: unknown) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  if (!(task instanceof InputError) && (!exact || task.id === name)) return { task };
  const fitting = exact ? [exact] : threadsFitting(entries, name);
  const [thread, rival] = fitting;
  if (thread && !rival) return { task: null, thread };
  if (thread)
    throw new InputError({
      cause: `"${name}" fits several goals: ${namesOf(fitting)}.`,
      fix: "Give more of one, or its id.",
    });
  const [complaint] = task instanceof InputError ? task.complaints : [];
  if (!complaint || goalsIn(entries).length === 0) throw task;
  throw new InputError({
    ...complaint,
    cause: `${complaint.cause} No goal fits it either.`,
    fix: `${complaint.fix} ${unknownGoalFix(entries)}`,
  });
}
