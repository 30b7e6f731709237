/** The tasks in an agent's report. Every step shares one report schema, so each is a text under `next`. */
import type { NewTask } from "../../backlog/format.ts";
import type { Report } from "../../core/report.ts";
import { idFromTitle } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";

const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]?\]\s*)?/;
const AFTER = /^\s*(?:[-*]\s+)?(?:after|depends on):(?=[\d\s,#.]*(?:(?:and|tasks?|none)[\d\s,#.]*)*$)/i;
const LABEL = /^\s*acceptance(?: steps| criteria)?:\s*$/i;

/** One whose title is among `listed`, or was proposed before, is `repeated`. */
export function newTasksIn(
  report: Report,
  listed: readonly string[],
): { newTasks: NewTask[]; repeated: string[] } {
  const known = new Set(listed.map(idFromTitle));
  const places = new Map<number, number>();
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
    // Only earlier tasks have a place yet, so no answer can make a cycle.
    newTasks.push({ ...task, after: task.after.flatMap((number) => places.get(number) ?? []) });
    places.set(index + 1, newTasks.length - 1);
  }
  return { newTasks, repeated };
}

/** Every part comes out on one line and without a box, so that none can be read as another task or as done. */
function newTaskOf(text: string): NewTask {
  const [first = "", ...lines] = text.trim().split(/\r\n?|\n/);
  const plain = (line: string): string =>
    oneLine(line.replace(BULLET, "")).replace(/^(?:\[[^\]]?\]\s*)+/, "");
  const said = lines.filter((line) => !AFTER.test(line) && !LABEL.test(line));
  const numbers = lines.flatMap((line) => (AFTER.test(line) ? (line.match(/\d+/g) ?? []) : []));
  return {
    // A checklist names a dependency by its title, in double quotes.
    title: plain(first.replace(/^#+\s+/, "")).replaceAll('"', "'"),
    description: plain(said.filter((line) => !BULLET.test(line)).join(" ")),
    steps: said
      .filter((line) => BULLET.test(line))
      .map(plain)
      .filter(Boolean),
    after: [...new Set(numbers.map(Number))],
  };
}
