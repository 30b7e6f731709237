/** Refuses a list of tasks that no run could work, whichever program gave it. */
import type { ListedTask } from "../core/status.ts";
import { caseless } from "../core/task.ts";
import { InputError } from "../system/input-error.ts";
import { resolveDependencies } from "./dependencies.ts";
import { type BacklogItem, MAX_TASKS, type Remarks } from "./format.ts";

/** A task's id goes in a commit trailer, so it must be one line with no space at either end. */
export const ID_FORM = /^[^\s\p{Cc}](?:[^\p{Cc}]{0,198}[^\s\p{Cc}])?$/u;

export function refuseTooMany(given: unknown): void {
  if (Array.isArray(given) && given.length > MAX_TASKS)
    throw new InputError({ cause: `It has over ${MAX_TASKS} tasks.`, fix: "Leave out those that are done." });
}

export function refuseSharedId(tasks: readonly ListedTask[]): void {
  const taken = new Set<string>();
  for (const task of tasks) {
    if (taken.has(caseless(task.id)))
      throw new InputError({
        cause: `Two tasks have the id "${task.id}".`,
        fix: "Give each an id of its own, which differs in more than letter case.",
      });
    taken.add(caseless(task.id));
  }
}

export function refuseCycle(tasks: readonly ListedTask[]): void {
  const ids = new Set(tasks.map(({ id }) => id));
  const items = tasks.map(
    ({ id, title, description, done, dependsOn = [] }): BacklogItem => ({
      id,
      title,
      description,
      done,
      offset: 0,
      dependencies: dependsOn
        .filter((name) => ids.has(name))
        .map((name) => ({ name, offset: 0, kind: "stated" })),
      tick: () => [],
      untick: () => [],
    }),
  );
  const noticed: Remarks = { leftOut: [], notes: [], faults: [] };
  resolveDependencies(items, noticed);
  const [fault] = noticed.faults;
  if (fault) throw new InputError({ cause: fault.cause, fix: fault.fix });
}
