/** Reads a Markdown file box by box, and adds boxes to one. The first dialect that finds tasks decides which boxes are tasks. */
import { oneLine } from "../../core/text.ts";
import type { Remarks, TaskAddition } from "../format.ts";
import { nextIds } from "../ids.ts";
import { textAfterBoxes } from "./background.ts";
import { checklist } from "./checklist.ts";
import type { BoxList, Dialect } from "./dialect.ts";
import { idPrefixOf, itemFromBox, type TaskBox } from "./item.ts";
import { outlineOf } from "./outline.ts";

export function readBoxes(text: string, dialects: readonly Dialect[], remarks: Remarks): BoxList {
  const outline = outlineOf(text, remarks);
  let [dialect, chosen]: [Dialect, TaskBox[]] = [checklist, []];
  for (dialect of [...dialects, checklist]) {
    chosen = dialect.chooseTasks(outline, text, remarks);
    if (chosen.length > 0) break;
  }
  const prefixes = new Set(chosen.flatMap(({ id }) => (id === undefined ? [] : [idPrefixOf(id)])));
  const textAfter = textAfterBoxes(text, outline);
  const items = chosen.map((each) => {
    const item = itemFromBox(text, each, { shape: dialect.idShape, prefixes }, remarks);
    item.background = textAfter(each);
    return item;
  });
  return { text, outline, dialect, chosen, items };
}

/**
 * The lines for new tasks. In a file with headings they get their own, or they would fall under its last, such
 * as "Done".
 */
export function newBoxLines(
  { goal, newTasks }: TaskAddition,
  { text, outline, dialect, items, chosen }: BoxList,
): string[] {
  const last = chosen.at(-1);
  const endsWithTask = last !== undefined && text.slice(last.end).trim() === "";
  const levels = outline.sections
    .filter(({ level }, index) => index > 0 || level > 1)
    .map(({ level }) => level);
  const heading = levels.length > 0 ? [`${levels.includes(1) ? "#" : "##"} ${oneLine(goal, 80)}`, ""] : [];
  const gap =
    text.trim() === "" || /\n\s*\n$/.test(text.slice(-8)) || (endsWithTask && heading.length === 0)
      ? []
      : [""];

  const ids = items.at(-1)?.id === undefined ? [] : nextIds(items, newTasks.length);
  const bullet = last?.box.bullet.replace(/^[\s>]+/, "") || "- ";
  const nested = `${" ".repeat(bullet.length)}${/^\d/.test(bullet) ? "- " : bullet}`;
  const tasks = newTasks.flatMap(({ title, description, steps, after }, index) => {
    const id = ids[index];
    const needs = after.map((each) => ids[each] ?? `"${newTasks[each]?.title}"`).join(", ");
    return [
      `${bullet.replace(/\d+/, (number) => String(Number(number) + index + 1))}[ ] ${id ? dialect.label(id, title) : title}`,
      ...[description, ...steps, needs && `Depends on: ${needs}`]
        .filter(Boolean)
        .map((line) => nested + line),
    ];
  });
  return [...gap, ...heading, ...tasks];
}
