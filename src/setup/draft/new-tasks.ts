/**
 * Parses drafted tasks from an agent's report. Every step shares one report schema, so each task comes as a
 * text under `next`.
 */
import type { NewTask } from "../../backlog/format.ts";
import type { Report } from "../../core/report.ts";
import { idFromTitle } from "../../core/task-id.ts";
import { oneLine } from "../../core/text.ts";

const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]?\]\s*)?/;
const AFTER = /^\s*(?:[-*]\s+)?(?:after|depends on):(?=[\d\s,#.]*(?:(?:and|tasks?|none)[\d\s,#.]*)*$)/i;
const LABEL = /^\s*acceptance(?: steps| criteria)?:\s*$/i;

/** A task whose title is in `listed`, or came earlier in the report, goes to `repeated`. */
export function newTasksIn(
  report: Report,
  listed: readonly string[],
): { newTasks: NewTask[]; repeated: string[] } {
  const known = new Set(listed.map(idFromTitle));
  // From a task's number in the report to its index in `newTasks`.
  const indexes = new Map<number, number>();
  const newTasks: NewTask[] = [];
  const repeated: string[] = [];
  for (const [index, text] of (report.next ?? []).entries()) {
    const task = newTaskOf(text);
    if (!task.title) continue;
    if (known.has(idFromTitle(task.title))) {
      repeated.push(task.title);
      continue;
    }
    known.add(idFromTitle(task.title));
    // Only earlier tasks have an index yet, so dependencies cannot form a cycle.
    newTasks.push({ ...task, after: task.after.flatMap((number) => indexes.get(number) ?? []) });
    indexes.set(index + 1, newTasks.length - 1);
  }
  return { newTasks, repeated };
}

/**
 * Each part is put on one line with no checkbox, so that the backlog's reader cannot take it for another task
 * or a done one.
 */
function newTaskOf(text: string): NewTask {
  const [first = "", ...lines] = text.trim().split(/\r\n?|\n/);
  const plain = (line: string): string =>
    oneLine(line.replace(BULLET, "")).replace(/^(?:\[[^\]]?\]\s*)+/, "");
  const body = lines.filter((line) => !AFTER.test(line) && !LABEL.test(line));
  const numbers = lines.flatMap((line) => (AFTER.test(line) ? (line.match(/\d+/g) ?? []) : []));
  return {
    // A checklist names a dependency by its title, in double quotes.
    title: plain(first.replace(/^#+\s+/, "")).replaceAll('"', "'"),
    description: plain(body.filter((line) => !BULLET.test(line)).join(" ")),
    steps: body
      .filter((line) => BULLET.test(line))
      .map(plain)
      .filter(Boolean),
    after: [...new Set(numbers.map(Number))],
  };
}
